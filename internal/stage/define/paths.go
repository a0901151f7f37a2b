package define

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// entry follows an entry of a kustomization.
func (s *search) entry() (_ []finding.Place, isFound bool) {
	target := kustomize.TargetOf(s.Input, s.source.Name, s.Steps, s.text)
	if target == "" {
		return nil, false
	}
	return s.placesOf([]string{target}), true
}

// builtPaths follows a path of the deployers that were followed.
func (s *search) builtPaths() (_ []finding.Place, isFound bool) {
	var paths []unit.Path
	for _, u := range s.related() {
		if u.Paths != nil {
			paths = append(paths, u.Paths()...)
		}
	}
	return s.follow(paths)
}

// writtenPaths follows a path of a deployer as its file has it.
func (s *search) writtenPaths() (_ []finding.Place, isFound bool) {
	own := s.asWritten()
	var paths []unit.Path
	for _, o := range manifest.Parse(s.Document).Objects {
		paths = append(paths, worklist.PathsOf(s.Input, gitops.Object{Object: o, Unit: own}, s.Units)...)
	}
	return s.follow(paths)
}

// follow takes those of some paths that are written at the word.
func (s *search) follow(paths []unit.Path) (places []finding.Place, isFound bool) {
	for _, path := range paths {
		if s.ctx.Err() == nil && s.mayBeIn(path.Text) && s.isAt(path.Place()) {
			places, isFound = slices.Concat(places, s.placesOf(path.Targets())), true
		}
	}
	return places, isFound
}

// placesOf takes files and folders.
func (s *search) placesOf(targets []string) (places []finding.Place) {
	for _, target := range targets {
		if file := load.MainFile(s.Input.Files, target); file != "" {
			places = append(places, finding.Place{File: file})
		}
	}
	return places
}
