package explore

import (
	"math"
	"reflect"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The changes to a release other than its values. Helm allows a name of 53 characters.
var (
	longestName     = Variant{ReleaseName: "a-release-name-of-the-longest-length-that-helm-allows"}
	versionWithPlus = Variant{VersionMetadata: "0123456789ab"}
)

// changesAt returns the changes that a user could sensibly make to the value at a path, the best first.
func (c Chart) changesAt(path []string, values map[string]any) (changes []Variant) {
	current := valueAt(values, path)
	if current == false {
		if text, ok := c.Samples.TextForFalse(path); ok {
			return []Variant{variantOf(settingIn(values, path, text, MadeUp))}
		}
	}
	if on, isSwitch := current.(bool); isSwitch {
		return []Variant{variantOf(settingIn(values, path, !on, FromSwitch))}
	}
	for _, sample := range c.Samples.At(path) {
		value := asInFile(yamlnode.ToValue(sample.Value))
		kind := MadeUp
		if _, isSwitch := value.(bool); isSwitch {
			kind = FromSwitch
		} else if sample.Basis.IsChartsOwn() {
			kind = FromChart
		}
		if reflect.DeepEqual(value, current) || kind != FromSwitch && c.isPartOfEmpty(path, values) {
			continue
		}
		setting := settingIn(values, path, value, kind)
		change := variantOf(setting)
		for _, along := range sample.With {
			change = change.with(variantOf(Setting{
				Path:  along.Path,
				Value: asInFile(yamlnode.ToValue(along.Value)),
				Kind:  MadeUp,
				owner: setting.Path,
			}))
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 && current == nil && c.isOnlyTested(path) {
		return []Variant{variantOf(settingIn(values, path, true, FromSwitch))}
	}
	return changes
}

// isPartOfEmpty reports whether a path leads into an empty mapping that templates write whole.
// A single key would leave that mapping incomplete, so only samples for the whole mapping are tried.
func (c Chart) isPartOfEmpty(path []string, values map[string]any) bool {
	for size := 1; size < len(path); size++ {
		if isEmpty(valueAt(values, path[:size])) && c.has(path[:size], reads.Encoded) {
			return true
		}
	}
	return false
}

// settingIn sets the value at a path. If the path leads into a list, it sets a changed copy of that list.
func settingIn(values map[string]any, path []string, value any, kind SettingKind) Setting {
	if at := slices.Index(path, listItem); at >= 0 {
		list := replaced(valueAt(values, path[:at]), path[at:], value)
		return Setting{Path: path[:at], Value: list, Kind: MadeUp, inList: path[at:]}
	}
	return Setting{Path: path, Value: value, Kind: kind}
}

// isOnlyTested reports whether the templates only test a value, so that it can be treated as a switch.
func (c Chart) isOnlyTested(path []string) bool {
	found := c.Reads.Values.At(path)
	return len(found) > 0 && len(c.wholeAncestors(path)) == 0 && !slices.ContainsFunc(found, func(v *reads.Value) bool {
		isMore := func(use reads.Use) bool { return use.Kind != reads.Tested }
		return v.Whole || len(v.Keys) > 0 || v.Any != nil || slices.ContainsFunc(v.Uses, isMore)
	})
}

// emptied returns the change that empties a string or a collection which a condition tests.
// It is not ok where a user would hardly do that: within an item of a list, within a mapping that is written whole,
// or for a mapping whose condition has no else.
func (c Chart) emptied(path []string, values map[string]any, head *templates.Node) (_ Variant, ok bool) {
	var empty any
	switch value := valueAt(values, path).(type) {
	case string:
		empty = ""
		ok = value != ""
	case []any:
		empty = []any{}
		ok = len(value) > 0
	case map[string]any: // only null removes its entries
		hasNamedKeys := func(v *reads.Value) bool { return len(v.Keys) > 0 }
		hasElse := !templates.Branch{Head: head, Else: true}.IsEmpty()
		ok = len(value) > 0 && hasElse && !slices.ContainsFunc(c.Reads.Values.At(path), hasNamedKeys)
	}
	isWritten := func(holder *reads.Value) bool { return holder.Has(reads.Encoded) }
	isPart := slices.Contains(path, listItem) || slices.ContainsFunc(c.wholeAncestors(path), isWritten)
	return variantOf(Setting{Path: path, Value: empty, Kind: MadeUp}), ok && !isPart
}

// asInteger returns the change that passes a whole number as an int64, as --set does. It is not ok for other values.
func asInteger(path []string, values map[string]any) (_ Variant, ok bool) {
	const largestExact = 1 << 53
	number, isNumber := valueAt(values, path).(float64)
	ok = isNumber && number == math.Trunc(number) && math.Abs(number) < largestExact && !slices.Contains(path, listItem)
	return variantOf(Setting{Path: path, Value: int64(number), Kind: FromSet}), ok
}

// integers returns one change that passes all default numbers that are read as --set would.
func (c Chart) integers() (all Variant) {
	for _, path := range leavesOf(c.Values, nil) {
		if change, ok := asInteger(path, c.Values); ok && c.Reads.Values.Reach(path) == reads.Read {
			all.Settings = append(all.Settings, change.Settings...)
		}
	}
	return all
}

// switchesAbove turns on the "enabled" and "create" of the mappings that contain a change's values,
// except those that the variant sets itself.
func switchesAbove(change, variant Variant, values map[string]any) (on Variant) {
	for _, s := range change.Settings {
		for size := range s.Path {
			for _, key := range []string{"enabled", "create"} {
				if path := below(s.Path[:size], key); valueAt(values, path) == false && !variant.sets(path) {
					on = on.with(variantOf(Setting{Path: path, Value: true, Kind: FromSwitch}))
				}
			}
		}
	}
	return on
}
