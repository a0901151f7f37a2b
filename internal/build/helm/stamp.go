package helm

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Stamp is build metadata that a controller gives a chart's version, in place of any that it has.
type Stamp struct {
	// Metadata comes after the plus.
	Metadata string
	// Note says where the metadata comes from. It is added to a finding on a field that contains the version.
	Note string
}

// apply returns a version with the stamp's metadata. The result has semver's own form: three numbers and no v.
func (s Stamp) apply(version string) string {
	parsed, err := semver.NewVersion(version)
	if s.Metadata == "" || err != nil {
		return version
	}
	stamped, _ := parsed.SetMetadata(s.Metadata) // the caller's text is valid
	return stamped.String()
}

// showsStamp reports whether a faulty text has the stamped version. Most charts write its plus as _.
func (r *rendering) showsStamp(at unit.Field) bool {
	if r.Stamp.Metadata == "" || at.FaultyPart == finding.NoPart || at.IsAboutKey() {
		return false
	}
	text := yamlnode.Text(at.Steps[len(at.Steps)-1].Node())
	version := r.members[0].processed.Metadata.Version
	return strings.Contains(strings.ReplaceAll(text, "_", "+"), version)
}
