package openapi

import (
	"maps"
	"math"
	"slices"

	"github.com/go-openapi/spec"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// ownKeywords converts a schema to the form of a CRD, except for its subschemas.
func ownKeywords(source *spec.Schema) (*apiextensionsv1.JSONSchemaProps, error) {
	props := &apiextensionsv1.JSONSchemaProps{
		Title:            source.Title,
		Description:      source.Description,
		Type:             soleType(source.Type),
		Format:           source.Format,
		Nullable:         source.Nullable,
		Minimum:          source.Minimum,
		ExclusiveMinimum: source.ExclusiveMinimum,
		Maximum:          source.Maximum,
		ExclusiveMaximum: source.ExclusiveMaximum,
		MultipleOf:       source.MultipleOf,
		MinLength:        source.MinLength,
		MaxLength:        source.MaxLength,
		Pattern:          source.Pattern,
		MinItems:         source.MinItems,
		MaxItems:         source.MaxItems,
		UniqueItems:      source.UniqueItems,
		MinProperties:    source.MinProperties,
		MaxProperties:    source.MaxProperties,
		Required:         source.Required,
	}
	props.Minimum, props.ExclusiveMinimum = usableBound(props, props.Minimum, props.ExclusiveMinimum, math.Ceil)
	props.Maximum, props.ExclusiveMaximum = usableBound(props, props.Maximum, props.ExclusiveMaximum, math.Floor)
	if source.Default == nil && source.Enum == nil && source.Example == nil &&
		source.ExternalDocs == nil && source.Extensions == nil {
		return props, nil
	}
	// A CRD has these as raw JSON or in types of its own, under the same names.
	rest := keywords{
		"default":      source.Default,
		"enum":         source.Enum,
		"example":      source.Example,
		"externalDocs": source.ExternalDocs,
	}
	maps.Copy(rest, source.Extensions)
	return props, recode(rest, props)
}

// soleType returns a schema's only type besides null. It returns "" for several types, which a CRD cannot express.
func soleType(types spec.StringOrArray) string {
	if len(types) > 1 {
		types = slices.DeleteFunc(slices.Clone(types), func(name string) bool { return name == "null" })
	}
	if len(types) != 1 {
		return ""
	}
	return types[0]
}

// usableBound adjusts a minimum or a maximum so that the field's type can hold it, since the server's
// validator refuses every number otherwise. Converters round the limits of a type to just past them,
// and such a bound is dropped. An integer's fractional bound is rounded inwards.
func usableBound(
	props *apiextensionsv1.JSONSchemaProps, bound *float64, exclusive bool, inwards func(float64) float64,
) (*float64, bool) {
	switch {
	case bound == nil || math.Abs(*bound) >= 1<<63:
		return nil, false
	case props.Type != "integer":
		return bound, exclusive
	}
	whole := inwards(*bound)
	if props.Format == "int32" && (whole < math.MinInt32 || whole > math.MaxInt32) {
		return nil, false
	}
	return &whole, exclusive && whole == *bound
}
