package samples

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// usage sums up what the templates do with a path.
type usage struct {
	uses []reads.Use
	// keys has the keys that templates name below the path, sorted.
	keys []string
	// isWhole says that everything below it is read. hasItems says that each of its items or entries is.
	isWhole, hasItems bool
	destinations      []destination
}

// maxDestinations bounds the destinations that are looked up for one path.
const maxDestinations = 8

func (s *Set) usageAt(path []string) *usage {
	return s.usages.Get(reads.PathKey(path), func(string) *usage {
		u := &usage{}
		keys := map[string]*reads.Value{}
		for _, value := range s.readsAt(path) {
			u.uses = append(u.uses, value.Uses...)
			u.isWhole = u.isWhole || value.Whole
			u.hasItems = u.hasItems || value.Any != nil
			maps.Copy(keys, value.Keys)
		}
		// A value that is printed has no keys, whatever a helper may look up in it.
		if !u.has(reads.Printed) || u.has(reads.TypeTested) {
			u.keys = slices.Sorted(maps.Keys(keys))
		}
		isList := !yamlnode.IsMapping(s.DefaultAt(path))
		for _, use := range u.uses {
			if isWritten(use) && len(u.destinations) < maxDestinations && !s.isWrittenWithParent(path, use) {
				d := destinationAt(use.Node.File.Text, use.Node.Offset(), isList && use.Kind == reads.Encoded)
				d.isEncoded = use.Kind == reads.Encoded
				d.isWhole = d.isWhole && !strings.HasPrefix(use.Function, "print")
				u.destinations = append(u.destinations, d)
			}
		}
		return u
	})
}

func isWritten(use reads.Use) bool {
	return use.Node != nil && (use.Kind == reads.Printed || use.Kind == reads.Encoded || use.Kind == reads.Templated)
}

// isWrittenWithParent reports whether a use also encodes the mapping that contains a value.
// The field that the action writes then belongs to that mapping, and not to the value.
func (s *Set) isWrittenWithParent(path []string, use reads.Use) bool {
	isSame := func(other reads.Use) bool { return other.Kind == reads.Encoded && other.Node == use.Node }
	return len(path) > 0 && slices.ContainsFunc(s.usageAt(path[:len(path)-1]).uses, isSame)
}

// readsAt returns the values of the analysis that match a path with the fewest wildcards.
// A helper that computes its keys matches every path, which says nothing about this one.
func (s *Set) readsAt(path []string) (best []*reads.Value) {
	if s.Reads == nil {
		return nil
	}
	fewest := len(path)
	for _, value := range s.Reads.At(path) {
		count, ok := s.countWildcards(value.Path, path)
		if !ok || count > fewest {
			continue
		}
		if count < fewest {
			best = nil
			fewest = count
		}
		best = append(best, value)
	}
	return best
}

// countWildcards counts the keys of a path that a pattern matches only with reads.AnyKey. The match is too vague,
// and not ok, if two of them follow each other, or if the last key is one and no range iterates over its parent.
func (s *Set) countWildcards(pattern, path []string) (count int, ok bool) {
	for i, key := range pattern {
		if key == path[i] {
			continue
		}
		if i == len(path)-1 {
			ok = i > 0 && slices.ContainsFunc(s.readsAt(path[:i]), (*reads.Value).IsRanged)
		} else {
			ok = pattern[i+1] == path[i+1]
		}
		if !ok {
			return 0, false
		}
		count++
	}
	return count, true
}

// isNamed reports whether a template names a path's last key.
func (s *Set) isNamed(path []string) bool {
	last := len(path) - 1
	return slices.ContainsFunc(s.readsAt(path[:last]), func(v *reads.Value) bool { return v.Keys[path[last]] != nil })
}

func (u *usage) has(kinds ...reads.Kind) bool {
	return slices.ContainsFunc(u.uses, func(use reads.Use) bool { return slices.Contains(kinds, use.Kind) })
}

// takesAnyText reports whether the value is written, and only where any text would do.
func (u *usage) takesAnyText() bool {
	isStrict := func(d destination) bool { return !d.takesAnyText() }
	return len(u.destinations) > 0 && !slices.ContainsFunc(u.destinations, isStrict)
}

func (u *usage) isGivenTo(functions ...string) bool {
	return slices.ContainsFunc(u.uses, func(use reads.Use) bool { return slices.Contains(functions, use.Function) })
}

// isOnlyTested reports whether all that matters of a value is whether it is set.
func (u *usage) isOnlyTested() bool {
	isMore := func(use reads.Use) bool { return use.Kind != reads.Tested }
	return len(u.uses) > 0 && !slices.ContainsFunc(u.uses, isMore) && !u.isWhole && !u.hasItems && len(u.keys) == 0
}

// IsOnlyTested reports whether the templates do nothing with a value but test whether it is true.
func (s *Set) IsOnlyTested(path []string) bool { return s.usageAt(path).isOnlyTested() }

// fields lists the last key of each destination.
func (u *usage) fields() (fields []string) {
	for _, d := range u.destinations {
		fields = append(fields, d.keys[max(0, len(d.keys)-1):]...)
	}
	return fields
}

// isNeeded reports whether the templates or the schema need a value at a path that has no default.
func (s *Set) isNeeded(path []string) bool {
	u := s.usageAt(path)
	switch {
	case u.has(reads.Required) || slices.Contains(s.requiredAt(path[:len(path)-1]), path[len(path)-1]):
		return true
	case u.has(reads.Tested, reads.TypeTested):
		return false
	}
	return u.has(reads.Printed, reads.Templated, reads.Ranged) || len(u.keys) > 0
}
