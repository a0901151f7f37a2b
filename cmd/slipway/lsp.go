package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/lsp"
)

func (std streams) serve(c *cli.Context) error {
	if c.Args().Present() {
		return errors.New("lsp takes no path; the editor names the folders")
	}
	newProject := func(folder string, paths []string) *fn.Project {
		return &fn.Project{Folder: folder, Paths: paths}
	}
	err := lsp.Serve(c.Context, std.in, std.out, lsp.Options{Version: ownVersion(), NewProject: newProject})
	if errors.Is(err, lsp.ErrNoShutdown) {
		return errFindings // the protocol asks for status 1
	}
	return err
}
