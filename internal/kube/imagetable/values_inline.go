package imagetable

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// inlineValues are Helm values that an object holds as one string of YAML.
type inlineValues struct {
	node *yaml.Node
	tree *yamltext.Tree
}

// asValuesText reads a chart's values from a string of YAML.
func asValuesText(_, n *yaml.Node) []Field {
	documents := (&yamltext.Source{Text: []byte(yamlnode.Text(n))}).Documents()
	if len(documents) != 1 {
		return nil
	}
	inline := &inlineValues{node: n, tree: documents[0].Parse().Edit()}
	fields := asValues(nil, inline.tree.Root)
	for i := range fields {
		fields[i].within = inline
	}
	return fields
}

func (v *inlineValues) write() error {
	piece, err := v.tree.Piece()
	if err == nil {
		yamlnode.SetText(v.node, string(yamltext.Join([]yamltext.Piece{piece})))
	}
	return err
}

// asParameters reads Argo CD's list of values, whose names are paths such as image.tag.
func asParameters(_, list *yaml.Node) []Field {
	values := yamlnode.NewMapping()
	for _, parameter := range yamlnode.Items(list) {
		value := yamlnode.Get(parameter, "value")
		if yamlnode.Text(value) != "" {
			setPath(values, strings.Split(yamlnode.TextAt(parameter, "name"), "."), value)
		}
	}
	fields := asValues(nil, values)
	for _, f := range fields {
		if f.parts != nil {
			f.parts.parent = nil // that mapping is not part of the object
		}
	}
	return fields
}

// setPath stores the node itself, not a copy, at the end of a path, so that editing it changes the object.
func setPath(mapping *yaml.Node, path []string, value *yaml.Node) {
	if !yamlnode.IsMapping(mapping) {
		return
	}
	if len(path) == 1 {
		yamlnode.Delete(mapping, path[0])
		yamlnode.Set(mapping, path[0], value)
		return
	}
	if yamlnode.Get(mapping, path[0]) == nil {
		yamlnode.Set(mapping, path[0], yamlnode.NewMapping())
	}
	setPath(yamlnode.Get(mapping, path[0]), path[1:], value)
}
