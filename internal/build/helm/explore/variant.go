package explore

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// Variant is a set of changes to a release. The zero value changes nothing.
type Variant struct {
	// Settings are merged in order over the release's values.
	Settings []Setting
	// ReleaseName replaces the release's name, if it is set.
	ReleaseName string
	// VersionMetadata comes after a plus in the chart's version, if it is set.
	VersionMetadata string
}

// Setting gives a value to a key. A list is given whole, since Helm never merges one.
type Setting struct {
	Path []string
	// Value has the types of a values file, in which each number is a float64. Only FromSet has an int64.
	Value any
	Kind  SettingKind

	// owner is the path of a setting that would be incomplete without this one, as a mount is without its volume.
	owner []string
	// inList is set if Value is a copy of a list with one value changed, and is the path of that value in the list.
	inList []string
}

// SettingKind says what sort of value a setting has, and so whose mistake a fault in that value is.
type SettingKind int

// The kinds of settings.
const (
	// FromSwitch is true or false.
	FromSwitch SettingKind = iota
	// FromChart is given by the chart: a comment's example, a ci file's value, an enum, or a literal in a template.
	FromChart
	// FromSet is a default number as an int64, which only --set gives.
	FromSet
	// MadeUp is invented by Slipway, so a fault in the value itself is not the chart's.
	MadeUp
)

// Values merges the settings into one tree, as Helm merges values files. The caller may change the result.
func (v Variant) Values() map[string]any {
	values := map[string]any{}
	for _, s := range v.Settings {
		values = loader.MergeMaps(values, Nest(s.Path, clone(s.Value)))
	}
	return values
}

func variantOf(settings ...Setting) Variant { return Variant{Settings: settings} }

// with adds changes, which replace the settings of the same paths.
// It sorts the settings, so that equal variants look alike.
func (v Variant) with(changes ...Variant) Variant {
	v.Settings = slices.Clone(v.Settings)
	for _, change := range changes {
		for _, s := range change.Settings {
			if i, isSet := slices.BinarySearchFunc(v.Settings, s, byPath); isSet {
				v.Settings[i] = s
			} else {
				v.Settings = slices.Insert(v.Settings, i, s)
			}
		}
		v.ReleaseName = cmp.Or(change.ReleaseName, v.ReleaseName)
		v.VersionMetadata = cmp.Or(change.VersionMetadata, v.VersionMetadata)
	}
	return v
}

// besides returns the settings whose paths another variant does not set.
func (v Variant) besides(other Variant) Variant {
	isSet := func(s Setting) bool { return other.sets(s.Path) }
	return variantOf(slices.DeleteFunc(slices.Clone(v.Settings), isSet)...)
}

func byPath(a, b Setting) int { return slices.Compare(a.Path, b.Path) }

// parts returns a variant for each thing that this one changes. A setting stays in the part of its owner.
func (v Variant) parts() (parts []Variant) {
	partOf := func(s Setting) string {
		if s.owner != nil && v.sets(s.owner) {
			return reads.PathKey(s.owner)
		}
		return reads.PathKey(s.Path)
	}
	for _, settings := range group.By(v.Settings, partOf) {
		parts = append(parts, variantOf(settings...))
	}
	if v.ReleaseName != "" {
		parts = append(parts, Variant{ReleaseName: v.ReleaseName})
	}
	if v.VersionMetadata != "" {
		parts = append(parts, Variant{VersionMetadata: v.VersionMetadata})
	}
	return parts
}

// sets reports whether the variant has a setting for exactly this path.
func (v Variant) sets(path []string) bool {
	return slices.ContainsFunc(v.Settings, func(s Setting) bool { return slices.Equal(s.Path, path) })
}

func (v Variant) key() string { return fmt.Sprintf("%#v", v) }

// size orders variants by how much they change.
func (v Variant) size() int {
	return len(v.Settings) + min(1, len(v.ReleaseName)) + min(1, len(v.VersionMetadata))
}

// isSwitches reports whether a variant only turns things on and off.
func (v Variant) isSwitches() bool {
	isOther := func(s Setting) bool { return s.Kind != FromSwitch }
	return len(v.Settings) > 0 && !slices.ContainsFunc(v.Settings, isOther)
}
