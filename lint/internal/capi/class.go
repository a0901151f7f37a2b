package capi

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// class holds the variables that a ClusterClass defines.
type class struct {
	// names and definitions have one entry for each variable, in the same order.
	names       []string
	definitions []definition
	// incomplete means that an extension may define more variables.
	incomplete bool
	// notReady means that the status reports a conflict between definitions, or that the variables are not ready.
	notReady bool
}

type definition struct {
	required bool
	// defaultValue is the default, which may be null.
	defaultValue *yaml.Node
	schema       func() (*apiserver.Schema, error)
}

// readClass reads the definitions from a ClusterClass's status if that is up to date, and otherwise from its spec.
func readClass(object *manifest.Object) *class {
	c := &class{}
	generation, _ := yamlnode.Int(object.Get("metadata", "generation"))
	observed, _ := yamlnode.Int(object.Get("status", "observedGeneration"))
	status := object.Get("status")
	hasStatus := yamlnode.Get(status, "variables") != nil || yamlnode.Get(status, "observedGeneration") != nil
	if !hasStatus || observed != generation {
		for _, variable := range yamlnode.Items(object.Get("spec", "variables")) {
			c.define(variable, variable)
		}
		c.incomplete = slices.ContainsFunc(yamlnode.Items(object.Get("spec", "patches")), func(patch *yaml.Node) bool {
			return yamlnode.TextAt(patch, "external", "discoverVariablesExtension") != ""
		})
		return c
	}
	for _, variable := range yamlnode.Items(yamlnode.Get(status, "variables")) {
		c.notReady = c.notReady || yamlnode.IsTrue(yamlnode.Get(variable, "definitionsConflict"))
		if definitions := yamlnode.Items(yamlnode.Get(variable, "definitions")); len(definitions) > 0 {
			c.define(variable, definitions[0])
		}
	}
	conditions := slices.Concat(
		yamlnode.Items(yamlnode.Get(status, "conditions")),
		yamlnode.Items(yamlnode.Get(status, "v1beta2", "conditions")),
	)
	for _, condition := range conditions {
		if yamlnode.TextAt(condition, "type") == "VariablesReady" && yamlnode.TextAt(condition, "status") == "False" {
			c.notReady = true
		}
	}
	return c
}

func (c *class) define(variable, source *yaml.Node) {
	written := yamlnode.Get(source, "schema", "openAPIV3Schema")
	c.names = append(c.names, yamlnode.TextAt(variable, "name"))
	c.definitions = append(c.definitions, definition{
		required:     yamlnode.IsTrue(yamlnode.Get(source, "required")),
		defaultValue: yamlnode.Get(written, "default"),
		schema: sync.OnceValues(func() (*apiserver.Schema, error) {
			var props apiextensionsv1.JSONSchemaProps
			yamlnode.Decode(written, &props) // Cluster API's own keywords, such as x-metadata, are ignored
			return apiserver.NewValueSchema(&props)
		}),
	})
}

func (d definition) hasDefault() bool { return !yamlnode.IsNull(d.defaultValue) }

func (d definition) validate(variable *field.Path, value, old *yaml.Node) field.ErrorList {
	schema, err := d.schema()
	if err != nil {
		return field.ErrorList{field.Forbidden(variable, "its schema in the ClusterClass is unusable: "+err.Error())}
	}
	return schema.ValidateValue(variable, value, old)
}
