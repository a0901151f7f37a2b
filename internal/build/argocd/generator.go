package argocd

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// typesOf lists the types, such as list, that an entry of generators has settings for. It should have exactly one.
func typesOf(generator *yaml.Node) (types []string) {
	for key, settings := range yamlnode.Entries(generator) {
		if key != "selector" && !yamlnode.IsNull(settings) {
			types = append(types, key)
		}
	}
	return types
}

// generate runs a generator, and returns its parameter sets: one mapping of parameters for each Application.
func (s *set) generate(generator *yaml.Node, in scope) (sets []*yaml.Node, err error) {
	types := typesOf(generator)
	switch {
	case len(types) == 0:
		return nil, s.Invalid(generator, "the generator is empty")
	case len(types) > 1:
		const message = "a generator in a matrix or a merge has the types %s"
		f := s.Invalid(yamlnode.Get(generator, types[1]), message, strings.Join(types, " and "))
		return nil, f.WithHelp("start an item of its own for each")
	case in.depth == maxDepth && (types[0] == "matrix" || types[0] == "merge"):
		return nil, s.Invalid(yamlnode.Get(generator, types[0]), "Argo CD nests a matrix or a merge only once")
	}
	name := types[0]
	settings := yamlnode.Get(generator, name)
	switch name {
	case "list":
		sets, err = s.list(settings, in)
	case "git":
		sets, err = s.git(settings, in)
	case "matrix":
		sets, err = s.matrix(settings, in.nested())
	case "merge":
		sets, err = s.mergeByKeys(settings, in.nested())
	case "clusters":
		sets, err = s.clusters(settings, in)
	case "clusterDecisionResource", "scmProvider", "pullRequest", "plugin":
		const message = "the %s generator needs a cluster or a service, so its Applications were not checked"
		const help = "to check them, lint a copy that has a list generator in its place"
		err = s.Unchecked(settings, message, name).WithHelp(help)
	default:
		const message = "Slipway does not know the generator %q, so its Applications were not checked"
		err = s.Unchecked(settings, message, name)
	}
	if err != nil {
		return nil, err
	}
	if err := s.SpendBytes(generator, fill.SizeOf(yamlnode.NewList(sets...))); err != nil {
		return nil, err
	}
	return s.selectFrom(sets, yamlnode.Get(generator, "selector"), in.outer)
}
