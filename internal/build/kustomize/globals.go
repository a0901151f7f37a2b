package kustomize

import (
	"slices"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// globals guards the state that kustomize keeps for the whole process: its schema, which is
// not safe to read while it loads, and the limit on what a JSON patch may copy.
var globals struct {
	sync.RWMutex
	hasBuiltInSchema bool
}

// holdGlobals sets kustomize's global state up for one build, and locks it until release is called.
// Most builds change nothing, and so run side by side.
func (b *build) holdGlobals() (release func()) {
	ownSchema := slices.ContainsFunc(b.layers, func(l *layer) bool { return len(l.OpenAPI) > 0 })
	copyingPatches := b.maxCopyingPatches()
	if !ownSchema && copyingPatches == 0 {
		mayMerge := slices.ContainsFunc(b.layers, (*layer).mayMerge)
		globals.RLock()
		for mayMerge && !globals.hasBuiltInSchema {
			globals.RUnlock()
			loadBuiltInSchema()
			globals.RLock()
		}
		return globals.RUnlock
	}
	globals.Lock()
	usualLimit := jsonpatch.AccumulatedCopySizeLimit
	jsonpatch.AccumulatedCopySizeLimit = max(1, maxCopiedBytes/max(1, copyingPatches))
	if ownSchema {
		openapi.ResetOpenAPI() // the build's schema replaces the built-in one, and must not outlast the build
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
	return slices.ContainsFunc(l.patchTexts, func(patch patchText) bool {
		return slices.ContainsFunc(patch.trees(), func(tree *yamltext.Tree) bool { return !yamlnode.IsList(tree.Root) })
	})
}
