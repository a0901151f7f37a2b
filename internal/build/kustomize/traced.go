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

// facet is a set of the things that settings select an object by.
type facet uint8

const (
	kindFacet facet = 1 << iota
	nameFacet
	namespaceFacet
	labelsFacet
	annotationsFacet
	imagesFacet
	anyFacet = imagesFacet<<1 - 1
)

var facetPaths = map[string]facet{
	"apiVersion/":           kindFacet,
	"kind/":                 kindFacet,
	"metadata/name/":        nameFacet,
	"metadata/namespace/":   namespaceFacet,
	"metadata/labels/":      labelsFacet,
	"metadata/annotations/": annotationsFacet,
}

// facetAt gives the facets that change with the field at a path of keys and slashes.
func facetAt(path string) (changed facet) {
	path = strings.TrimLeft(path+"/", "/")
	for own, facet := range facetPaths {
		if strings.HasPrefix(path, own) || strings.HasPrefix(own, path) {
			changed |= facet
		}
	}
	return changed
}

// traced is an object at some step of a build.
type traced struct {
	// source is the object as its file has it. It is nil for a generated one.
	source *yaml.Node
	// original and current are the two identities that a target is compared with.
	original, current resid.ResId
	// kustomizations are those that have added labels or annotations.
	kustomizations []*types.Kustomization
	// images lacks those of the source until allImages has read them.
	images        []string
	hasReadImages bool
	renamed       []renaming
	unknown       facet
	// isRendered says that a chart made the object.
	isRendered bool
}

// renaming is what an entry of images has made of the name of one image.
type renaming struct {
	from, to string
	by       *layer
}

func newTraced(o *manifest.Object, isRendered, keepsVariables bool) *traced {
	kind := resid.Gvk{Group: o.Group, Version: o.Version, Kind: o.Kind}
	id := resid.ResId{Gvk: kind, Name: o.Name(), Namespace: o.Namespace()}
	t := &traced{source: o.Node, original: id, current: id, isRendered: isRendered}
	if !keepsVariables && hasVariable(id.Name+id.Namespace) {
		t.unknown = nameFacet | namespaceFacet
	}
	return t
}

func generated(kind string, args types.GeneratorArgs) *traced {
	id := resid.ResId{Gvk: resid.Gvk{Version: "v1", Kind: kind}, Name: args.Name, Namespace: args.Namespace}
	return &traced{original: id, current: id, unknown: labelsFacet | annotationsFacet}
}

func hasVariable(text string) bool { return placeholder.In(text, placeholder.Variable) }

// keepTheirNames are the kinds that get no prefix or suffix.
var keepTheirNames = []string{"Namespace", "APIService", manifest.CRDKind.Kind}

func (o *traced) setMetadata(k *types.Kustomization) {
	o.current.Namespace = cmp.Or(k.Namespace, o.current.Namespace)
	if o.current.Kind == "Namespace" {
		o.current.Name = cmp.Or(k.Namespace, o.current.Name)
	}
	if !slices.Contains(keepTheirNames, o.current.Kind) {
		o.current.Name = k.NamePrefix + o.current.Name + k.NameSuffix
	}
	if len(k.CommonLabels)+len(k.Labels)+len(k.CommonAnnotations) > 0 {
		o.kustomizations = append(slices.Clip(o.kustomizations), k)
	}
}

// isSelectedBy follows Select of kustomize's resmap.
func (o *traced) isSelectedBy(target *types.Selector) bool {
	id := o.current
	hasKind := func() bool {
		return matches(target.Kind, id.Kind, true) && matches(target.Group, id.Group, true) &&
			matches(target.Version, id.Version, true)
	}
	hasName := func() bool { return matches(target.Name, id.Name, true) || matches(target.Name, o.original.Name, true) }
	return (o.unknown&kindFacet != 0 || hasKind()) &&
		(o.unknown&nameFacet != 0 || hasName()) &&
		(o.unknown&namespaceFacet != 0 || o.isIn(target.Namespace)) &&
		(o.unknown&labelsFacet != 0 || selectorTakes(target.LabelSelector, o.labels)) &&
		(o.unknown&annotationsFacet != 0 || selectorTakes(target.AnnotationSelector, o.annotations))
}

func (o *traced) isIn(pattern string) bool {
	if pattern == "" {
		return true
	}
	if o.isClusterScoped() {
		return matches(pattern, resid.TotallyNotANamespace, true)
	}
	return matches(pattern, o.current.EffectiveNamespace(), true) ||
		matches(pattern, o.original.EffectiveNamespace(), true)
}

func (o *traced) isClusterScoped() bool {
	globals.RLock()
	defer globals.RUnlock()
	return resid.NewGvk(o.current.Group, o.current.Version, o.current.Kind).IsClusterScoped()
}

func selectorTakes(selector string, pairs func() labels.Set) bool {
	if selector == "" || strings.Contains(selector, "config.kubernetes.io/origin") { // which kustomize itself adds
		return true
	}
	parsed, err := labels.Parse(selector)
	return err != nil || parsed.Matches(pairs())
}

func (o *traced) labels() labels.Set {
	all := labels.Merge(yamlnode.Strings(yamlnode.Get(o.source, "metadata", "labels")), nil)
	for _, k := range o.kustomizations {
		for _, entry := range k.Labels {
			maps.Copy(all, entry.Pairs)
		}
		maps.Copy(all, k.CommonLabels)
	}
	return all
}

func (o *traced) annotations() labels.Set {
	all := labels.Merge(yamlnode.Strings(yamlnode.Get(o.source, "metadata", "annotations")), nil)
	for _, k := range o.kustomizations {
		maps.Copy(all, k.CommonAnnotations)
	}
	return all
}

// allImages are those that kustomize changes: of containers, of volumes, and under some further keys.
func (o *traced) allImages(keys []string) []string {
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
