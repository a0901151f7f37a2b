package argocd

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// scope is what a generator gets from the matrices and merges that it is in.
//
// A matrix fills the parameters of its first generator into all the text of its second, before that runs.
// So a Go template that is meant for a later pass must be quoted, as in {{ "{{ .name }}" }}.
type scope struct {
	// outer has the parameters that were filled into the generator's matrix or merge as a whole. It may be nil.
	outer *yaml.Node
	// first has the parameters of the first generator, if this is the second generator of a matrix. It may be nil.
	first *yaml.Node
	// depth counts the enclosing matrices and merges.
	depth int
	// stubs are the stub clusters that the other generators of a merge refer to.
	stubs []stubCluster
	// overrides says that the generator is in a merge, and is not its first.
	overrides bool
}

// maxDepth is how many matrices and merges Argo CD's types can hold inside one another.
const maxDepth = 2

// nested returns the scope for the generators of a matrix or a merge.
func (in scope) nested() scope {
	in.outer = in.first // no outer is lost: a scope that had one would be deeper than maxDepth
	in.first = nil
	in.depth++
	return in
}

// filledIn fills the parameters of a scope into some settings of a generator.
func (s *set) filledIn(in scope, settings *yaml.Node) (*yaml.Node, error) {
	filled, err := s.Bind(in.outer).FillTree(settings)
	if err != nil {
		return nil, err
	}
	return s.Bind(in.first).FillTree(filled)
}

// withValues adds a generator's values, which are templates of its other parameters.
// The generator's own matrix fills in only those values for which the first generator has every parameter.
func (s *set) withValues(parameters, values *yaml.Node, in scope) (*yaml.Node, error) {
	if yamlnode.IsEmpty(values) {
		return parameters, nil
	}
	var err error
	passes := []*fill.Binding{s.Bind(in.outer), s.Bind(in.first).Tentative(), s.Bind(parameters)}
	for _, binding := range passes {
		if values, err = binding.FillTree(values); err != nil {
			return nil, err
		}
	}
	return s.Merge(s.Without(parameters, "values"), s.forTemplates(yamlnode.MappingOf("values", values))), nil
}
