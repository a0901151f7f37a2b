// Package pods finds pod templates and containers, for rendering and linting alike.
package pods

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

const podSpec = "io.k8s.api.core.v1.PodSpec"

// ContainerLists are the fields of a pod spec that hold containers.
var ContainerLists = []string{"initContainers", "containers", "ephemeralContainers"}

// Template is a Pod, or what pods are made from.
type Template struct {
	// Metadata is nil if there is none.
	Metadata, Spec *yaml.Node
	Schema         openapi.Schema
}

// Container is one container of a Template.
type Container struct {
	Node *yaml.Node
	// List is one of ContainerLists.
	List   string
	Schema openapi.Schema
}

// Name is the container's merge key.
func (c Container) Name() string { return yamlnode.TextAt(c.Node, "name") }

// Containers lists the init, regular and ephemeral containers.
func (t Template) Containers() (containers []Container) {
	for _, list := range ContainerLists {
		schema, _ := t.Schema.Field(list)
		for _, item := range yamlnode.Items(yamlnode.Get(t.Spec, list)) {
			if yamlnode.IsMapping(item) {
				containers = append(containers, Container{item, list, schema.Element()})
			}
		}
	}
	return containers
}

// Find lists an object's templates. A built-in kind has them where its schema
// says PodSpec; any other kind, wherever it has the shape of one.
func Find(object *manifest.Object, kind *openapi.Kind) []Template {
	f := finder{byShape: !kind.BuiltIn() && object.Group != "apiextensions.k8s.io"} // a CRD's examples only look like containers
	if f.byShape && isPolicy(object.Group) {
		// Only what a Kyverno rule generates is an object. The rest is patterns.
		yamlnode.Select(object.Node, []string{"spec", "rules", "*", "generate", "data"}, func(data *yaml.Node) {
			f.search(nil, "data", data, openapi.Schema{})
		})
		return f.found
	}
	for key, value := range yamlnode.Entries(object.Node) {
		if key != "metadata" && key != "status" {
			schema, _ := kind.Schema().Field(key)
			f.search(object.Node, key, value, schema)
		}
	}
	return f.found
}

// isPolicy holds for the groups of policy engines, whose objects describe pods and make none.
func isPolicy(group string) bool {
	return strings.HasSuffix(group, "kyverno.io") || strings.HasSuffix(group, "gatekeeper.sh") || group == "policies.kubewarden.io"
}

type finder struct {
	byShape bool
	found   []Template
}

func (f *finder) search(parent *yaml.Node, key string, n *yaml.Node, schema openapi.Schema) {
	if len(n.Content) == 0 || !f.byShape && schema.Type() == "" {
		return
	}
	if yamlnode.IsMapping(n) && (schema.Name() == podSpec || f.byShape && hasContainers(key, n, schema)) {
		f.found = append(f.found, Template{Metadata: yamlnode.Get(parent, "metadata"), Spec: n, Schema: schema})
		if !f.byShape {
			return
		}
	}
	for childKey, value := range yamlnode.Entries(n) {
		if len(value.Content) > 0 && childKey != "metadata" {
			field, _ := schema.Field(childKey)
			f.search(n, childKey, value, field)
		}
	}
	for _, item := range yamlnode.Items(n) {
		f.search(nil, key, item, schema.Element())
	}
}

// hasContainers tells a pod spec from a list that only shares the word.
func hasContainers(key string, spec *yaml.Node, schema openapi.Schema) bool {
	return slices.ContainsFunc(ContainerLists, func(name string) bool {
		list, _ := schema.Field(name)
		_, canHaveName := list.Element().Field("name")
		return canHaveName && slices.ContainsFunc(yamlnode.Items(yamlnode.Get(spec, name)), func(item *yaml.Node) bool {
			hasName, hasImage := yamlnode.TextAt(item, "name") != "", yamlnode.TextAt(item, "image") != ""
			return hasName && hasImage || key == "spec" && (hasName || hasImage)
		})
	})
}
