package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file finds the key that was meant, where one does nothing.

// readBeside lists the keys that a setting may be meant for. Templates read them in its mapping,
// which either lacks them or has a default for them.
func (r *review) readBeside(s *setting) (keys []string) {
	values, parent := r.readable().Values, s.path[:len(s.path)-1]
	for _, v := range values.At(parent) {
		keys = slices.AppendSeq(keys, maps.Keys(v.Keys))
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return yamlnode.Get(s.step.Parent, key) != nil })
	if s.isGiven() {
		isUnread := func(key string) bool { return values.Reach(append(slices.Clip(parent), key)) != reads.Read }
		keys = append(keys, slices.DeleteFunc(r.defaultKeys(parent), isUnread)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (r *review) nearMiss(s *setting) string { return suggest.Nearest(s.key(), r.readBeside(s)) }

// helpForUnread offers the name or the place that is read. It is empty if there is none.
func (r *review) helpForUnread(s *setting) string {
	if s.key() == "true" || s.key() == "false" {
		return "Helm takes a bare y, yes or on for true, and n, no or off for false; put the key in quotes"
	}
	if meant := r.nearMiss(s); meant != "" {
		return s.offer(meant)
	}
	parent := s.path[:len(s.path)-1]
	if nested := slices.Concat(parent, strings.Split(s.key(), ".")); r.isNamed(nested) {
		return "a dot in a key does not nest; write each part as a key of its own"
	}
	if s.isGiven() && r.readsKeysAbove(s) {
		return "the templates read its keys one level higher"
	}
	if location := r.otherNesting(s); location != nil {
		return "the templates read " + s.nameFor(location)
	}
	if location := r.otherLocation(s); location != nil {
		return "the templates read " + s.nameFor(location)
	}
	alike := slices.DeleteFunc(r.readBeside(s), func(key string) bool { return !differInAffix(key, s.key()) })
	if len(alike) == 1 {
		return s.offer(alike[0])
	}
	return ""
}

// offer names a key beside the setting. For a default, it is as likely the template that has the typo.
func (s *setting) offer(key string) string {
	if s.isGiven() {
		return suggest.Question(key)
	}
	return "the templates read " + key + " beside it"
}

// readsKeysAbove reports whether a mapping has several keys, and all of them would be read beside it.
func (r *review) readsKeysAbove(s *setting) bool {
	keys, parent := yamlnode.Keys(s.node()), slices.Clip(s.path[:len(s.path)-1])
	return len(keys) > 1 && !slices.ContainsFunc(keys, func(key string) bool { return !r.isNamed(append(parent, key)) })
}

// differInAffix reports whether one name is the larger part of another, as storageClass is of storageClassName.
// A plural counts as its singular, as replicas does in replicaCount.
func differInAffix(a, b string) bool {
	short, long := strings.ToLower(a), strings.ToLower(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	isStart := strings.HasPrefix(long, strings.TrimSuffix(short, "s"))
	return 2*len(short) > len(long) && (isStart || strings.HasSuffix(long, short))
}

// otherNesting gives a path that is read and has a setting's words in other keys, as imagePullSecrets has
// those of image.pullSecrets. It is nil if there is none.
func (r *review) otherNesting(s *setting) []string {
	words := strings.Join(s.path, "")
	for _, v := range r.locationsFor(s) {
		if len(v.Path) != len(s.path) && strings.EqualFold(strings.Join(v.Path, ""), words) {
			return v.Path
		}
	}
	return nil
}

// otherLocation gives the path at which templates read a setting's key. It is nil if there is none, or no single one.
func (r *review) otherLocation(s *setting) []string {
	if s.key() == "enabled" { // one part's switch is no place for another's
		return nil
	}
	var locations [][]string
	for _, v := range r.locationsFor(s) {
		if v.Path[len(v.Path)-1] == s.key() && takesKeysOf(v, s) {
			locations = append(locations, v.Path)
		}
	}
	// A given key may be under the wrong parent. If many parents have such a key, it is likely only at the wrong depth.
	if !s.isGiven() || len(locations) > 1 {
		locations = slices.DeleteFunc(locations, func(path []string) bool {
			isOtherDefault := !s.isGiven() && r.hasDefault(path)
			return isOtherDefault || !leavesOut(path, s.path) && !leavesOut(s.path, path)
		})
	}
	distance := func(path []string) int { return max(len(path)-len(s.path), len(s.path)-len(path)) }
	slices.SortStableFunc(locations, func(a, b []string) int { return cmp.Compare(distance(a), distance(b)) })
	if len(locations) == 0 || len(locations) > 1 && distance(locations[0]) == distance(locations[1]) {
		return nil
	}
	return locations[0]
}

// locationsFor lists the values that templates name, and that a setting's own file can give.
func (r *review) locationsFor(s *setting) []*reads.Value {
	start := s.tree.start()
	return slices.DeleteFunc(r.readable().Values.All(), func(v *reads.Value) bool {
		return len(v.Path) <= len(start) || !startsWith(v.Path, start)
	})
}

// takesKeysOf is false if a setting is a mapping, and none of its keys would be read in the place of a value.
func takesKeysOf(v *reads.Value, s *setting) bool {
	keys := yamlnode.Keys(s.node())
	isRead := func(key string) bool { return v.Reach([]string{key}) == reads.Read }
	return len(keys) == 0 || slices.ContainsFunc(keys, isRead)
}

// leavesOut reports whether a short path is a long one without some of its keys.
func leavesOut(short, long []string) bool {
	for _, key := range long {
		if len(short) > 0 && (key == short[0] || short[0] == reads.AnyKey) {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// nameFor spells a path of the release's values as the setting's own file would have it.
func (s *setting) nameFor(path []string) string {
	path = path[len(s.tree.start()):]
	if len(path) == 1 {
		return path[0] + " at the top level"
	}
	return strings.Join(path, ".")
}
