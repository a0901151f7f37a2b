package kustomize

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Kustomize does not say what a setting has matched, and a second run would double the cost of a build.
// So a trace follows only what settings select by. Whatever it cannot follow becomes unknown, and matches anything.

// trace goes through the steps of one build, in kustomize's order.
type trace struct {
	*build
	// imageKeys are the last keys of the fields that configurations add to those of images.
	imageKeys []string
	// misses has the entries that match nothing, and hits those that may match.
	misses map[entryID]miss
	hits   map[entryID]bool
}

// entryID is a place in one of the lists of a decoded kustomization.
type entryID struct {
	layer *layer
	list  string
	index int
}

const transformersList = "transformers"

// miss is a patch's target or else an image's name, with the objects that it was tried on.
type miss struct {
	target  *types.Selector
	image   string
	objects []traced
}

func newTrace(b *build) *trace {
	t := &trace{build: b, misses: map[entryID]miss{}, hits: map[entryID]bool{}}
	for _, l := range b.layers {
		for _, config := range flatMap(l.Configurations, l.settingRoots) {
			t.addImageKeys(config.Get("images"))
		}
		for _, config := range l.builtInTransformers {
			if config.Kind == imageTransformer {
				t.addImageKeys(getFolded(config.Node, "fieldSpecs"))
			}
		}
	}
	t.through(b.root, nil)
	return t
}

func (t *trace) addImageKeys(fieldSpecs *yaml.Node) {
	for _, field := range yamlnode.Items(fieldSpecs) {
		t.imageKeys = append(t.imageKeys, strings.TrimSuffix(path.Base(yamlnode.TextAt(field, "path")), "[]"))
	}
}

// through gives the objects after a kustomization. A component starts with those of its parent.
func (t *trace) through(l *layer, objects []*traced) []*traced {
	objects = append(objects, t.loaded(l)...)
	for _, entry := range l.Components {
		if component := l.folders[entry]; component != nil {
			objects = t.through(component, objects)
		}
	}
	texts := l.embedded[len(l.embedded)-len(l.PatchesStrategicMerge)-len(l.Patches)-len(l.PatchesJson6902):]
	for _, text := range texts[:len(l.PatchesStrategicMerge)] {
		objects = t.patch(entryID{}, types.Patch{}, text, objects)
	}
	texts = texts[len(l.PatchesStrategicMerge):]
	for i, patch := range l.Patches {
		objects = t.patch(entryID{l, "patches", i}, patch, texts[i], objects)
	}
	for _, o := range objects {
		o.setMetadata(&l.Kustomization)
	}
	for i, patch := range l.PatchesJson6902 {
		objects = t.patch(entryID{l, "patchesJson6902", i}, patch, texts[len(l.Patches)+i], objects)
	}
	for i, entry := range l.Images {
		t.setImage(entryID{l, "images", i}, entry, objects)
	}
	l.traceReplacements(objects)
	if len(l.functions) > 0 {
		objects = append(objects, &traced{unknown: anyFacet})
	}
	for i, config := range l.builtInTransformers {
		objects = t.transform(entryID{l, transformersList, i}, config, objects)
	}
	return objects
}

// loaded has the objects of a kustomization's resources, bases, charts and generators.
func (t *trace) loaded(l *layer) (objects []*traced) {
	for _, entry := range l.Resources {
		if base := l.folders[entry]; base != nil {
			objects = append(objects, t.through(base, nil)...)
		}
	}
	add := func(f *file, isRendered bool) {
		for _, o := range f.objects() {
			objects = append(objects, newTraced(o, isRendered, t.keepsVariables()))
		}
	}
	for _, f := range l.resources {
		add(f, t.handed != nil)
		if strings.HasPrefix(filepath.Base(f.path), "gotk-") && f.objects() == nil { // flux bootstrap will fill it
			objects = append(objects, &traced{unknown: anyFacet})
		}
	}
	for _, r := range t.releases {
		if r.layer == l {
			add(r.file, true)
		}
	}
	for _, args := range l.ConfigMapGenerator {
		objects = append(objects, generated("ConfigMap", args.GeneratorArgs))
	}
	for _, args := range l.SecretGenerator {
		objects = append(objects, generated("Secret", args.GeneratorArgs))
	}
	if len(l.Generators) > 0 {
		objects = append(objects, &traced{unknown: anyFacet})
	}
	return objects
}

// keepsVariables reports whether kustomize is known to see a ${VAR} as it is written. Flux fills those in afterwards.
func (b *build) keepsVariables() bool { return b.request != nil && b.request.IsLoose }

func (t *trace) record(id entryID, isHit bool, missed miss, objects []*traced) {
	if isHit {
		t.hits[id] = true
		return
	}
	for _, o := range objects {
		missed.objects = append(missed.objects, *o)
	}
	t.misses[id] = missed
}

// patch applies one, and gives the objects that it leaves. Kustomize itself fails on a miss of one without a target.
func (t *trace) patch(id entryID, patch types.Patch, text embedded, objects []*traced) []*traced {
	var always facet
	if patch.Options != nil && (patch.Options.AllowNameChange || patch.Options.AllowKindChange) {
		always = nameFacet | kindFacet
	}
	if patch.Target != nil {
		isHit := slices.ContainsFunc(objects, func(o *traced) bool { return o.isSelectedBy(patch.Target) })
		t.record(id, isHit, miss{target: patch.Target}, objects)
	}
	for _, root := range text.roots() {
		target := patch.Target
		if target == nil {
			target = &types.Selector{ResId: text.selector(root)}
			target.Namespace = root.Namespace()
		}
		changed, images := t.effectsOf(root)
		deletes := yamlnode.TextAt(root.Node, "$patch") == "delete" && (patch.Target != nil || target.Namespace != "")
		objects = slices.DeleteFunc(objects, func(o *traced) bool {
			if !o.isSelectedBy(target) {
				return false
			}
			isDeleted := deletes && o.unknown == 0
			o.unknown |= always | changed
			o.images = append(slices.Clip(o.images), images...)
			return isDeleted
		})
	}
	return objects
}

// effectsOf gives the facets that a patch makes unknown, and the images that it may bring in.
func (t *trace) effectsOf(patch *manifest.Object) (changed facet, images []string) {
	collect := func(key string, n *yaml.Node) bool {
		if n.Kind == yaml.ScalarNode && (key == "image" || key == "reference" || slices.Contains(t.imageKeys, key)) {
			images = append(images, n.Value)
		}
		return true
	}
	yamlnode.Walk(patch.Node, collect)
	for _, key := range []string{"labels", "annotations"} {
		if patch.Get("metadata", key) != nil {
			changed |= facetAt("metadata/" + key)
		}
	}
	for _, operation := range yamlnode.Items(patch.Node) {
		pointer := yamlnode.TextAt(operation, "path")
		changed |= facetAt(pointer)
		if value := yamlnode.Get(operation, "value"); value != nil {
			collect(path.Base(pointer), value)
		} else if yamlnode.Get(operation, "from") != nil {
			changed |= imagesFacet
		}
	}
	return changed, images
}

func (t *trace) setImage(id entryID, entry types.Image, objects []*traced) {
	pattern, err := regexp.Compile("^" + entry.Name + `(:[\w.{}-]*)?(@.+)?$`)
	change := image.Reference{Name: entry.NewName, Tag: entry.NewTag, Digest: entry.Digest}
	isHit := false
	for _, o := range objects {
		isHit = isHit || o.unknown&imagesFacet != 0
		for i, text := range o.allImages(t.imageKeys) {
			if err != nil || !pattern.MatchString(text) {
				isHit = isHit || !t.keepsVariables() && hasVariable(text)
				continue
			}
			isHit = true
			changed := image.Split(text).With(change)
			o.images = slices.Clone(o.images) // a miss may have the old ones
			o.images[i] = changed.String() + entry.TagSuffix
			o.renamed = append(slices.Clip(o.renamed), renaming{from: text, to: changed.Name, by: id.layer})
		}
	}
	t.record(id, isHit, miss{image: entry.Name}, objects)
}
