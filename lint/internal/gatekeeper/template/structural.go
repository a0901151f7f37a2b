package template

import (
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// SchemaFaults returns the reasons why a schema of parameters is not structural. Each names a field of the template.
func SchemaFaults(parameters *props) field.ErrorList {
	if parameters == nil {
		return nil
	}
	// The root of a schema has rules of its own, and in the CRD the parameters lie deeper.
	root := objectOf(fields{"parameters": *parameters})
	var internal apiextensions.JSONSchemaProps
	var structural *structuralschema.Structural
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&root, &internal, nil)
	if err == nil {
		structural, err = structuralschema.NewStructural(&internal)
	}
	if err != nil {
		return field.ErrorList{field.Forbidden(field.NewPath(ParametersField), err.Error())}
	}
	faults := structuralschema.ValidateStructural(nil, structural)
	for _, fault := range faults {
		fault.Field = ParametersField + strings.TrimPrefix(fault.Field, "properties[parameters]")
	}
	return faults
}
