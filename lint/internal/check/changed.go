package check

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// changedPart returns the deepest node at or below n that contains all that an update changes in n.
func (s *Subject) changedPart(n *yaml.Node) *yaml.Node {
	before, after := s.Previous().Node, s.Node
	if s.after != nil {
		before, after = s.before, s.after // these have their defaults
	}
	path := yamlnode.FormatPath(s.Steps(n))
	if path == "stringData" && after != s.Node {
		path = "data"
	}
	before, missingBefore := yamlnode.Follow(before, path)
	after, missingAfter := yamlnode.Follow(after, path)
	if missingBefore != "" || missingAfter != "" {
		return n
	}
	toChange := yamlnode.StepsBetween(after, narrowestChange(after, before))
	n, _ = yamlnode.Follow(n, yamlnode.FormatPath(toChange))
	return n
}

// narrowestChange descends from n for as long as exactly one child differs from its counterpart in old.
func narrowestChange(n, old *yaml.Node) *yaml.Node {
	var changed, before *yaml.Node
	for i, child := range n.Content {
		var counterpart *yaml.Node
		switch {
		case yamlnode.IsMapping(n) && i%2 == 0:
			continue
		case yamlnode.IsMapping(n):
			counterpart = yamlnode.Get(old, n.Content[i-1].Value)
		case i < len(yamlnode.Items(old)):
			counterpart = old.Content[i]
		}
		if yamlnode.Equal(child, counterpart) {
			continue
		}
		if changed != nil {
			return n
		}
		changed, before = child, counterpart
	}
	if changed == nil || before == nil {
		return cmp.Or(changed, n)
	}
	return narrowestChange(changed, before)
}
