package argocd

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// mergeByKeys runs a merge generator. Each result of a later generator overrides the first generator's result
// that has the same merge keys.
func (s *set) mergeByKeys(settings *yaml.Node, in scope) (sets []*yaml.Node, err error) {
	generators := yamlnode.Items(yamlnode.Get(settings, "generators"))
	keys := yamlnode.Items(yamlnode.Get(settings, "mergeKeys"))
	if len(generators) < 2 || len(keys) == 0 {
		return nil, s.Invalid(settings, "a merge takes at least two generators and one of mergeKeys")
	}
	if in, err = s.withSingledOutClusters(in, generators, keys); err != nil {
		return nil, err
	}
	indices := map[string]int{}
	for round, generator := range generators {
		generated, err := s.generate(generator, in)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, parameters := range generated {
			identity := identityOf(parameters, keys)
			if seen[identity] && aliasIn(parameters) == "" { // two stub clusters need not both exist
				return nil, s.Invalid(parameters, "two sets of parameters of one generator have the same merge keys")
			}
			seen[identity] = true
			if round == 0 {
				indices[identity] = len(sets)
				sets = append(sets, parameters)
			} else if i, inFirst := indices[identity]; inFirst {
				sets[i] = overlay(s.NodeBuilder, sets[i], parameters)
			}
			if err := s.SpendBytes(settings, len(identity)); err != nil {
				return nil, err
			}
		}
		if round == 0 {
			in.stubs = s.stubsOf(sets, keys)
			in.overrides = true
		}
	}
	return sets, nil
}

// withSingledOutClusters gives a merge's first generator a stub for each cluster that the later generators single out.
func (s *set) withSingledOutClusters(in scope, generators, keys []*yaml.Node) (scope, error) {
	if len(s.secrets) > 0 || in.overrides || !hasClusters(yamlnode.NewList(generators[0])) {
		return in, nil
	}
	for _, generator := range generators[1:] {
		sets, err := s.generate(generator, scope{outer: in.outer, depth: in.depth})
		if err != nil {
			return in, err
		}
		in.stubs = slices.Concat(in.stubs, s.singledOutBy(sets, keys))
	}
	return in, nil
}

// identityOf joins the values that some parameters have for the merge keys.
func identityOf(parameters *yaml.Node, keys []*yaml.Node) string {
	var identity []byte
	for _, key := range keys {
		if value := yamlnode.Get(parameters, key.Value); !yamlnode.IsNull(value) {
			identity = yamlnode.AppendJSON(identity, value)
		}
		identity = append(identity, ',')
	}
	return string(identity)
}

// singledOutBy lists the clusters that the merge keys of some generated parameters refer to.
func (s *set) singledOutBy(sets, keys []*yaml.Node) (singledOut []stubCluster) {
	for _, parameters := range sets {
		var c stubCluster
		for _, key := range keys {
			value := yamlnode.Get(parameters, key.Value)
			if value == nil || value.Kind != yaml.ScalarNode {
				continue
			}
			switch label, isLabel := strings.CutPrefix(key.Value, labelPrefix); {
			case key.Value == "name":
				c.name = value
			case key.Value == "nameNormalized":
				c.nameNormalized = value
			case key.Value == "server":
				c.server = value
			case isLabel:
				if r, err := labels.NewRequirement(label, selection.Equals, []string{value.Value}); err == nil {
					c.requirements = append(c.requirements, *r)
				}
			}
		}
		if !c.isListed() && len(c.requirements) == 0 {
			continue
		}
		if generated, isStub := s.stubs[aliasIn(parameters)]; isStub {
			c = generated
		}
		c.isSingledOut = true
		singledOut = append(singledOut, c)
	}
	return singledOut
}

// stubsOf lists the stubs that some parameters were generated for, or that their merge keys refer to.
func (s *set) stubsOf(sets, keys []*yaml.Node) (found []stubCluster) {
	for _, parameters := range sets {
		if c, isStub := s.stubs[aliasIn(parameters)]; isStub {
			found = append(found, c)
		} else {
			found = append(found, s.singledOutBy([]*yaml.Node{parameters}, keys)...)
		}
	}
	return found
}
