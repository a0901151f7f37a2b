package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Kustomize prints objects only after the steps that end a build: hashes, references, vars, dropping local
// configuration and sorting. This file gets objects from the middle of a build, by leaving those steps nothing to do.

const (
	// annotationsKey is a top-level field with a copy of the annotations, since kustomize removes its internal ones.
	annotationsKey = markerPrefix + "annotations"

	copyAnnotations = `
apiVersion: builtin
kind: PatchJson6902Transformer
metadata: {name: ` + annotationsKey + `}
target: {name: ".*"}
jsonOp: '[{"op": "copy", "from": "/metadata/annotations", "path": "/` + annotationsKey + `"}]'`

	// neutralizeAnnotations overwrites the annotations by which the last steps choose their objects.
	neutralizeAnnotations = `
apiVersion: builtin
kind: AnnotationsTransformer
metadata: {name: ` + annotationsKey + `}
fieldSpecs: [{path: metadata/annotations, create: true}]
annotations:
  config.kubernetes.io/local-config: "false"
  internal.config.kubernetes.io/needsHashSuffix: none
  internal.config.kubernetes.io/previousKinds: none
  internal.config.kubernetes.io/previousNames: none
  internal.config.kubernetes.io/previousNamespaces: none`
)

// capture returns the objects as a phase leaves them. It takes two runs, since a JSON patch rounds large numbers.
func (b *phasedBuild) capture(current phase) ([]*resource.Resource, error) {
	objects, err := b.runWith(current, neutralizeAnnotations)
	if err != nil {
		return nil, err
	}
	copies, err := b.runWith(current, copyAnnotations, neutralizeAnnotations)
	if err != nil {
		return nil, err
	}
	for i, object := range objects {
		original := yamlnode.Strings(yamlnode.Get(copies[i].YNode(), annotationsKey))
		annotations := object.GetAnnotations()
		delete(annotations, konfig.IgnoredByKustomizeAnnotation)
		for key, value := range original {
			if key == konfig.IgnoredByKustomizeAnnotation || slices.Contains(resource.BuildAnnotations, key) {
				annotations[key] = value
			}
		}
		if err := object.SetAnnotations(annotations); err != nil {
			return nil, err
		}
	}
	return objects, b.restoreCarriedOrigins(current.layer, objects)
}

// runWith runs a phase as a build of its own, with some more transformers at its end.
func (b *phasedBuild) runWith(current phase, transformers ...string) ([]*resource.Resource, error) {
	current.todo.Transformers = slices.Concat(current.todo.Transformers, transformers)
	current.todo.SortOptions = &types.SortOptions{Order: types.FIFOSortOrder}
	current.todo.BuildMetadata = nil
	if b.withOrigins {
		current.todo.BuildMetadata = []string{types.OriginAnnotations}
	}
	shown, err := b.filesFor(current)
	if err != nil {
		return nil, err
	}
	v := newView(b.build, shown)
	v.withoutVars = true
	return v.run(current.layer)
}

// carriedOrigin is an annotation that keeps an object's origin, which kustomize would set to the virtual file.
const carriedOrigin = markerPrefix + "carried-origin"

// withCarriedOrigins returns the text of the virtual file that carries objects into the next phase.
func (b *phasedBuild) withCarriedOrigins(objects []*resource.Resource) ([]byte, error) {
	var nodes []*kyaml.RNode
	for _, object := range objects {
		node := object.Copy()
		if b.withOrigins {
			origin := object.GetAnnotations()[host.OriginAnnotation]
			if err := node.PipeE(kyaml.SetAnnotation(carriedOrigin, origin)); err != nil {
				return nil, err
			}
		}
		nodes = append(nodes, node)
	}
	text, err := kio.StringAll(nodes)
	return []byte(text), err
}

// restoreCarriedOrigins sets the origins of the objects of a run from start to what a run from the root would give.
func (b *phasedBuild) restoreCarriedOrigins(start *layer, objects []*resource.Resource) (err error) {
	if !b.withOrigins {
		return nil
	}
	startPath, _ := filepath.Rel(b.root.folder, start.folder) // both are absolute
	for _, object := range objects {
		annotations := object.GetAnnotations()
		carried, isCarried := annotations[carriedOrigin]
		if isCarried {
			delete(annotations, carriedOrigin)
			annotations[host.OriginAnnotation] = carried
			if carried == "" {
				delete(annotations, host.OriginAnnotation)
			}
			err = cmp.Or(err, object.SetAnnotations(annotations))
		} else if origin, _ := object.GetOrigin(); origin != nil { // an unreadable origin stays as it is
			path := pathIn(origin)
			*path = filepath.ToSlash(filepath.Join(startPath, *path))
			err = cmp.Or(err, object.SetOrigin(origin))
		}
	}
	return err
}
