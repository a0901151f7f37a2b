package kustomize

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// attributes is a bit set of the attributes by which settings select an object.
type attributes uint8

const (
	kindAttr attributes = 1 << iota
	nameAttr
	namespaceAttr
	labelsAttr
	annotationsAttr
	imagesAttr
	allAttrs = imagesAttr<<1 - 1
)

var attributePaths = map[string]attributes{
	"apiVersion/":           kindAttr,
	"kind/":                 kindAttr,
	"metadata/name/":        nameAttr,
	"metadata/namespace/":   namespaceAttr,
	"metadata/labels/":      labelsAttr,
	"metadata/annotations/": annotationsAttr,
}

// attributesAt returns the attributes that change with the field at a path such as metadata/labels.
func attributesAt(path string) (changed attributes) {
	path = strings.TrimLeft(path+"/", "/")
	for own, affected := range attributePaths {
		if strings.HasPrefix(path, own) || strings.HasPrefix(own, path) {
			changed |= affected
		}
	}
	return changed
}

// tracedObject is an object at some step of a build.
type tracedObject struct {
	// source is the object as its file has it. It is nil for a generated object.
	source *yaml.Node
	// original and current are the two identities that a target is compared with.
	original, current resid.ResId
	// kustomizations are the ones that have added labels or annotations to the object.
	kustomizations []*types.Kustomization
	// images lacks the source's own images until allImages has read them.
	images        []string
	hasReadImages bool
	renamed       []renaming
	// unknown has the attributes that the trace could not follow. They match anything.
	unknown attributes
	// isRendered means that a chart made the object.
	isRendered bool
}

// renaming records that an entry of images has changed the name of an image.
type renaming struct {
	from, to string
	by       *layer
}

func newTraced(o *manifest.Object, isRendered, keepsVariables bool) *tracedObject {
	kind := resid.Gvk{Group: o.Group, Version: o.Version, Kind: o.Kind}
	id := resid.ResId{Gvk: kind, Name: o.Name(), Namespace: o.Namespace()}
	t := &tracedObject{source: o.Node, original: id, current: id, isRendered: isRendered}
	if !keepsVariables && hasVariable(id.Name+id.Namespace) {
		t.unknown = nameAttr | namespaceAttr
	}
	return t
}

func generated(kind string, args types.GeneratorArgs) *tracedObject {
	id := resid.ResId{Gvk: resid.Gvk{Version: "v1", Kind: kind}, Name: args.Name, Namespace: args.Namespace}
	return &tracedObject{original: id, current: id, unknown: labelsAttr | annotationsAttr}
}

func hasVariable(text string) bool { return placeholder.In(text, placeholder.Variable) }

// kindsWithFixedNames are the kinds that get no prefix or suffix.
var kindsWithFixedNames = []string{"Namespace", "APIService", manifest.CRDKind.Kind}

// setMetadata applies a kustomization's namespace, prefix, suffix, labels and annotations.
func (o *tracedObject) setMetadata(k *types.Kustomization) {
	o.current.Namespace = cmp.Or(k.Namespace, o.current.Namespace)
	if o.current.Kind == "Namespace" {
		o.current.Name = cmp.Or(k.Namespace, o.current.Name)
	}
	if !slices.Contains(kindsWithFixedNames, o.current.Kind) {
		o.current.Name = k.NamePrefix + o.current.Name + k.NameSuffix
	}
	if len(k.CommonLabels)+len(k.Labels)+len(k.CommonAnnotations) > 0 {
		o.kustomizations = append(slices.Clip(o.kustomizations), k)
	}
}

// isSelectedBy reports whether a target may match the object. It mirrors Select of kustomize's resmap.
func (o *tracedObject) isSelectedBy(target *types.Selector) bool {
	id := o.current
	hasKind := func() bool {
		return matches(target.Kind, id.Kind, true) && matches(target.Group, id.Group, true) &&
			matches(target.Version, id.Version, true)
	}
	hasName := func() bool { return matches(target.Name, id.Name, true) || matches(target.Name, o.original.Name, true) }
	return (o.unknown&kindAttr != 0 || hasKind()) &&
		(o.unknown&nameAttr != 0 || hasName()) &&
		(o.unknown&namespaceAttr != 0 || o.isIn(target.Namespace)) &&
		(o.unknown&labelsAttr != 0 || selectorMatches(target.LabelSelector, o.labels)) &&
		(o.unknown&annotationsAttr != 0 || selectorMatches(target.AnnotationSelector, o.annotations))
}

func (o *tracedObject) isIn(pattern string) bool {
	if pattern == "" {
		return true
	}
	if o.isClusterScoped() {
		return matches(pattern, resid.TotallyNotANamespace, true)
	}
	return matches(pattern, o.current.EffectiveNamespace(), true) ||
		matches(pattern, o.original.EffectiveNamespace(), true)
}

func (o *tracedObject) isClusterScoped() bool {
	globals.RLock()
	defer globals.RUnlock()
	return resid.NewGvk(o.current.Group, o.current.Version, o.current.Kind).IsClusterScoped()
}

func selectorMatches(selector string, pairs func() labels.Set) bool {
	if selector == "" || strings.Contains(selector, "config.kubernetes.io/origin") { // which kustomize itself adds
		return true
	}
	parsed, err := labels.Parse(selector)
	return err != nil || parsed.Matches(pairs())
}

func (o *tracedObject) labels() labels.Set {
	all := labels.Merge(yamlnode.Strings(yamlnode.Get(o.source, "metadata", "labels")), nil)
	for _, k := range o.kustomizations {
		for _, entry := range k.Labels {
			maps.Copy(all, entry.Pairs)
		}
		maps.Copy(all, k.CommonLabels)
	}
	return all
}

func (o *tracedObject) annotations() labels.Set {
	all := labels.Merge(yamlnode.Strings(yamlnode.Get(o.source, "metadata", "annotations")), nil)
	for _, k := range o.kustomizations {
		maps.Copy(all, k.CommonAnnotations)
	}
	return all
}

// allImages lists the images that kustomize can change: in containers, in volumes, and under the given keys.
func (o *tracedObject) allImages(keys []string) []string {
	if o.hasReadImages || o.current.Kind == manifest.CRDKind.Kind {
		return o.images
	}
	o.hasReadImages = true
	yamlnode.Walk(o.source, func(key string, n *yaml.Node) bool {
		var text string
		switch {
		case key == "containers" || key == "initContainers":
			text = yamlnode.TextAt(n, "image")
		case key == "volumes":
			text = yamlnode.TextAt(n, "image", "reference")
		case slices.Contains(keys, key):
			text = yamlnode.Text(n)
		}
		if text != "" {
			o.images = append(slices.Clip(o.images), text)
		}
		return true
	})
	return o.images
}
