package apiserver

import (
	"context"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/utils/ptr"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// Schema is a structural schema, compiled as the server compiles a CRD's.
type Schema struct {
	structural *structuralschema.Structural
	validator  validation.SchemaValidator
	// rules is set only by NewValueSchema: a resource's strategy compiles its own.
	rules *cel.Validator
	// fields has the known field names, to suggest one in place of an unknown name.
	fields openapi.Schema
}

func compile(source *apiextensionsv1.JSONSchemaProps) (*Schema, error) {
	internal := &apiextensions.JSONSchemaProps{}
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(source, internal, nil)
	if err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(internal)
	if err != nil {
		return nil, err
	}
	structural = structural.DeepCopy()
	if err := defaulting.PruneDefaults(structural); err != nil {
		return nil, err
	}
	_, converted, err := validation.NewSchemaValidator(internal)
	return &Schema{structural: structural, validator: gatheringValidator{converted}}, err
}

var anyObject = &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: ptr.To(true)}

var convertSubresources = apiextensionsv1.
	Convert_v1_CustomResourceSubresources_To_apiextensions_CustomResourceSubresources

// setUpCustomKind gives the endpoint the strategy of a custom resource. Without a usable CRD, it checks only metadata.
func (e *endpoint) setUpCustomKind(known *openapi.Kind) {
	var subresources apiextensions.CustomResourceSubresources
	if known != nil {
		definition, err := known.Definition()
		if err == nil {
			e.custom, err = compile(servedSchema(known, definition))
		}
		if err == nil && definition.Subresources != nil {
			err = convertSubresources(definition.Subresources, &subresources, nil)
		}
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), ": cannot unmarshal")
			e.custom = nil
			e.unchecked = "only its metadata was checked: " + cause
		}
	}
	if e.custom == nil {
		e.custom = must(compile(anyObject))
	}
	e.custom.fields = e.schema
	e.hasTransitionRules = hasTransitionRules(e.custom.structural)
	namespaced := known == nil || known.Scope != openapi.ClusterScoped
	e.strategy = customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), namespaced, e.kind,
		e.custom.validator, nil, e.custom.structural, subresources.Status, subresources.Scale, nil)
}

// NewValueSchema compiles a schema for a lone value of any type.
func NewValueSchema(source *apiextensionsv1.JSONSchemaProps) (*Schema, error) {
	// Defaulting and pruning work on an object's fields, so the value is wrapped in a field named "value".
	s, err := compile(&apiextensionsv1.JSONSchemaProps{
		Type:       "object",
		Properties: map[string]apiextensionsv1.JSONSchemaProps{"value": *source},
	})
	if err == nil {
		s.rules = cel.NewValidator(s.structural, false, celconfig.PerCallLimit)
	}
	return s, err
}

// ValidateValue applies the defaults to a value, and checks it against the schema and for unknown fields. If that finds
// nothing, it runs the CEL rules. Error paths start with parent and then "value". old may be nil.
func (s *Schema) ValidateValue(parent *field.Path, value, old *yaml.Node) field.ErrorList {
	defaulted := func(n *yaml.Node) map[string]any {
		wrapper := map[string]any{"value": yamlnode.ToValue(n)}
		defaulting.Default(wrapper, s.structural)
		return wrapper
	}
	wrapper := defaulted(value)
	errs := validation.ValidateCustomResource(parent, wrapper, s.validator)
	for _, path := range pruning.PruneWithOptions(wrapper, s.structural, false, trackUnknownFields) {
		errs = append(errs, field.Forbidden(parent.Child(path), "the schema declares no such field"))
	}
	if len(errs) > 0 || s.rules == nil {
		return errs
	}
	var before any
	if old != nil {
		before = defaulted(old)
	}
	const budget = celconfig.RuntimeCELCostBudget
	errs, _ = s.rules.Validate(context.Background(), parent, s.structural, wrapper, before, budget)
	return errs
}

// servedSchema returns the schema that the server judges a kind by. For a kind from the catalog it keeps unknown
// fields, because the user's operator may be newer than the catalog, and plans and policies need to see them.
// Package shape reports these fields.
func servedSchema(
	known *openapi.Kind, definition *apiextensionsv1.CustomResourceDefinitionVersion,
) *apiextensionsv1.JSONSchemaProps {
	schema := definition.Schema.OpenAPIV3Schema
	if known.Project() != "" {
		schema = schema.DeepCopy()
		keepUnknownFields(schema)
	}
	return schema
}

func keepUnknownFields(s *apiextensionsv1.JSONSchemaProps) {
	switch {
	case s == nil:
	case s.Items != nil:
		keepUnknownFields(s.Items.Schema)
	case s.AdditionalProperties != nil:
		keepUnknownFields(s.AdditionalProperties.Schema)
	case s.Type == "object":
		s.XPreserveUnknownFields = new(true)
		for name, property := range s.Properties {
			keepUnknownFields(&property)
			s.Properties[name] = property
		}
	}
}
