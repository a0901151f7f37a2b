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
	// keys are those that templates name below it, sorted.
	keys []string
	// isWhole says that all below it is read, and hasItems that each of its items or entries is.
	isWhole, hasItems bool
	places            []place
}

// maxPlaces bounds the places that are looked up for one path.
const maxPlaces = 8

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
		if !u.has(reads.Printed) || u.has(reads.TypeTested) { // what is printed has no keys, whatever a helper may look up
			u.keys = slices.Sorted(maps.Keys(keys))
		}
		isList := !yamlnode.IsMapping(s.DefaultAt(path))
		for _, use := range u.uses {
			if isWritten(use) && len(u.places) < maxPlaces && !s.isWrittenWithHolder(path, use) {
				p := placeAt(use.Node.File.Text, use.Node.Offset(), isList && use.Kind == reads.Encoded)
				p.isEncoded = use.Kind == reads.Encoded
				p.isWhole = p.isWhole && !strings.HasPrefix(use.Function, "print")
				u.places = append(u.places, p)
			}
		}
		return u
	})
}

func isWritten(use reads.Use) bool {
	return use.Node != nil && (use.Kind == reads.Printed || use.Kind == reads.Encoded || use.Kind == reads.Templated)
}

// isWrittenWithHolder reports whether a use encodes the mapping that holds a value, so that the field is that one's.
func (s *Set) isWrittenWithHolder(path []string, use reads.Use) bool {
	isSame := func(other reads.Use) bool { return other.Kind == reads.Encoded && other.Node == use.Node }
	return len(path) > 0 && slices.ContainsFunc(s.usageAt(path[:len(path)-1]).uses, isSame)
}

// readsAt gives the values of the analysis that stand for a path with the fewest steps of any key.
// A helper that works out its keys may read any path for all that the analysis knows, which says nothing of this one.
func (s *Set) readsAt(path []string) (best []*reads.Value) {
	if s.Reads == nil {
		return nil
	}
	fewest := len(path)
	for _, value := range s.Reads.At(path) {
		count, ok := s.vagueSteps(value.Path, path)
		if !ok || count > fewest {
			continue
		}
		if count < fewest {
			best, fewest = nil, count
		}
		best = append(best, value)
	}
	return best
}

// vagueSteps counts the keys of a path for which a pattern has any key. It is not ok for two in a row,
// nor for a last one that is not among the entries of a range.
func (s *Set) vagueSteps(pattern, path []string) (count int, ok bool) {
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
	return len(u.places) > 0 && !slices.ContainsFunc(u.places, func(p place) bool { return !p.takesAnyText() })
}

func (u *usage) isGivenTo(functions ...string) bool {
	return slices.ContainsFunc(u.uses, func(use reads.Use) bool { return slices.Contains(functions, use.Function) })
}

// isOnlyTested reports whether all that matters of a value is whether it is set.
func (u *usage) isOnlyTested() bool {
	isMore := func(use reads.Use) bool { return use.Kind != reads.Tested }
	return len(u.uses) > 0 && !slices.ContainsFunc(u.uses, isMore) && !u.isWhole && !u.hasItems && len(u.keys) == 0
}

// IsOnlyTested reports whether the templates do no more with a value than ask if it is true.
func (s *Set) IsOnlyTested(path []string) bool { return s.usageAt(path).isOnlyTested() }

// fields lists the last key of each place.
func (u *usage) fields() (fields []string) {
	for _, p := range u.places {
		fields = append(fields, p.keys[max(0, len(p.keys)-1):]...)
	}
	return fields
}

// isNeeded reports whether the templates count on a value at a path that has no default.
func (s *Set) isNeeded(path []string) bool {
	u := s.usageAt(path)
	switch {
	case u.has(reads.Demanded) || slices.Contains(s.requiredAt(path[:len(path)-1]), path[len(path)-1]):
		return true
	case u.has(reads.Tested, reads.TypeTested):
		return false
	}
	return u.has(reads.Printed, reads.Templated, reads.Ranged) || len(u.keys) > 0
}
