package apiserver

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// decode reads nodes strictly into the Go type of the endpoint's version, or into an
// unstructured object for a custom kind. It returns nil if no object could be made.
func (e *endpoint) decode(n *yaml.Node) (runtime.Object, []yamlnode.Fault) {
	if e.custom != nil {
		return e.custom.decodeResource(n, e.kind)
	}
	versioned := must(legacyscheme.Scheme.New(e.kind))
	faults := yamlnode.Decode(n, versioned)
	if e.kind.Kind == "CustomResourceDefinition" {
		faults = narrowSchemaFaults(faults)
	}
	return versioned, faults
}

// decodeWithDefaults decodes nodes and applies the defaults. It returns nil if no object could be made.
func (e *endpoint) decodeWithDefaults(n *yaml.Node) (runtime.Object, []yamlnode.Fault) {
	decoded, faults := e.decode(n)
	if decoded == nil {
		return nil, faults
	}
	object, err := e.applyDefaults(decoded)
	if err != nil {
		return nil, append(faults, yamlnode.Fault{Node: n, Message: err.Error()})
	}
	return object, faults
}

// trackUnknownFields makes pruning return the paths of the fields that it drops.
var trackUnknownFields = structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}

// decodeResource decodes a custom resource as the server does: it checks the metadata and drops unknown fields.
func (s *Schema) decodeResource(n *yaml.Node, kind schema.GroupVersionKind) (runtime.Object, []yamlnode.Fault) {
	var metadata metav1.ObjectMeta
	faults := yamlnode.Decode(yamlnode.Get(n, "metadata"), &metadata)
	object := &unstructured.Unstructured{Object: yamlnode.ToValue(n).(map[string]any)}
	delete(object.Object, "metadata")
	object.SetGroupVersionKind(kind)

	unknown := pruning.PruneWithOptions(object.Object, s.structural, true, trackUnknownFields)
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, s.structural)
	options := objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true}
	malformed, unknownInMetadata := objectmeta.CoerceWithOptions(nil, object.Object, s.structural, false, options)
	if malformed != nil {
		at, _ := yamlnode.Follow(n, malformed.Field)
		fault := yamlnode.Fault{Node: at, Message: strings.TrimPrefix(malformed.Detail, "json: ")}
		faults = append(faults, narrowFault[metav1.ObjectMeta](fault)...)
		faults = append(faults, alreadyReported(at))
	}
	root := &manifest.Object{Node: n}
	for _, path := range append(unknown, unknownInMetadata...) {
		faults = append(faults, s.unknownField(root, path))
	}
	if err := objectmeta.SetObjectMeta(object.Object, &metadata); err != nil {
		return nil, append(faults, yamlnode.Fault{Node: n, Message: err.Error()})
	}
	return object, faults
}

// unknownField makes the fault for a path that pruning dropped, with the names that the schema knows there.
func (s *Schema) unknownField(root *manifest.Object, path string) yamlnode.Fault {
	at, _ := root.Index.Follow(root.Node, path)
	steps := root.Steps(at)
	if len(steps) == 0 || !yamlnode.IsMapping(steps[len(steps)-1].Parent) {
		return yamlnode.Fault{Node: at, Unknown: true, Message: "unknown field " + path}
	}
	parent := s.fields
	for _, step := range steps[:len(steps)-1] {
		if yamlnode.IsList(step.Parent) {
			parent = parent.Element()
		} else {
			parent, _ = parent.Field(step.Key())
		}
	}
	last := steps[len(steps)-1]
	return yamlnode.UnknownField(last.Parent, last.Key(), at, parent.Fields())
}

// narrowFault turns upstream's message that a mapping is not a T into faults on the wrong values inside it.
func narrowFault[T any](fault yamlnode.Fault) []yamlnode.Fault {
	if !strings.HasPrefix(fault.Message, "cannot unmarshal") {
		return []yamlnode.Fault{fault}
	}
	faults := yamlnode.Decode(fault.Node, new(T))
	faults = slices.DeleteFunc(faults, func(f yamlnode.Fault) bool { return f.Unknown })
	if len(faults) > 0 {
		return faults
	}
	return []yamlnode.Fault{fault}
}

// narrowSchemaFaults narrows the faults in a CRD's items and additionalProperties.
// These have their own JSON decoders, which blame the whole mapping.
func narrowSchemaFaults(faults []yamlnode.Fault) (narrowed []yamlnode.Fault) {
	for _, fault := range faults {
		if !yamlnode.IsMapping(fault.Node) || !strings.Contains(fault.Message, "JSONSchemaProps") {
			narrowed = append(narrowed, fault)
			continue
		}
		inner := narrowFault[apiextensionsv1.JSONSchemaProps](fault)
		if inner[0].Node == fault.Node {
			narrowed = append(narrowed, inner...)
			continue
		}
		narrowed = append(narrowed, narrowSchemaFaults(inner)...)
		narrowed = append(narrowed, alreadyReported(fault.Node))
	}
	return narrowed
}

// alreadyReported returns a fault without a message. It suppresses validation's errors about the node.
func alreadyReported(n *yaml.Node) yamlnode.Fault { return yamlnode.Fault{Node: n} }
