// Package define implements an editor's "go to definition", for the name of an object, a path or a variable.
//
// It knows no field and resolves nothing itself, so it agrees with the linter. The builders and the lint stage say
// what the units refer to. The source maps say which of those references is at the cursor, and where its target is.
package define

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/assist"
)

// Run is what a run has built.
type Run struct {
	Input    *load.Input
	Units    []*unit.Unit
	Clusters []*unit.Cluster
	// Finder is a function because its result may be slow to make.
	Finder func() stage.Finder
}

// search is one request for a definition.
type search struct {
	Run
	*word
	ctx context.Context
	// readers returns the units that are built from the word's file.
	readers func() []*unit.Unit
}

// At returns the definitions of the text at a cursor.
// If the text is a variable within a name, the variable's definitions come before the name's.
func (r Run) At(ctx context.Context, at assist.Cursor) []finding.FileRange {
	w := wordAt(r.Input, at)
	if w == nil {
		return nil
	}
	s := &search{Run: r, word: w, ctx: ctx}
	s.readers = sync.OnceValue(func() []*unit.Unit { return r.builtFrom(w.File) })
	var found []finding.FileRange
	if w.mayBeVariable() {
		found = s.ranges(s.variableDefinitions())
	}
	if w.isValue() {
		found = append(found, s.ranges(s.namedTargets())...)
	}
	return found
}

func (r Run) builtFrom(real string) []*unit.Unit {
	return slices.DeleteFunc(slices.Clone(r.Units), func(u *unit.Unit) bool { return !u.IsBuiltFrom(real) })
}

// builds returns the units that are built from the word's file, except those that are left over.
func (s *search) builds() []*unit.Unit {
	return slices.DeleteFunc(slices.Clone(s.readers()), isLeftOver)
}

// isLeftOver reports whether a unit only gathers plain files that nothing deploys.
func isLeftOver(u *unit.Unit) bool { return u.IsPlain() && (u.Undeployed || u.Unreached) }

// kustomization returns the real path of the kustomization in the word's folder, or "".
func (s *search) kustomization() string {
	if path := load.KustomizationIn(s.Input.Files, filepath.Dir(s.File)); path != "" {
		return s.Input.Files.RealPath(path)
	}
	return ""
}

// variableDefinitions returns the locations that set the variable at the word. If the kustomization beside the
// word's file does not list the file yet, it returns the ones that will apply once it does.
func (s *search) variableDefinitions() (locations []finding.Location) {
	use := s.VariableUse
	units := s.related()
	if len(s.builds()) == 0 && s.kustomization() != "" {
		units = append(units, s.builtFrom(s.kustomization())...)
		use.SiblingKustomization = s.kustomization()
	}
	for _, u := range s.Units {
		// Such a unit is built from another git ref, and will read the file once that ref has it.
		if slices.Contains(u.MayRead, s.File) {
			units = append(units, u)
		}
	}
	for _, u := range units {
		for _, review := range u.Reviews {
			if review.Define != nil && s.ctx.Err() == nil {
				locations = append(locations, review.Define(use)...)
			}
		}
	}
	return locations
}

// namedTargets returns the locations of the file or the object that the word names. If no build contains the word,
// as in a file that nothing deploys or that is half typed, the word is taken as it is written.
func (s *search) namedTargets() []finding.Location {
	if target := kustomize.TargetOf(s.Input, s.source.Name, s.Steps, s.text); target != "" {
		return s.locationsOf([]string{target})
	}
	if locations := s.builtPaths(); len(locations) > 0 {
		return locations
	}
	if locations, isFound := s.builtReferences(); isFound {
		return locations
	}
	written := *s
	written.word = s.repaired()
	return append(written.writtenPaths(), written.writtenReferences()...)
}

// related returns the readers and their descendants, whose deployers may come in part from the word's file.
func (s *search) related() []*unit.Unit {
	isReader := map[*unit.Unit]bool{}
	for _, u := range s.readers() {
		isReader[u] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Units), func(u *unit.Unit) bool {
		for u != nil && !isReader[u] {
			u = u.Parent
		}
		return u == nil
	})
}

// ranges converts the locations that an editor can open to ranges, sorted and without repeats.
func (s *search) ranges(locations []finding.Location) (ranges []finding.FileRange) {
	for _, location := range locations {
		if location = location.InWorkTree(); s.Input.CanOpen(location.File) {
			location.File = s.Input.PathOf(s.Input.Files.RealPath(location.File))
			ranges = append(ranges, location.FileRange())
		}
	}
	slices.SortFunc(ranges, func(a, b finding.FileRange) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Start.Line-b.Start.Line, a.Start.Column-b.Start.Column)
	})
	return slices.Compact(ranges)
}
