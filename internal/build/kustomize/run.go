package kustomize

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// runs memoizes the runs of kustomize itself. Its key does not say where a request was written,
// so a result also serves a request whose text has only moved.
var runs = snapshot.Func[[sha256.Size]byte, output]{Name: "kustomize"}

// output is what "kustomize build" prints.
type output struct {
	text []byte
	// indices maps the offset of each document to its index.
	indices map[int]int
	// origins has the real path of each document's file, or "" where that is not known.
	origins []string
	// calls are the runs of functions. A build that fails has them too.
	calls []call
}

// add appends an object's text.
func (o *output) add(text []byte, origin string) {
	if o.indices == nil {
		o.indices = map[int]int{}
	} else {
		o.text = append(o.text, "---\n"...)
	}
	o.indices[len(o.text)] = len(o.origins)
	o.origins = append(o.origins, origin)
	o.text = append(o.text, text...)
}

// print runs kustomize and returns its output. The build must have no known obstacles.
func (b *build) print() (output, error) {
	return b.memoize(false, func(v *view) (output, error) {
		v.stubs = newStubSet(b)
		if printed, err := v.print(); err == nil || v.stubs == nil {
			return printed, err
		}
		v.stubs = nil // a stub may have caused the error, or be quoted in it
		return v.print()
	})
}

// memoize runs kustomize, unless it has been run on the same files with the same substitutes.
func (b *build) memoize(withOrigins bool, run func(*view) (output, error)) (output, error) {
	shown := b.substitutes(withOrigins)
	work := func(from files.Files) (output, error) {
		// The stubs, the limits and the origins also depend on files that kustomize does not read, so record them all.
		for _, f := range flatMap(b.layers, (*layer).files) {
			_, _ = from.Read(f.path)
		}
		defer b.holdGlobals()()
		return run(newView(b, files.With(from, shown)))
	}
	if slices.ContainsFunc(b.functions(), (*function).consultsFiles) {
		return work(b.input.Files) // the memo would not know when the consulted files change
	}
	key := fmt.Appendf(nil, "%q %t %t %t\n", b.root.folder, withOrigins, b.mayLeaveFolders(), b.isPluginConfigs)
	for _, real := range slices.Sorted(maps.Keys(shown)) {
		key = fmt.Appendf(key, "%q %x\n", real, sha256.Sum256(shown[real].Data))
	}
	return load.Memoize(b.input, runs, sha256.Sum256(key), work)
}

// run calls kustomize on one of the build's kustomizations.
func (v *view) run(start *layer) (_ []*resource.Resource, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize crashes: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // the order that the kustomize command uses
	if v.build.mayLeaveFolders() {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	// An absolute path cannot be taken for a repository's URL.
	objects, err := krusty.MakeKustomizer(options).Run(v, start.folder)
	if err != nil {
		return nil, err
	}
	return objects.Resources(), nil
}

// managedBy is the label value that the kustomize program of the linked version writes.
// Its library would write the version of Slipway's own build.
const managedBy = "kustomize-v5.8.1"

func (v *view) print() (output, error) {
	objects, calls, err := v.objects(false)
	if err == nil {
		err = v.build.restoreOrigins(objects)
	}
	printed := output{calls: calls}
	if err != nil {
		return printed, err
	}
	for _, object := range objects {
		if slices.Contains(v.build.root.BuildMetadata, types.ManagedByLabelOption) {
			if err := object.PipeE(kyaml.SetLabel(konfig.ManagedbyLabelKey, managedBy)); err != nil {
				return printed, err
			}
		}
		text, origin, err := v.stubs.print(object)
		if err != nil {
			return printed, err
		}
		printed.add(text, origin)
	}
	return printed, nil
}
