package main

import (
	"cmp"
	"math"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensionsv1.JSONSchemaProps

// structureOf copies the structural part of a schema. It leaves out descriptions, examples and CEL
// rules, which are their authors' text and code. Each subschema is passed through share.
func (p project) structureOf(s schema, share func(schema) schema) schema {
	child := func(s schema) schema { return share(p.structureOf(s, share)) }
	children := func(list []schema) (copied []schema) {
		for _, s := range list {
			copied = append(copied, child(s))
		}
		return copied
	}
	isFilledIn := func(name string) bool { return slices.Contains(p.FilledIn, name) }
	structure := schema{
		Type:                   s.Type,
		Format:                 s.Format,
		Nullable:               s.Nullable,
		Enum:                   s.Enum,
		Default:                s.Default,
		Minimum:                withinInt64(s.Minimum),
		ExclusiveMinimum:       s.ExclusiveMinimum,
		Maximum:                withinInt64(s.Maximum),
		ExclusiveMaximum:       s.ExclusiveMaximum,
		MultipleOf:             s.MultipleOf,
		MinLength:              s.MinLength,
		MaxLength:              s.MaxLength,
		Pattern:                s.Pattern,
		MinItems:               s.MinItems,
		MaxItems:               s.MaxItems,
		MinProperties:          s.MinProperties,
		MaxProperties:          s.MaxProperties,
		AllOf:                  children(s.AllOf),
		AnyOf:                  children(s.AnyOf),
		OneOf:                  children(s.OneOf),
		XListType:              s.XListType,
		XListMapKeys:           s.XListMapKeys,
		XMapType:               s.XMapType,
		XIntOrString:           s.XIntOrString,
		XEmbeddedResource:      s.XEmbeddedResource,
		XPreserveUnknownFields: s.XPreserveUnknownFields,
		Required:               slices.DeleteFunc(slices.Clone(s.Required), isFilledIn),
		Properties:             map[string]schema{},
	}
	for name, property := range s.Properties {
		structure.Properties[name] = child(property)
	}
	if s.Not != nil {
		structure.Not = new(child(*s.Not))
	}
	if s.Items != nil {
		item := *s.Items.Schema
		// The server keeps the unknown fields of each item, if their list says so.
		item.XPreserveUnknownFields = cmp.Or(item.XPreserveUnknownFields, s.XPreserveUnknownFields)
		structure.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(child(item))}
	}
	if values := s.AdditionalProperties; values != nil {
		structure.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: values.Allows}
		if values.Schema != nil {
			structure.AdditionalProperties.Schema = new(child(*values.Schema))
		}
	}
	return structure
}

// withinInt64 drops a bound that no int64 can hold, with which the validator would refuse every number.
func withinInt64(bound *float64) *float64 {
	if bound == nil || math.Abs(*bound) >= 1<<63 {
		return nil
	}
	return bound
}
