// Package schemas embeds the structure of each supported Kubernetes release's
// API: its OpenAPI definitions without their descriptions, its discovery data,
// and when each API was deprecated and removed. It also embeds the catalog of
// popular custom resources. Programs use it through package openapi.
package schemas

//go:generate go run ./internal/generate

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

//go:embed data/releases.txt
var releaseTags string

// Version is a Kubernetes release, by its minor number: 37 is Kubernetes 1.37.
type Version int

func (r Version) String() string { return "1." + strconv.Itoa(int(r)) }

// LinkedTag is the full version of the Kubernetes code in this program.
func LinkedTag() string {
	tags := strings.Fields(releaseTags)
	return tags[len(tags)-1]
}

// Latest is the release whose code is linked, and the default one.
func Latest() Version { return minorOf(LinkedTag()) }

// Oldest is the first of the embedded releases, which run on to Latest.
func Oldest() Version { return minorOf(strings.Fields(releaseTags)[0]) }

var versionPattern = lazy.Regexp(`^v?1\.(\d+)(\.\d+)?([-+].*)?$`)

// ParseVersion takes "1.34", "v1.34.3" and the like. Empty means Latest.
func ParseVersion(version string) (Version, error) {
	if version == "" {
		return Latest(), nil
	}
	release := minorOf(version)
	if release < Oldest() || release > Latest() {
		return 0, fmt.Errorf("unknown Kubernetes version %q: choose from %s to %s", version, Oldest(), Latest())
	}
	return release, nil
}

func minorOf(version string) Version {
	match := versionPattern().FindStringSubmatch(version)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1]) // out of range gives a release that nobody has
	return Version(minor)
}
