package define

import (
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// builtPaths follows a path of the deployers that were followed.
func (s *search) builtPaths() []finding.Location {
	var paths []unit.FileField
	for _, u := range s.related() {
		if u.FileFields != nil {
			paths = append(paths, u.FileFields()...)
		}
	}
	return s.follow(paths)
}

// writtenPaths follows a path of a deployer as its file has it.
func (s *search) writtenPaths() []finding.Location {
	own := s.asWritten()
	var paths []unit.FileField
	for _, o := range manifest.Parse(s.Document).Objects {
		paths = append(paths, worklist.PathsOf(s.Input, gitops.Object{Object: o, Unit: own}, s.Units)...)
	}
	return s.follow(paths)
}

// follow takes those of some paths that are written at the word.
func (s *search) follow(paths []unit.FileField) (locations []finding.Location) {
	for _, path := range paths {
		if s.ctx.Err() == nil && s.mayBeIn(path.Text) && s.isAt(path.Location()) {
			locations = append(locations, s.locationsOf(path.Targets())...)
		}
	}
	return locations
}

// locationsOf takes files and folders.
func (s *search) locationsOf(targets []string) (locations []finding.Location) {
	for _, target := range targets {
		if file := load.MainFile(s.Input.Files, target); file != "" {
			locations = append(locations, finding.Location{File: file})
		}
	}
	return locations
}
