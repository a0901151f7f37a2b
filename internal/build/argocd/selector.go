package argocd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// selectFrom applies the selector that stands beside a generator.
func (s *set) selectFrom(sets []*yaml.Node, selector, outer *yaml.Node) (selected []*yaml.Node, err error) {
	if yamlnode.IsEmpty(selector) || len(sets) == 0 {
		return sets, nil
	}
	filled, err := s.FillingOf(outer).Tree(selector)
	if err != nil {
		return nil, err
	}
	if err := s.SpendBytes(selector, len(sets)*fill.SizeOf(filled)); err != nil {
		return nil, err
	}
	for _, parameters := range sets {
		if selects(filled, yamlnode.Strings(s.flatten(parameters))) {
			selected = append(selected, parameters)
		}
	}
	s.noteSearch(selector, len(selected) > 0, s.emptySelector)
	return selected, s.SpendBytes(selector, 0)
}

func (s *set) emptySelector(selector *yaml.Node) finding.Finding {
	f := s.Fault(finding.EmptyGenerator, selector, "the selector matches nothing that its generator makes")
	return f.WithHelp("correct its keys and values, which are held against the parameters")
}

// selects is a label selector that takes any text for a key or a value, as Argo CD's does. What is unknown is taken to match.
func selects(selector *yaml.Node, parameters map[string]string) bool {
	isUnknown := func(key string, wanted *yaml.Node) bool {
		value, exists := parameters[key]
		return hasUnknown(value) || firstUnknown(wanted) != nil || !exists && isMetadata(key) && parameters["metadata."+otherKeys] != ""
	}
	for key, wanted := range yamlnode.Entries(yamlnode.Get(selector, "matchLabels")) {
		if value, exists := parameters[key]; (!exists || value != wanted.Value) && !isUnknown(key, wanted) {
			return false
		}
	}
	for _, expression := range yamlnode.Items(yamlnode.Get(selector, "matchExpressions")) {
		value, exists := parameters[yamlnode.TextAt(expression, "key")]
		isValue := func(n *yaml.Node) bool { return n.Value == value }
		isListed := exists && slices.ContainsFunc(yamlnode.Items(yamlnode.Get(expression, "values")), isValue)
		holds := map[string]bool{"In": isListed, "NotIn": !isListed, "Exists": exists, "DoesNotExist": !exists}
		if !holds[yamlnode.TextAt(expression, "operator")] && !isUnknown(yamlnode.TextAt(expression, "key"), expression) {
			return false
		}
	}
	return true
}
