package kustomize

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const imageTransformer = "ImageTagTransformer"

var patchTransformers = map[string]bool{"PatchTransformer": true, "PatchJson6902Transformer": true}

// transformerEffects says what some built-in transformers change. Any other may change all but an object's kind.
var transformerEffects = map[string]attributes{
	"AnnotationsTransformer":  annotationsAttr,
	"LabelTransformer":        labelsAttr,
	"NamespaceTransformer":    nameAttr | namespaceAttr,
	"ReplicaCountTransformer": 0,
}

// transform applies a built-in transformer, and returns the objects that remain.
func (t *trace) transform(id entryID, config pluginConfig, objects []*tracedObject) []*tracedObject {
	switch {
	case patchTransformers[config.Kind]:
		for _, patch := range decodeEach[types.Patch](config.Node) {
			patch.Patch = cmp.Or(patch.Patch, yamlnode.Text(getFolded(config.Node, "jsonOp")))
			objects = t.patch(id, patch, id.layer.patchTextOf(patch), objects)
		}
	case config.Kind == imageTransformer:
		for _, entry := range decodeEach[types.Image](getFolded(config.Node, "imageTag")) {
			t.setImage(id, entry, objects)
		}
	default:
		changed, isKnown := transformerEffects[config.Kind]
		if !isKnown {
			changed = allAttrs &^ kindAttr
		}
		for _, o := range objects {
			o.unknown |= changed
		}
	}
	return objects
}

// traceReplacements marks the attributes that the layer's replacements write as unknown.
func (l *layer) traceReplacements(objects []*tracedObject) {
	for _, entry := range l.Replacements {
		replacements := []types.Replacement{entry.Replacement}
		for _, root := range l.settingRoots(entry.Path) {
			replacements = append(replacements, decodeEach[types.Replacement](root.Node)...)
		}
		for _, replacement := range replacements {
			for _, target := range replacement.Targets {
				traceReplacement(target, objects)
			}
		}
	}
}

func traceReplacement(target *types.TargetSelector, objects []*tracedObject) {
	if target == nil || target.Select == nil {
		return
	}
	var changed attributes
	if len(target.FieldPaths) == 0 {
		changed = attributesAt(strings.ReplaceAll(types.DefaultReplacementFieldPath, ".", "/"))
	}
	for _, field := range target.FieldPaths {
		changed |= attributesAt(strings.ReplaceAll(field, ".", "/"))
		if mayHoldImage().MatchString(field) {
			changed |= imagesAttr
		}
	}
	// A replacement also selects by the names that an object has had in between.
	ofKind := &types.Selector{}
	ofKind.Kind = target.Select.Kind
	for _, o := range objects {
		if o.isSelectedBy(ofKind) {
			o.unknown |= changed
		}
	}
}

var mayHoldImage = lazy.Regexp(`(?i)image|(containers(\.(\d+|\*|\[.*\]))?|spec|template)$`)
