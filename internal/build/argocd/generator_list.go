package argocd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// list runs a list generator.
func (s *set) list(settings *yaml.Node, in scope) (sets []*yaml.Node, err error) {
	elements, err := s.filledIn(in, yamlnode.Get(settings, "elements"))
	if err != nil {
		return nil, err
	}
	for _, element := range yamlnode.Items(elements) {
		if err := s.checkElement(element); err != nil {
			return nil, err
		}
		sets = append(sets, s.forTemplates(element))
	}
	text := yamlnode.Get(settings, "elementsYaml")
	if !isSet(text) {
		return sets, nil
	}
	if text, err = s.Bind(in.outer).FillTree(text); err != nil {
		return nil, err
	}
	if elements, err = s.Bind(in.first).FillYAML(text, "elementsYaml"); err != nil {
		return nil, err
	}
	if elements != nil && (!yamlnode.IsList(elements) || !areMappings(elements.Content)) {
		return nil, s.Invalid(text, "elementsYaml does not come to a list of mappings")
	}
	return append(sets, yamlnode.Items(elements)...), nil // even without goTemplate, these stay as they are
}

func areMappings(nodes []*yaml.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *yaml.Node) bool { return !yamlnode.IsMapping(n) })
}

// checkElement checks an element of a list generator.
// Without goTemplate, each of its fields must be a string, except for values, which must be a mapping of strings.
func (s *set) checkElement(element *yaml.Node) error {
	if !yamlnode.IsMapping(element) {
		return s.Invalid(element, "an element must be a mapping")
	}
	if s.GoTemplates != nil {
		return nil
	}
	for key, value := range yamlnode.Entries(element) {
		texts := []*yaml.Node{value}
		if key == "values" {
			if !yamlnode.IsMapping(value) {
				f := s.Invalid(value, "without goTemplate, an element's values must be a mapping")
				return f.WithHelp("rename it, or set goTemplate: true")
			}
			texts = value.Content
		}
		if i := slices.IndexFunc(texts, func(n *yaml.Node) bool { return n.Tag != yamlnode.StringTag }); i >= 0 {
			f := s.Invalid(texts[i], "without goTemplate, the values of an element must be text")
			return f.WithHelp("put it in quotes, or set goTemplate: true")
		}
	}
	return nil
}
