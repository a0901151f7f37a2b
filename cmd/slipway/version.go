package main

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/schemas"
)

// buildVersion is Slipway's version, which the linker sets for a distribution.
// If it is empty, the version comes from Go's build information.
var buildVersion string

func ownVersion() string {
	recorded := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = cmp.Or(info.Main.Version, recorded)
	}
	return cmp.Or(buildVersion, recorded)
}

func version(c *cli.Context) error {
	const format = "slipway %s\nKubernetes %s, with the schemas of %s to %s\n"
	_, err := fmt.Fprintf(c.App.Writer, format, ownVersion(), schemas.LinkedTag(), schemas.Oldest(), schemas.Latest())
	return err
}
