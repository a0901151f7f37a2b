package render

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// patcher applies one patch during one run, and records whether it has matched any object.
type patcher struct {
	patch
	target  *target
	matched atomic.Bool
}

func newPatchers(patches []patch, config *Config, catalog *openapi.Catalog) (patchers []*patcher, err error) {
	for _, p := range patches {
		target, err := newTarget(p.selector, config, catalog)
		if err != nil {
			return nil, fmt.Errorf("patches[%d]: %w", p.index, err)
		}
		target.anyScope = p.selfTargeted
		target.excludesMoved = p.merge == nil || p.deletes() || yamlnode.Get(p.merge, "metadata", "name") != nil
		patchers = append(patchers, &patcher{patch: p, target: target})
	}
	return patchers, nil
}

// patch applies the patches to an editable tree, and returns a finding for each failure.
func (r *run) patch(tree *manifest.Parsed) (findings []finding.Finding) {
	tree.Remove(func(object *manifest.Object) (deleted bool) {
		var copied copyCount
		for i := r.nextPatcher(object, 0); i < len(r.patchers); i = r.nextPatcher(object, i+1) {
			p := r.patchers[i]
			if object.IsLocal() || !p.target.selects(object) {
				if !object.IsLocal() && !p.matched.Load() && p.target.mayHaveSelected(object) {
					p.matched.Store(true)
				}
				continue
			}
			p.matched.Store(true)
			if p.deletes() {
				return true
			}
			if err := p.apply(object, r.schemaOf(object), &copied); err != nil {
				at := object.Node
				var located *patchError
				if errors.As(err, &located) {
					at = located.at
				}
				findings = append(findings, object.Finding(finding.RenderFailed, at, "patches[%d]: %v", p.index, err))
			}
			object.RefreshKind()
		}
		return false
	})
	return findings
}

// schemaOf returns the schema by which an object's lists are merged. For a built-in kind at an API version
// that is not served, it uses a served version's schema, so that the lists are merged and not replaced.
func (r *run) schemaOf(object *manifest.Object) openapi.Schema {
	kind := r.catalog.Lookup(object.GroupVersionKind)
	if kind.Project() != "" {
		return openapi.Schema{} // a patch must not merge differently because the catalog gained a project
	}
	if versions := r.catalog.Versions(object.GroupKind()); kind == nil && len(versions) > 0 && versions[0].BuiltIn() {
		kind = versions[0]
	}
	return kind.Schema()
}

func (p *patch) apply(object *manifest.Object, schema openapi.Schema, copied *copyCount) (err error) {
	kept := keptFields(object, p.merge != nil)
	if isInKustomize(object) {
		defer recordRename(object, host.IDOf(object.Node))
	}
	if p.merge == nil {
		err = applyOperations(object.Node, p.operations, copied)
	} else {
		err = mergeObject(object.Node, p.merge, schema)
	}
	fillIn(object.Node, kept)
	return err
}

// keptFields returns a mapping with the fields of an object that a patch must not remove.
func keptFields(object *manifest.Object, withIdentity bool) *yaml.Node {
	var paths [][]string
	if withIdentity {
		paths = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}
	}
	for key := range yamlnode.Entries(object.Get("metadata", "annotations")) {
		if host.IsTrackingAnnotation(key) {
			paths = append(paths, []string{"metadata", "annotations", key})
		}
	}
	kept := yamlnode.NewMapping()
	for _, path := range paths {
		value := object.Get(path...)
		if yamlnode.Text(value) == "" {
			continue
		}
		value = yamlnode.Copy(value)
		for _, key := range slices.Backward(path) {
			parent := yamlnode.NewMapping()
			yamlnode.Set(parent, key, value)
			value = parent
		}
		fillIn(kept, value)
	}
	return kept
}

// fillIn recursively copies into mapping the entries of from that it lacks.
func fillIn(mapping, from *yaml.Node) {
	for key, value := range yamlnode.Entries(from) {
		if present := yamlnode.Get(mapping, key); yamlnode.IsNull(present) {
			yamlnode.Set(mapping, key, value)
		} else if yamlnode.IsMapping(present) {
			fillIn(present, value)
		}
	}
}

// patchError is a failure at a node of the patched object.
type patchError struct {
	at      *yaml.Node
	message string
}

func (e *patchError) Error() string { return e.message }

func failAt(at *yaml.Node, format string, args ...any) error {
	return &patchError{at, fmt.Sprintf(format, args...)}
}
