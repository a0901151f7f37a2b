// Package aside finds the files of a walk that have the form of manifests, but serve another
// purpose than a cluster: hidden folders, the fixtures of tests, and Terraform's templates.
package aside

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Mark keeps those files from becoming units of their own. A kustomization or a controller that names one still reads it.
func Mark(input *load.Input) {
	if !input.HasFolders() {
		return
	}
	s := &search{input: input}
	found := files.PathSet{}
	for _, path := range slices.Concat(parallel.Map(input.Listed, s.pathsShownBy)...) {
		found[path] = true
	}
	input.MarkUnwanted(func(f load.File) bool { return f.Walked && (found.Holds(f.Real) || s.isInSideFolder(f)) })
}

type search struct {
	input        *load.Input
	isSideFolder lazy.Map[string, bool]
	// templatePatterns has, by folder, the patterns of the files that its Terraform code fills in.
	templatePatterns lazy.Map[string, []string]
}

// pathsShownBy lists the real paths of the files and folders that one file shows to be no manifests.
func (s *search) pathsShownBy(f load.File) []string {
	if !f.Walked || f.Unwanted || f.Outside != nil {
		return nil
	}
	source, err := snapshot.Source(s.input.Files, f.Path)
	if err != nil {
		return nil // its builder reports that
	}
	if s.isTerraformTemplate(f, source.Text) {
		return []string{f.Real}
	}
	return s.fixturesOf(f, source)
}

// sideFolder matches the end of the path of a hidden folder, or of one with the data of tests.
var sideFolder = lazy.Regexp(`/(\.[^/]+|tests?[-_/]?data|(tests?[-_/]|__)fixtures(__)?)$`)

// isInSideFolder looks only below the folder that was named.
func (s *search) isInSideFolder(f load.File) bool {
	return slices.ContainsFunc(s.input.WayUp(filepath.Dir(f.Path)), func(folder string) bool {
		return !s.input.IsNamed(folder) && s.isSideFolder.Get(filepath.ToSlash(folder), sideFolder().MatchString)
	})
}
