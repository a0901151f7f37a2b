package define

import (
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// builtPaths returns the targets of the word, if it is a path in a deployer that the run has followed.
func (s *search) builtPaths() []finding.Location {
	var paths []unit.FileField
	for _, u := range s.related() {
		if u.FileFields != nil {
			paths = append(paths, u.FileFields()...)
		}
	}
	return s.follow(paths)
}

// writtenPaths returns the targets of the word, if it is a path in a deployer as written in the word's file.
func (s *search) writtenPaths() []finding.Location {
	own := s.asWritten()
	var paths []unit.FileField
	for _, o := range manifest.Parse(s.Document).Objects {
		paths = append(paths, worklist.PathsOf(s.Input, gitops.Object{Object: o, Unit: own}, s.Units)...)
	}
	return s.follow(paths)
}

// follow returns the targets of the paths that are written at the word.
func (s *search) follow(paths []unit.FileField) (locations []finding.Location) {
	for _, path := range paths {
		if s.ctx.Err() == nil && s.mayBeIn(path.Text) && s.isAt(path.Location()) {
			locations = append(locations, s.locationsOf(path.Targets())...)
		}
	}
	return locations
}

// locationsOf returns a location for each file, and for the main file of each folder.
func (s *search) locationsOf(targets []string) (locations []finding.Location) {
	for _, target := range targets {
		if file := load.MainFile(s.Input.Files, target); file != "" {
			locations = append(locations, finding.Location{File: file})
		}
	}
	return locations
}
