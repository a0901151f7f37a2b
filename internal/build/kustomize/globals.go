package kustomize

import (
	"slices"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// globals guards what kustomize keeps for the whole process: its schema, which is
// not safe to read while it loads, and the limit on what a JSON patch may copy.
var (
	globals    sync.RWMutex
	loadSchema = sync.OnceFunc(func() {
		globals.Lock()
		defer globals.Unlock()
		openapi.Schema()
	})
)

// holdGlobals sets them up for one build. Most builds change nothing, and so run side by side.
func holdGlobals(root *layer) (release func()) {
	layers := root.all()
	if slices.ContainsFunc(layers, (*layer).mayMerge) {
		loadSchema()
	}
	ownSchema := slices.ContainsFunc(layers, func(l *layer) bool { return len(l.OpenAPI) > 0 })
	copiers := root.mostCopiers(map[*layer]int64{})
	if !ownSchema && copiers == 0 {
		globals.RLock()
		return globals.RUnlock
	}
	globals.Lock()
	usualLimit := jsonpatch.AccumulatedCopySizeLimit
	jsonpatch.AccumulatedCopySizeLimit = max(1, mostCopied/max(1, copiers))
	if ownSchema {
		openapi.ResetOpenAPI() // it takes the place of the built-in one, and must not outlast the build
	}
	return func() {
		defer globals.Unlock()
		jsonpatch.AccumulatedCopySizeLimit = usualLimit
		if ownSchema {
			openapi.ResetOpenAPI()
			openapi.Schema()
		}
	}
}

// mayMerge reports whether a strategic merge patch may run. Nothing else needs the schema, which takes longer to load than most builds take.
func (l *layer) mayMerge() bool {
	return len(l.Patches)+len(l.PatchesStrategicMerge)+len(l.Transformers)+len(l.Validators) > 0
}
