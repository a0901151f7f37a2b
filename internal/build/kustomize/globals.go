package kustomize

import (
	"slices"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// globals guards what kustomize keeps for the whole process: its schema, which is
// not safe to read while it loads, and the limit on what a JSON patch may copy.
var globals struct {
	sync.RWMutex
	hasBuiltInSchema bool
}

// holdGlobals sets them up for one build. Most builds change nothing, and so run side by side.
func holdGlobals(root *layer) (release func()) {
	layers := root.all()
	ownSchema := slices.ContainsFunc(layers, func(l *layer) bool { return len(l.OpenAPI) > 0 })
	copiers := root.maxCopiers(map[*layer]int64{})
	if !ownSchema && copiers == 0 {
		mayMerge := slices.ContainsFunc(layers, (*layer).mayMerge)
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
	return slices.ContainsFunc(l.embeddedTexts(), func(patch embedded) bool {
		return slices.ContainsFunc(patch.trees(), func(tree *yamltext.Tree) bool { return !yamlnode.IsList(tree.Root) })
	})
}
