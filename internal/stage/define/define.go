// Package define says what the text at an editor's cursor refers to: an object, a file or a variable's value.
//
// It knows no field and resolves nothing. It asks the builders and the lint stage what the units name,
// and the source maps which of those names is written at the cursor, and where its target is written.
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
	// Finder may be slow to make.
	Finder func() stage.Finder
}

// search is one question.
type search struct {
	Run
	*word
	ctx context.Context
	// readers gives the units that are built from the word's file.
	readers func() []*unit.Unit
}

// At gives the definitions of the text at a cursor.
// Those of a variable come before those of the name that it is a part of.
func (r Run) At(ctx context.Context, at assist.Cursor) []finding.FileRange {
	w := wordAt(r.Input, at)
	if w == nil {
		return nil
	}
	s := &search{Run: r, word: w, ctx: ctx}
	s.readers = sync.OnceValue(func() []*unit.Unit { return r.builtFrom(w.File) })
	var found []finding.FileRange
	if w.mayBeVariable() {
		found = s.ranges(s.variables())
	}
	if w.isValue() {
		found = append(found, s.ranges(s.named())...)
	}
	return found
}

func (r Run) builtFrom(real string) []*unit.Unit {
	return slices.DeleteFunc(slices.Clone(r.Units), func(u *unit.Unit) bool { return !u.IsBuiltFrom(real) })
}

// builds has the readers that do more than gather files which nothing deploys.
func (s *search) builds() []*unit.Unit {
	return slices.DeleteFunc(slices.Clone(s.readers()), isLeftOver)
}

func isLeftOver(u *unit.Unit) bool { return u.IsPlain() && (u.Undeployed || u.Unreached) }

// kustomization is the real path of the one in the word's folder, or "".
func (s *search) kustomization() string {
	if path := load.KustomizationIn(s.Input.Files, filepath.Dir(s.File)); path != "" {
		return s.Input.Files.RealPath(path)
	}
	return ""
}

// variables gives what sets the variable at the word.
// A file that the kustomization beside it does not list yet has the variables that it will get then.
func (s *search) variables() (locations []finding.Location) {
	use, units := s.Use, s.related()
	if len(s.builds()) == 0 && s.kustomization() != "" {
		units = append(units, s.builtFrom(s.kustomization())...)
		use.Beside = s.kustomization()
	}
	for _, u := range s.Units {
		if slices.Contains(u.MayRead, s.File) { // it is built from another ref, and will get the file from a later one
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

// named gives what the word names.
// Where no build has the word, as in a file that nothing deploys or that is half typed, it is taken as it is written.
func (s *search) named() []finding.Location {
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
	written.word = s.mended()
	return append(written.writtenPaths(), written.writtenReferences()...)
}

// related has the readers and the units below them, whose deployers the word's file may have a part in.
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

// ranges gives those of some places that an editor can open, in order and without repeats.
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
