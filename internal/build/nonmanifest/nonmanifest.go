// Package nonmanifest finds the walked files that look like manifests, but are not meant for
// a cluster: files in hidden folders, the fixtures of tests, and Terraform's templates.
package nonmanifest

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Mark sets Unwanted on those files, which keeps them from becoming units of their own.
// A kustomization or a controller that names one of them still reads it.
func Mark(input *load.Input) {
	if !input.HasFolders() {
		return
	}
	s := &search{input: input}
	found := files.PathSet{}
	for _, path := range slices.Concat(parallel.Map(input.Listed, s.nonManifestsFrom)...) {
		found[path] = true
	}
	input.MarkUnwanted(func(f load.File) bool {
		return f.Walked && (found.Contains(f.Real) || s.isInAuxiliaryFolder(f))
	})
}

// search caches what Mark has learnt about each folder. It is safe for concurrent use.
type search struct {
	input *load.Input
	// isAuxiliary has, by folder, whether auxiliaryFolder matches it.
	isAuxiliary lazy.Map[string, bool]
	// templatePatterns has, by folder, the patterns of the files that its Terraform code fills in.
	templatePatterns lazy.Map[string, []string]
}

// nonManifestsFrom lists the real paths of the files and folders that are not manifests, judging by one file.
// That is the file itself if it is a Terraform template, or its fixtures if it is a test.
func (s *search) nonManifestsFrom(f load.File) []string {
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

// auxiliaryFolder matches the end of the path of a hidden folder, or of a folder of test data.
var auxiliaryFolder = lazy.Regexp(`/(\.[^/]+|tests?[-_/]?data|(tests?[-_/]|__)fixtures(__)?)$`)

// isInAuxiliaryFolder reports whether a file is in a hidden folder or a folder of test data.
// Only the folders below the one that the user named count.
func (s *search) isInAuxiliaryFolder(f load.File) bool {
	return slices.ContainsFunc(s.input.Ancestors(filepath.Dir(f.Path)), func(folder string) bool {
		return !s.input.IsNamed(folder) && s.isAuxiliary.Get(filepath.ToSlash(folder), auxiliaryFolder().MatchString)
	})
}
