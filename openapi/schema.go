package openapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

// Schema is the structure of a kind or of one of its fields, with references
// followed. The zero Schema says nothing, and so does everything below it.
type Schema struct {
	// field is what the parent says about this field. shape is the type that it refers to, or else the same as field.
	field, shape *apidata.Definition
}

// SchemaOf returns the Schema for a definition. Its argument's type is internal:
// it is for Slipway's own packages, which also describe things other than kinds.
func SchemaOf(field *apidata.Definition) Schema {
	if field != nil && field.Resolve != nil {
		return Schema{field, field.Resolve()}
	}
	return Schema{field, field}
}

// orEmpty lets the zero Schema be read like any other.
func orEmpty(definition *apidata.Definition) *apidata.Definition { return cmp.Or(definition, empty) }

var empty = &apidata.Definition{}

// Type is "object", "array", "string", "integer", "number", "boolean",
// "int-or-string" or "quantity", and empty where any value will do.
func (s Schema) Type() string { return orEmpty(s.shape).Type }

// Name returns the name of a built-in definition, such as io.k8s.api.core.v1.PodSpec, or else "".
func (s Schema) Name() string { return orEmpty(s.field).Ref }

// Field returns the schema of an object's field or a map's value, and whether the key is allowed.
func (s Schema) Field(key string) (Schema, bool) {
	if s.shape == nil {
		return Schema{}, true
	}
	if property := s.shape.Properties[key]; property != nil {
		return SchemaOf(property), true
	}
	return SchemaOf(s.shape.Values), s.shape.Values != nil || s.shape.Open || s.shape.Type == ""
}

// Fields lists an object's declared fields by name.
func (s Schema) Fields() []string { return slices.Sorted(maps.Keys(orEmpty(s.shape).Properties)) }

// Requires reports whether an object must have the field.
func (s Schema) Requires(field string) bool {
	return slices.Contains(orEmpty(s.shape).Required, field)
}

// Element returns the schema of a list's items or a map's values.
func (s Schema) Element() Schema {
	shape := orEmpty(s.shape)
	return SchemaOf(cmp.Or(shape.Items, shape.Values))
}

// PatchStrategy returns how a strategic merge treats the field: "merge",
// "retainKeys", both with a comma, "replace", or "" for the default.
func (s Schema) PatchStrategy() string { return orEmpty(s.field).PatchStrategy }

// MergeKeys returns the fields that together identify an item of a list that is merged.
func (s Schema) MergeKeys() []string { return slices.Clone(orEmpty(s.field).MergeKeys) }

// Default returns the declared default of an absent field, or nil.
func (s Schema) Default() json.RawMessage { return slices.Clone(orEmpty(s.field).Default) }

// Format refines Type, as "byte", "int32" or "date-time" do.
func (s Schema) Format() string { return orEmpty(s.field).Format }

// Enum lists the strings that a field allows. It is empty if the schema lists none.
func (s Schema) Enum() []string { return slices.Clone(orEmpty(s.shape).Enum) }

// Literals lists the numbers or booleans that a field allows, as JSON. It is empty if any number is allowed.
func (s Schema) Literals() []string {
	if shape := orEmpty(s.shape); shape.Literals != nil || shape.Type != "boolean" {
		return slices.Clone(shape.Literals)
	}
	return []string{"true", "false"}
}

// Description returns the field's documentation. It is empty for built-in kinds and the embedded projects.
func (s Schema) Description() string { return orEmpty(s.shape).Description }

// MaybeGated reports whether a feature gate may switch the field off.
func (s Schema) MaybeGated() bool { return orEmpty(s.field).MaybeGated }

// define converts a CRD's schema to a definition. Resources, including embedded ones, get the given metadata.
func define(props *apiextensionsv1.JSONSchemaProps, metadata *apidata.Definition, isResource bool) *apidata.Definition {
	definition := &apidata.Definition{
		Type:        props.Type,
		Format:      props.Format,
		Required:    props.Required,
		MergeKeys:   props.XListMapKeys,
		Open:        ptr.Deref(props.XPreserveUnknownFields, false),
		Properties:  map[string]*apidata.Definition{},
		Description: props.Description,
	}
	if props.XIntOrString {
		definition.Type = apidata.IntOrString
	}
	if props.Default != nil {
		definition.Default = props.Default.Raw
	}
	for _, value := range props.Enum {
		var text string
		if json.Unmarshal(value.Raw, &text) == nil {
			definition.Enum = append(definition.Enum, text)
		} else if len(value.Raw) > 0 {
			definition.Literals = append(definition.Literals, string(value.Raw))
		}
	}
	if listType := ptr.Deref(props.XListType, ""); listType == "map" || listType == "set" {
		definition.PatchStrategy = "merge"
	}
	for name, property := range props.Properties {
		definition.Properties[name] = define(&property, metadata, false)
	}
	if isResource || props.XEmbeddedResource {
		definition.Properties["apiVersion"] = &apidata.Definition{Type: "string"}
		definition.Properties["kind"] = &apidata.Definition{Type: "string"}
		definition.Properties["metadata"] = metadata
	}
	if props.Items != nil && props.Items.Schema != nil {
		definition.Items = define(props.Items.Schema, metadata, false)
	}
	if additional := props.AdditionalProperties; additional != nil && additional.Schema != nil {
		definition.Values = define(additional.Schema, metadata, false)
	} else if additional != nil && additional.Allows {
		definition.Open = true
	}
	return definition
}
