package explore

import (
	"reflect"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// maxGroup bounds the attempts that share one rendering. If that shows something new, each is tried again alone.
const maxGroup = 12

// filesOf lists the rendered files that use all or a part of a setting's value. It is empty if they are not known.
func (s *search) filesOf(setting Setting) []*templates.File {
	return s.filesByPath.Get(reads.PathKey(setting.Path), func(string) (files []*templates.File) {
		values := s.wholeAncestors(setting.Path)
		for _, value := range s.Reads.Values.At(setting.Path) {
			values = append(values, value.All()...)
		}
		for _, value := range values {
			for _, use := range value.Uses {
				if use.Via != nil && !slices.Contains(files, use.Via.File) {
					files = append(files, use.Via.File)
				}
			}
		}
		return files
	})
}

// mayShare reports whether an attempt may share a rendering with others.
// A switch may not, since it may add an object whose absence would be a fault for another attempt.
func (s *search) mayShare(a attempt) bool {
	isPlain := !a.change.isSwitches() && a.enclosing.size() == 0 && a.target.Head == nil
	return isPlain && len(a.files) > 0 && a.base.finished()
}

// disturbs reports whether an attempt has a setting that the other lacks, and that affects the other's files.
func (s *search) disturbs(a, other attempt) bool {
	isShared := func(f *templates.File) bool { return slices.Contains(other.files, f) }
	if slices.ContainsFunc(a.files, isShared) {
		return true
	}
	return a.base != other.base && slices.ContainsFunc(a.base.Settings, func(setting Setting) bool {
		if i, isSet := slices.BinarySearchFunc(other.base.Settings, setting, byPath); isSet {
			return !reflect.DeepEqual(setting.Value, other.base.Settings[i].Value)
		}
		files := s.filesOf(setting)
		return len(files) == 0 || slices.ContainsFunc(files, isShared)
	})
}

// groupWith removes from the queue, and returns with first, attempts that disturb neither first nor each other.
func (s *search) groupWith(first attempt, r rank) []attempt {
	group := []attempt{first}
	if !s.mayShare(first) {
		return group
	}
	s.waiting[r] = slices.DeleteFunc(s.waiting[r], func(a attempt) bool {
		conflicts := func(other attempt) bool { return s.disturbs(a, other) || s.disturbs(other, a) }
		if len(group) == maxGroup || !s.mayShare(a) || slices.ContainsFunc(group, conflicts) {
			return false
		}
		group = append(group, a)
		return true
	})
	return group
}

// tryGroup renders some attempts at once. It renders each alone only if that fails or shows a new fault.
// It returns the trials of each attempt, the last of which got furthest.
func (s *search) tryGroup(group []attempt) (results [][]*trial) {
	var all Variant
	for _, a := range group {
		all = all.with(a.base.Variant, a.change)
	}
	t := s.try(all)
	isNew := func(fault string) bool { return s.faults[fault] == nil }
	mustSplit := len(group) == 1 || !t.finished() || slices.ContainsFunc(t.Faults, isNew)
	for _, a := range group {
		if mustSplit {
			results = append(results, append([]*trial{t}, s.tryAttempt(a)...))
		} else {
			share := &trial{Variant: a.base.with(a.change), Outcome: Outcome{Trace: t.Trace}, files: a.files}
			results = append(results, []*trial{t, share})
		}
	}
	return results
}
