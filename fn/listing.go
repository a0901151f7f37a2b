package fn

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/text/ignore"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// listing is the files that some paths contain, with a record of all that is read for them.
type listing struct {
	*load.Input
	reader *snapshot.Reader
}

// list runs the load stage, within the boundary of the paths.
func list(ctx context.Context, from files.Files, paths []string, options load.Options) (listing, error) {
	options.Charts.DefinedIn = options.Confine(from, options.Charts.Definitions)
	reader := snapshot.Record(options.Confine(from, paths))
	listed, err := load.List(ctx, reader, paths, options)
	return listing{listed, reader}, err
}

// build runs the units stage.
func (l listing) build(purpose purpose) (*input, error) {
	build := worklist.Build
	if purpose == toEdit {
		build = worklist.AsWritten
	}
	units, err := build(l.Input)
	in := &input{listed: l.Input, reader: l.reader, units: units, commented: l.commented(), purpose: purpose}
	return in, err
}

// listAndBuild runs the load and units stages.
func listAndBuild(
	ctx context.Context, from files.Files, paths []string, options load.Options, purpose purpose,
) (*input, error) {
	listed, err := list(ctx, from, paths, options)
	if err != nil {
		return nil, err
	}
	return listed.build(purpose)
}

// commented returns the user's files that were read and may have ignore comments. Built text has no comments.
func (l listing) commented() []*yamltext.Source {
	found := map[string]*yamltext.Source{}
	for path, data := range l.reader.Contents() {
		real := path
		if path != files.Stdin {
			real = l.Files.RealPath(path)
		}
		if !l.IsNamed(real) && !mayHaveComments(path) {
			continue
		}
		source, err := yamltext.NewFile(l.PathOf(real), real, data)
		if err == nil && ignore.MayBeIn(source.Text) && !l.Cache.Contains(l.Files, real) && !l.Excludes(source.Name) {
			found[real] = source
		}
	}
	inInputOrder := func(a, b *yamltext.Source) int { return strings.Compare(a.SortsAs, b.SortsAs) }
	return slices.SortedFunc(maps.Values(found), inInputOrder)
}

func mayHaveComments(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".tpl"}, strings.ToLower(filepath.Ext(path))) ||
		slices.Contains(manifest.KustomizationNames, filepath.Base(path))
}
