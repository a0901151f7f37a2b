// Package imagetable finds the images that an object deploys: in pod
// templates, in the fields of well-known kinds, and in the values of Helm releases.
package imagetable

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Find lists an object's images, each once. Extra lists more nodes that the user has declared to be images.
func Find(object *manifest.Object, templates []pods.Template, extra ...*yaml.Node) []Field {
	var fields []Field
	for _, template := range templates {
		fields = appendPod(fields, template)
	}
	inPods := len(fields)
	for _, row := range rowsOf(object.Group) {
		if len(row.kinds) == 0 || slices.Contains(row.kinds, object.Kind) {
			fields = append(fields, row.find(object.Node)...)
		}
	}
	for _, n := range extra {
		fields = append(fields, asText(nil, n)...)
	}
	if len(fields) == inPods {
		return fields
	}
	return withoutRepeats(fields)
}

func appendPod(fields []Field, template pods.Template) []Field {
	for _, container := range template.Containers() {
		n := yamlnode.Get(container.Node, "image")
		// Istio replaces the word auto when it injects its proxy.
		isInjected := yamlnode.Text(n) == "auto" && container.Name() == "istio-proxy"
		if !isInjected && !yamlnode.IsMapping(n) {
			fields = append(fields, Field{Node: n, ContainerName: container.Name(), Container: container})
		}
	}
	yamlnode.Select(template.Spec, []string{"volumes", "*", "image", "reference"}, func(n *yaml.Node) {
		fields = append(fields, asText(nil, n)...)
	})
	return fields
}

// withoutRepeats keeps the first field of each node, since a container may also match a row.
func withoutRepeats(fields []Field) []Field {
	seen := map[*yaml.Node]bool{}
	return slices.DeleteFunc(fields, func(f Field) bool {
		repeated := f.Node != nil && seen[f.Node]
		seen[f.Node] = true
		return repeated
	})
}

func (r row) find(root *yaml.Node) (fields []Field) {
	for _, path := range r.paths {
		follow(nil, root, path, func(parent, n *yaml.Node) { fields = append(fields, r.read(parent, n)...) })
	}
	return fields
}

// follow visits each node at the end of a path, with the mapping that contains it. It descends into all list items.
func follow(parent, n *yaml.Node, path []string, visit func(parent, n *yaml.Node)) {
	switch {
	case n == nil:
	case len(path) == 0:
		visit(parent, n)
	case yamlnode.IsList(n):
		for _, item := range n.Content {
			follow(nil, item, path, visit)
		}
	case path[0] == anyDepth:
		follow(parent, n, path[1:], visit)
		for _, value := range yamlnode.Entries(n) {
			follow(n, value, path, visit)
		}
	default:
		follow(n, yamlnode.Get(n, path[0]), path[1:], visit)
	}
}

// At returns the nodes at the end of a path. It descends into all list items, also at the end of the path.
func At(root *yaml.Node, path []string) (nodes []*yaml.Node) {
	follow(nil, root, path, func(_, n *yaml.Node) { nodes = append(append(nodes, n), yamlnode.Items(n)...) })
	return nodes
}

// asText reads a field that holds a whole image.
func asText(parent, n *yaml.Node) []Field {
	if yamlnode.Text(n) == "" {
		return nil
	}
	return []Field{{Node: n, ContainerName: yamlnode.TextAt(parent, "name")}}
}

// asName reads a field that holds an image's name, and has the other parts beside it.
func asName(parent, n *yaml.Node) []Field {
	if yamlnode.Text(n) == "" {
		return nil
	}
	return []Field{{Node: n, parts: partsIn(parent)}}
}
