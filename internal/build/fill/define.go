package fill

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// define is a unit.Definer that finds where a parameter in one of the set's templates is set.
func (s *Set) define(use unit.VariableUse) (locations []finding.Location) {
	name := cmp.Or(use.DottedName("{{", "}}"), use.DottedName("<<", ">>"))
	if name == "" || !s.cluster.IsWrittenAt(s.Object, s.Get("spec"), name, use) {
		return nil
	}
	for _, parameters := range s.bound {
		if parameter := s.parameterAt(parameters, name); parameter != nil {
			locations = append(locations, s.LocationOf(parameter).OfKey())
		}
	}
	return locations
}

// parameterAt returns the parameter that a dotted name refers to, or nil.
// In a Go template, the name starts with ".", "$." or "inputs.", each of which means all the parameters.
func (s *Set) parameterAt(parameters *yaml.Node, name string) *yaml.Node {
	if s.GoTemplates == nil {
		return yamlnode.Get(parameters, name)
	}
	start, fields, _ := strings.Cut(name, ".")
	if start != "" && start != "$" && start != "inputs" {
		return nil
	}
	return yamlnode.Get(parameters, strings.Split(fields, ".")...)
}
