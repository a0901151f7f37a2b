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

// Template is a Pod or a pod template.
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

// Name returns the container's name.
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

// Find lists an object's pod templates. In a built-in kind, they are the fields whose schema
// is PodSpec. In any other kind, they are recognized by their shape.
func Find(object *manifest.Object, kind *openapi.Kind) []Template {
	// A CRD's examples only look like containers.
	f := finder{byShape: !kind.BuiltIn() && object.Group != "apiextensions.k8s.io"}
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

// isPolicy reports whether a group belongs to a policy engine, whose objects describe pods but create none.
func isPolicy(group string) bool {
	return strings.HasSuffix(group, "kyverno.io") ||
		strings.HasSuffix(group, "gatekeeper.sh") ||
		group == "policies.kubewarden.io"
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

// hasContainers reports whether a mapping looks like a pod spec, and does not merely have a key called containers.
func hasContainers(key string, spec *yaml.Node, schema openapi.Schema) bool {
	return slices.ContainsFunc(ContainerLists, func(name string) bool {
		list, _ := schema.Field(name)
		_, canHaveName := list.Element().Field("name")
		return canHaveName && slices.ContainsFunc(yamlnode.Items(yamlnode.Get(spec, name)), func(item *yaml.Node) bool {
			hasName := yamlnode.TextAt(item, "name") != ""
			hasImage := yamlnode.TextAt(item, "image") != ""
			return hasName && hasImage || key == "spec" && (hasName || hasImage)
		})
	})
}
