package argocd

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// withoutUnappliedHooks marks the objects that Argo CD ignores or skips because of their hook annotations.
// It adds a test to the build only if there is such an object, since a test makes every object of the unit be parsed.
func withoutUnappliedHooks(built unit.Built) unit.Built {
	isIgnored := func(o *manifest.Object) bool { return hook.SyncOf(o).IsIgnored }
	isSkipped := func(o *manifest.Object) bool { return hook.SyncOf(o).IsSkipped }
	var marks unit.Built
	hooks := possibleHooks(built)
	if slices.ContainsFunc(hooks, isIgnored) {
		marks.Dropped = append(marks.Dropped, isIgnored)
	}
	if slices.ContainsFunc(hooks, isSkipped) {
		marks.Skipped = append(marks.Skipped, isSkipped)
	}
	return unit.Merge(built, marks)
}

// possibleHooks parses only the documents that mention a hook annotation.
func possibleHooks(built unit.Built) (objects []*manifest.Object) {
	if !built.Mentions(hook.Annotation) && !built.Mentions(hook.ArgoAnnotation) {
		return nil
	}
	batch := manifest.NewBatch(built.Sources...)
	for i, document := range batch.Documents {
		text := document.Body()
		if bytes.Contains(text, []byte(hook.Annotation)) || bytes.Contains(text, []byte(hook.ArgoAnnotation)) {
			objects = append(objects, batch.Parse(i).Objects...)
		}
	}
	return objects
}
