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

// This file finds the key that the user meant, when a key has no effect.

// readSiblings lists the keys that a setting may be a typo of. Templates read them in the setting's mapping,
// and that mapping either lacks them or has a default for them.
func (r *review) readSiblings(s *setting) (keys []string) {
	values := r.readable().Values
	parent := s.path[:len(s.path)-1]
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

func (r *review) nearMiss(s *setting) string { return suggest.Nearest(s.key(), r.readSiblings(s)) }

// helpForUnread suggests the key or the path that the templates do read. It is empty if there is none.
func (r *review) helpForUnread(s *setting) string {
	if s.key() == "true" || s.key() == "false" {
		return "Helm takes a bare y, yes or on for true, and n, no or off for false; put the key in quotes"
	}
	if meant := r.nearMiss(s); meant != "" {
		return s.suggestSibling(meant)
	}
	parent := s.path[:len(s.path)-1]
	if nested := slices.Concat(parent, strings.Split(s.key(), ".")); r.isNamed(nested) {
		return "a dot in a key does not nest; write each part as a key of its own"
	}
	if s.isGiven() && r.readsKeysAbove(s) {
		return "the templates read its keys one level higher"
	}
	if path := r.otherNesting(s); path != nil {
		return "the templates read " + s.nameFor(path)
	}
	if path := r.otherPath(s); path != nil {
		return "the templates read " + s.nameFor(path)
	}
	alike := slices.DeleteFunc(r.readSiblings(s), func(key string) bool { return !differInAffix(key, s.key()) })
	if len(alike) == 1 {
		return s.suggestSibling(alike[0])
	}
	return ""
}

// suggestSibling suggests a key beside the setting. For a default, the typo is just as likely in the template.
func (s *setting) suggestSibling(key string) string {
	if s.isGiven() {
		return suggest.Question(key)
	}
	return "the templates read " + key + " beside it"
}

// readsKeysAbove reports whether a mapping has several keys, and all of them would be read beside it.
func (r *review) readsKeysAbove(s *setting) bool {
	keys := yamlnode.Keys(s.node())
	parent := slices.Clip(s.path[:len(s.path)-1])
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

// otherNesting returns a path that is read and has the same words as a setting's, but nested differently,
// such as imagePullSecrets for image.pullSecrets. It returns nil if there is none.
func (r *review) otherNesting(s *setting) []string {
	words := strings.Join(s.path, "")
	for _, v := range r.settableValues(s) {
		if len(v.Path) != len(s.path) && strings.EqualFold(strings.Join(v.Path, ""), words) {
			return v.Path
		}
	}
	return nil
}

// otherPath returns the path at which templates read a setting's key. It is nil if there is none, or no single best.
func (r *review) otherPath(s *setting) []string {
	if s.key() == "enabled" { // one component's switch is never meant for another
		return nil
	}
	var paths [][]string
	for _, v := range r.settableValues(s) {
		if v.Path[len(v.Path)-1] == s.key() && takesKeysOf(v, s) {
			paths = append(paths, v.Path)
		}
	}
	// A given key may be under the wrong parent. If many parents have such a key, it is likely only at the wrong depth.
	if !s.isGiven() || len(paths) > 1 {
		paths = slices.DeleteFunc(paths, func(path []string) bool {
			isOtherDefault := !s.isGiven() && r.hasDefault(path)
			return isOtherDefault || !isSubsequence(path, s.path) && !isSubsequence(s.path, path)
		})
	}
	distance := func(path []string) int { return max(len(path)-len(s.path), len(s.path)-len(path)) }
	slices.SortStableFunc(paths, func(a, b []string) int { return cmp.Compare(distance(a), distance(b)) })
	if len(paths) == 0 || len(paths) > 1 && distance(paths[0]) == distance(paths[1]) {
		return nil
	}
	return paths[0]
}

// settableValues lists the values that templates name, and that can be set in a setting's own file.
func (r *review) settableValues(s *setting) []*reads.Value {
	start := s.tree.start()
	return slices.DeleteFunc(r.readable().Values.All(), func(v *reads.Value) bool {
		return len(v.Path) <= len(start) || !startsWith(v.Path, start)
	})
}

// takesKeysOf is false if a setting is a mapping, and none of its keys would be read if it were moved to v.
func takesKeysOf(v *reads.Value, s *setting) bool {
	keys := yamlnode.Keys(s.node())
	isRead := func(key string) bool { return v.Reach([]string{key}) == reads.Read }
	return len(keys) == 0 || slices.ContainsFunc(keys, isRead)
}

// isSubsequence reports whether a short path is a long one without some of its keys.
func isSubsequence(short, long []string) bool {
	for _, key := range long {
		if len(short) > 0 && (key == short[0] || short[0] == reads.AnyKey) {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// nameFor formats a path of the release's values relative to the setting's own file.
func (s *setting) nameFor(path []string) string {
	path = path[len(s.tree.start()):]
	if len(path) == 1 {
		return path[0] + " at the top level"
	}
	return strings.Join(path, ".")
}
