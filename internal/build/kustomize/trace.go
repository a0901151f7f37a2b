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

// trace simulates the steps of one build in kustomize's order, to find the settings that match no object.
type trace struct {
	*build
	// imageKeys are the last keys of the extra image fields that configurations declare.
	imageKeys []string
	// misses has the entries that match nothing.
	misses map[entryID]miss
	// hits has the entries that may match. An entry that runs twice may be in both.
	hits map[entryID]bool
}

// entryID identifies an entry in one of the lists of a decoded kustomization.
type entryID struct {
	layer *layer
	list  string
	index int
}

const transformersList = "transformers"

// miss is a patch's target, or else an image's name, that matched none of the objects that it was tried on.
type miss struct {
	target  *types.Selector
	image   string
	objects []tracedObject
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
	t.visit(b.root, nil)
	return t
}

func (t *trace) addImageKeys(fieldSpecs *yaml.Node) {
	for _, field := range yamlnode.Items(fieldSpecs) {
		t.imageKeys = append(t.imageKeys, strings.TrimSuffix(path.Base(yamlnode.TextAt(field, "path")), "[]"))
	}
}

// visit returns the objects as a kustomization leaves them. A component starts with the objects of its parent.
func (t *trace) visit(l *layer, objects []*tracedObject) []*tracedObject {
	objects = append(objects, t.loaded(l)...)
	for _, entry := range l.Components {
		if component := l.basesByEntry[entry]; component != nil {
			objects = t.visit(component, objects)
		}
	}
	// The kustomization's own patches come last among the layer's texts, in the order of these three lists.
	patchCount := len(l.PatchesStrategicMerge) + len(l.Patches) + len(l.PatchesJson6902)
	texts := l.patchTexts[len(l.patchTexts)-patchCount:]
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
		objects = append(objects, &tracedObject{unknown: allAttrs})
	}
	for i, config := range l.builtInTransformers {
		objects = t.transform(entryID{l, transformersList, i}, config, objects)
	}
	return objects
}

// loaded returns the objects of a kustomization's resources, bases, charts and generators.
func (t *trace) loaded(l *layer) (objects []*tracedObject) {
	for _, entry := range l.Resources {
		if base := l.basesByEntry[entry]; base != nil {
			objects = append(objects, t.visit(base, nil)...)
		}
	}
	add := func(f *file, isRendered bool) {
		for _, o := range f.objects() {
			objects = append(objects, newTraced(o, isRendered, t.keepsVariables()))
		}
	}
	for _, f := range l.resources {
		add(f, t.givenObjects != nil)
		if strings.HasPrefix(filepath.Base(f.path), "gotk-") && f.objects() == nil { // flux bootstrap will fill it
			objects = append(objects, &tracedObject{unknown: allAttrs})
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
		objects = append(objects, &tracedObject{unknown: allAttrs})
	}
	return objects
}

// keepsVariables reports whether kustomize is known to see a ${VAR} as it is written. Flux fills it in afterwards.
func (b *build) keepsVariables() bool { return b.request != nil && b.request.IsLenient }

func (t *trace) record(id entryID, isHit bool, missed miss, objects []*tracedObject) {
	if isHit {
		t.hits[id] = true
		return
	}
	for _, o := range objects {
		missed.objects = append(missed.objects, *o)
	}
	t.misses[id] = missed
}

// patch applies a patch, and returns the objects that remain.
// A patch without a target is not recorded, since kustomize itself fails if that matches nothing.
func (t *trace) patch(id entryID, patch types.Patch, text patchText, objects []*tracedObject) []*tracedObject {
	var always attributes
	if patch.Options != nil && (patch.Options.AllowNameChange || patch.Options.AllowKindChange) {
		always = nameAttr | kindAttr
	}
	if patch.Target != nil {
		isHit := slices.ContainsFunc(objects, func(o *tracedObject) bool { return o.isSelectedBy(patch.Target) })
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
		objects = slices.DeleteFunc(objects, func(o *tracedObject) bool {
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

// effectsOf returns the attributes that a patch makes unknown, and the images that it may bring in.
func (t *trace) effectsOf(patch *manifest.Object) (changed attributes, images []string) {
	collect := func(key string, n *yaml.Node) bool {
		if n.Kind == yaml.ScalarNode && (key == "image" || key == "reference" || slices.Contains(t.imageKeys, key)) {
			images = append(images, n.Value)
		}
		return true
	}
	yamlnode.Walk(patch.Node, collect)
	for _, key := range []string{"labels", "annotations"} {
		if patch.Get("metadata", key) != nil {
			changed |= attributesAt("metadata/" + key)
		}
	}
	for _, operation := range yamlnode.Items(patch.Node) {
		pointer := yamlnode.TextAt(operation, "path")
		changed |= attributesAt(pointer)
		if value := yamlnode.Get(operation, "value"); value != nil {
			collect(path.Base(pointer), value)
		} else if yamlnode.Get(operation, "from") != nil {
			changed |= imagesAttr
		}
	}
	return changed, images
}

// setImage applies an entry of images, and records whether it matches.
func (t *trace) setImage(id entryID, entry types.Image, objects []*tracedObject) {
	pattern, err := regexp.Compile("^" + entry.Name + `(:[\w.{}-]*)?(@.+)?$`)
	change := image.Reference{Name: entry.NewName, Tag: entry.NewTag, Digest: entry.Digest}
	isHit := false
	for _, o := range objects {
		isHit = isHit || o.unknown&imagesAttr != 0
		for i, text := range o.allImages(t.imageKeys) {
			if err != nil || !pattern.MatchString(text) {
				isHit = isHit || !t.keepsVariables() && hasVariable(text)
				continue
			}
			isHit = true
			changed := image.Split(text).With(change)
			o.images = slices.Clone(o.images) // a recorded miss may share the old list
			o.images[i] = changed.String() + entry.TagSuffix
			o.renamed = append(slices.Clip(o.renamed), renaming{from: text, to: changed.Name, by: id.layer})
		}
	}
	t.record(id, isHit, miss{image: entry.Name}, objects)
}
