package argocd

import (
	"encoding/json"
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// forTemplates converts parameters for the set's templates: a tree for Go templates, and flat keys otherwise.
func (s *set) forTemplates(parameters *yaml.Node) *yaml.Node {
	if s.GoTemplates != nil {
		return parameters
	}
	return s.flatten(parameters)
}

// forMatrix is like forTemplates, but as a matrix does it: it turns each whole value into a string.
func (s *set) forMatrix(parameters *yaml.Node) *yaml.Node {
	if s.GoTemplates != nil {
		return parameters
	}
	return s.Join(parameters, nil, func(_ string, value, _ *yaml.Node) *yaml.Node { return s.asText(value) })
}

// flatten makes one mapping of all the scalars in a tree, as strings, under keys such as cluster.ports.0.
func (s *set) flatten(root *yaml.Node) *yaml.Node {
	flat := s.MadeFrom(root, yamlnode.NewMapping())
	var add func(path string, n *yaml.Node)
	add = func(path string, n *yaml.Node) {
		if !s.TrySpendBytes(len(path)) {
			return // the next SpendBytes refuses the set
		}
		for key, value := range yamlnode.Entries(n) {
			add(path+"."+key, value)
		}
		for i, item := range yamlnode.Items(n) {
			add(path+"."+strconv.Itoa(i), item)
		}
		if n.Kind == yaml.ScalarNode {
			yamlnode.Put(flat, path, s.asText(n))
		}
	}
	for key, value := range yamlnode.Entries(root) {
		add(key, value)
	}
	return flat
}

func (s *set) asText(n *yaml.Node) *yaml.Node {
	if n.Tag == yamlnode.StringTag {
		return n
	}
	text := yamlnode.NewString(printed(n))
	text.Line = n.Line // a finding moves to a parameter only if that has a line
	return s.MadeFrom(n, text)
}

// printed formats a value as Go does once it has been through JSON.
// So 1.10 is 1.1, 1000000 is 1e+06, and a null is <nil>.
func printed(n *yaml.Node) string {
	var value any
	if json.Unmarshal(yamlnode.AppendJSON(nil, n), &value) != nil {
		return n.Value
	}
	return fmt.Sprint(value)
}
