package kustomize

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// runs are those of kustomize itself. They know nothing of where a request was written,
// so a result also serves a request whose text has only moved.
var runs = snapshot.Func[[sha256.Size]byte, output]{Name: "kustomize"}

// output is what "kustomize build" prints.
type output struct {
	text []byte
	// indices has the number of each document, by its offset.
	indices map[int]int
	// origins has the real path of each document's file, or "" where that is not known.
	origins []string
	// calls are those of functions. A build that fails has them too.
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

// print gives the objects of a kustomization that nothing is known to stop.
func (b *build) print() (output, error) {
	return b.memoize(false, func(v *view) (output, error) {
		v.standIns = newStandIns(b)
		if printed, err := v.print(); err == nil || v.standIns == nil {
			return printed, err
		}
		v.standIns = nil // one may be the cause, or be quoted
		return v.print()
	})
}

// memoize runs kustomize, unless it has been run on the same files with the same substitutes.
func (b *build) memoize(withOrigins bool, run func(*view) (output, error)) (output, error) {
	shown := b.substitutes(withOrigins)
	work := func(from files.Files) (output, error) {
		for _, f := range flatMap(b.layers, (*layer).files) {
			_, _ = from.Read(f.path) // the stand-ins, the limits and the origins also depend on what kustomize does not read
		}
		defer b.holdGlobals()()
		return run(newView(b, files.With(from, shown)))
	}
	if slices.ContainsFunc(b.functions(), (*function).consultsFiles) {
		return work(b.input.Files) // the memo would not know when those change
	}
	key := fmt.Appendf(nil, "%q %t %t %t\n", b.root.folder, withOrigins, b.mayLeaveFolders(), b.isOfConfigs)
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

// managedBy is what the kustomize program of the linked release writes. Its library would write the version of Slipway's own build.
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
		text, origin, err := v.standIns.print(object)
		if err != nil {
			return printed, err
		}
		printed.add(text, origin)
	}
	return printed, nil
}

// globals guards what kustomize keeps for the whole process: its schema, which is
// not safe to read while it loads, and the limit on what a JSON patch may copy.
var globals struct {
	sync.RWMutex
	hasBuiltInSchema bool
}

// holdGlobals sets them up for one build. Most builds change nothing, and so run side by side.
func (b *build) holdGlobals() (release func()) {
	ownSchema := slices.ContainsFunc(b.layers, func(l *layer) bool { return len(l.OpenAPI) > 0 })
	copiers := b.maxCopiers()
	if !ownSchema && copiers == 0 {
		mayMerge := slices.ContainsFunc(b.layers, (*layer).mayMerge)
		for globals.RLock(); mayMerge && !globals.hasBuiltInSchema; globals.RLock() {
			globals.RUnlock()
			loadBuiltInSchema()
		}
		return globals.RUnlock
	}
	globals.Lock()
	usualLimit := jsonpatch.AccumulatedCopySizeLimit
	jsonpatch.AccumulatedCopySizeLimit = max(1, maxCopied/max(1, copiers))
	if ownSchema {
		openapi.ResetOpenAPI() // it takes the place of the built-in one, and must not outlast the build
		globals.hasBuiltInSchema = false
	}
	return func() {
		defer globals.Unlock()
		jsonpatch.AccumulatedCopySizeLimit = usualLimit
		if ownSchema {
			openapi.ResetOpenAPI()
		}
	}
}

func loadBuiltInSchema() {
	globals.Lock()
	defer globals.Unlock()
	openapi.Schema()
	globals.hasBuiltInSchema = true
}

// mayMerge reports whether a strategic merge patch may run.
// Nothing else needs the schema, which takes longer to load than most builds take.
func (l *layer) mayMerge() bool {
	return slices.ContainsFunc(l.embedded, func(patch embedded) bool {
		return slices.ContainsFunc(patch.trees(), func(tree *yamltext.Tree) bool { return !yamlnode.IsList(tree.Root) })
	})
}
