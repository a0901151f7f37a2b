// Package schemas embeds the structure of each supported Kubernetes version's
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
var versionTags string

// Version is a Kubernetes version, as its minor number: 37 is Kubernetes 1.37.
type Version int

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// LinkedTag returns the full version of the Kubernetes code in this program.
func LinkedTag() string {
	tags := strings.Fields(versionTags)
	return tags[len(tags)-1]
}

// Latest returns the version whose code is linked, which is the default.
func Latest() Version { return minorOf(LinkedTag()) }

// Oldest returns the first embedded version. All versions from it to Latest are embedded.
func Oldest() Version { return minorOf(strings.Fields(versionTags)[0]) }

var versionPattern = lazy.Regexp(`^v?1\.(\d+)(\.\d+)?([-+].*)?$`)

// ParseVersion parses a version such as "1.34" or "v1.34.3". An empty string means Latest.
func ParseVersion(version string) (Version, error) {
	if version == "" {
		return Latest(), nil
	}
	minor := minorOf(version)
	if minor < Oldest() || minor > Latest() {
		return 0, fmt.Errorf("unknown Kubernetes version %q: choose from %s to %s", version, Oldest(), Latest())
	}
	return minor, nil
}

func minorOf(version string) Version {
	match := versionPattern().FindStringSubmatch(version)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1]) // an overflow gives the largest int, which is not a known version
	return Version(minor)
}
