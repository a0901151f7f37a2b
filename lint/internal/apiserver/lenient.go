package apiserver

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/slipway-krm/slipway/openapi"
)

// servedSchema is the schema that the server judges a kind by. The user's operator may have
// fields that the catalog lacks, so these are kept, for plans and policies to see. Package shape reports them.
func servedSchema(known *openapi.Kind, definition *apiextensionsv1.CustomResourceDefinitionVersion) *apiextensionsv1.JSONSchemaProps {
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
