package template

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

type props = apiextensionsv1.JSONSchemaProps

// ParametersField is the path of the schema of a template's parameters.
const ParametersField = "spec.crd.spec.validation.openAPIV3Schema"

// Parameters returns the schema of a template's parameters, or nil if its constraints can have none.
func Parameters(template *yaml.Node) (*props, error) {
	validation := yamlnode.Get(template, "spec", "crd", "spec", "validation")
	var schema *props
	if err := decode(yamlnode.Get(validation, "openAPIV3Schema"), &schema); err != nil {
		return nil, err
	}
	isLegacy := !strings.HasSuffix(yamlnode.TextAt(template, "apiVersion"), "/v1")
	if given := yamlnode.Get(validation, "legacySchema"); !yamlnode.IsNull(given) {
		isLegacy = yamlnode.IsTrue(given)
	}
	if isLegacy {
		return ptr.To(preservingUnknown(ptr.Deref(schema, props{}))), nil
	}
	return schema, nil
}

// preservingUnknown makes a legacy schema structural, by letting it preserve unknown fields.
func preservingUnknown(schema props) props {
	if schema.Type == "" || schema.Type == "object" {
		schema.XPreserveUnknownFields = ptr.To(true)
	}
	if schema.Type == "array" && (schema.Items == nil || schema.Items.Schema == nil) {
		schema.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &props{}}
	}
	for name, property := range schema.Properties {
		schema.Properties[name] = preservingUnknown(property)
	}
	if items := schema.Items; items != nil && items.Schema != nil {
		items.Schema = ptr.To(preservingUnknown(*items.Schema))
	}
	if others := schema.AdditionalProperties; others != nil && others.Schema != nil {
		others.Schema = ptr.To(preservingUnknown(*others.Schema))
	}
	return schema
}

// CRD returns the CustomResourceDefinition that Gatekeeper generates from a template.
func CRD(template *yaml.Node) *yaml.Node {
	kind := DefinedKind(template)
	schema := &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: constraintSchema(template)}
	status := &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}}
	crd := apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: ConstraintGroup,
		Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: strings.ToLower(kind)},
		Scope: apiextensionsv1.ClusterScoped,
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{
			{Name: "v1beta1", Served: true, Storage: true, Schema: schema, Subresources: status},
			{Name: "v1alpha1", Served: true, Schema: schema, Subresources: status},
		},
	}}
	var value any
	text, _ := json.Marshal(crd) // all of it has come from JSON
	_ = json.Unmarshal(text, &value)
	return yamlnode.FromValue(value)
}

func constraintSchema(template *yaml.Node) *props {
	var (
		text     = props{Type: "string"}
		texts    = listOf(text)
		wildcard = props{Type: "string", Pattern: `^\*?[-:a-z0-9]*\*?$`}
		anything = props{XPreserveUnknownFields: ptr.To(true)}
	)
	labels := props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &text}}
	expression := objectOf(fields{"key": text, "operator": text, "values": texts}, "key", "operator")
	selector := objectOf(fields{"matchLabels": labels, "matchExpressions": listOf(expression)})
	sources := []apiextensionsv1.JSON{quoted("All"), quoted("Generated"), quoted("Original")}
	spec := fields{
		"enforcementAction": {Type: "string", Default: ptr.To(quoted("deny"))},
		"scopedEnforcementActions": listOf(objectOf(fields{
			"action":            text,
			"enforcementPoints": listOf(objectOf(fields{"name": text})),
		})),
		"match": objectOf(fields{
			"kinds":              listOf(objectOf(fields{"apiGroups": texts, "kinds": texts})),
			"scope":              text,
			"namespaces":         listOf(wildcard),
			"excludedNamespaces": listOf(wildcard),
			"name":               wildcard,
			"labelSelector":      selector,
			"namespaceSelector":  selector,
			"source":             {Type: "string", Enum: sources},
		}),
	}
	// A schema that Gatekeeper refuses is reported on the template, and not on each constraint.
	if parameters, err := Parameters(template); err != nil || len(SchemaFaults(parameters)) > 0 {
		spec["parameters"] = anything
	} else if parameters != nil {
		spec["parameters"] = *parameters
	}
	metadata := objectOf(fields{"name": {Type: "string", MaxLength: ptr.To[int64](63)}})
	return ptr.To(objectOf(fields{"metadata": metadata, "spec": objectOf(spec), "status": anything}))
}

type fields = map[string]props

func objectOf(properties fields, required ...string) props {
	return props{Type: "object", Properties: properties, Required: required}
}

func listOf(item props) props {
	return props{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
}

func quoted(text string) apiextensionsv1.JSON {
	return apiextensionsv1.JSON{Raw: fmt.Appendf(nil, "%q", text)}
}
