package samples

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// fromLiterals returns values that make the templates' comparisons with a path come out each way.
func (s *Set) fromLiterals(path []string) (samples []Sample) {
	u := s.usageAt(path)
	for _, use := range u.uses {
		// A helper for values of any type compares with these words only to recognize booleans.
		isGeneric := (use.Literal == "true" || use.Literal == "false") && u.has(reads.TypeTested)
		if use.Kind != reads.Compared || use.Literal == nil || isGeneric {
			continue
		}
		for _, value := range valuesFor(use) {
			if f := s.formAt(path); f == formOf(value) || f == unknown && formOf(value) == scalar {
				samples = append(samples, Sample{Value: value, Basis: Literal})
			}
		}
	}
	return samples
}

// enumValue matches a word such as NodePort, which is a whole value even if a template tests it with contains.
var enumValue = lazy.Regexp(`^[A-Z][a-z]+[A-Za-z]+$`)

func valuesFor(comparison reads.Use) []*yaml.Node {
	value := yamlnode.FromValue(comparison.Literal)
	if n, isInt := comparison.Literal.(int); isInt {
		value = yamlnode.NewInt(int64(n))
	}
	switch comparison.Function {
	case "eq", "ne":
		return []*yaml.Node{value}
	case "contains":
		if enumValue().MatchString(value.Value) {
			return []*yaml.Node{value}
		}
	case "has", "mustHas":
		return []*yaml.Node{value, yamlnode.NewList(value)}
	case "lt", "le", "gt", "ge":
		if n, isWhole := yamlnode.Int(value); isWhole && n >= 0 {
			return []*yaml.Node{yamlnode.NewInt(n + 1), value}
		}
	}
	return nil
}
