package argocd

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// matrix runs a matrix generator, which combines each result of its first generator with each of its second.
func (s *set) matrix(settings *yaml.Node, in scope) (sets []*yaml.Node, err error) {
	generators := yamlnode.Items(yamlnode.Get(settings, "generators"))
	if len(generators) != 2 {
		f := s.Invalid(settings, "a matrix takes two generators, and not %d", len(generators))
		return nil, f.WithHelp("for a third, nest a matrix in it")
	}
	firsts, err := s.generate(generators[0], in)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		inner := in
		inner.first = first
		seconds, err := s.generate(generators[1], inner)
		if err != nil {
			return nil, err
		}
		first = s.forMatrix(first)
		for _, second := range seconds {
			second = s.forMatrix(second)
			if err := cmp.Or(s.checkConflicts(first, second), s.SpendBytes(settings, fill.SizeOf(first))); err != nil {
				return nil, err
			}
			sets = append(sets, overlay(s.NodeBuilder, second, first))
		}
	}
	return sets, nil
}

// checkConflicts reports a parameter to which the two generators of a matrix give different values.
// With Go templates that is allowed, and the first generator wins.
func (s *set) checkConflicts(first, second *yaml.Node) error {
	if s.GoTemplates != nil {
		return nil
	}
	inFirst := yamlnode.Lookup(first)
	for key, value := range yamlnode.Entries(second) {
		other := inFirst(key)
		if other != nil && other.Value != value.Value && !hasUnknown(other.Value+value.Value) {
			f := s.Invalid(value, "both generators of the matrix give the parameter %q, with different values", key)
			return f.WithHelp("rename one; a git generator has pathParamPrefix for that")
		}
	}
	return nil
}
