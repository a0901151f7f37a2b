package argocd

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// values returns the layers of values in Argo CD's order: valueFiles, values, parameters and fileParameters.
func (s *source) values() ([]helm.Layer, error) {
	fromFiles, err := s.valueFiles()
	if err != nil {
		return nil, err
	}
	own, err := s.ownValues()
	if err != nil {
		return nil, err
	}
	fileParameters, err := s.fileParameters()
	layers := slices.Concat(fromFiles, own, s.parameters(false), s.parameters(true), fileParameters)
	if s.Unit.HasPlaceholders && placeholder.In(string(yamlnode.AppendJSON(nil, s.spec)), placeholder.Variable) {
		layers = append(layers, helm.Layer{Unknown: true, Placeholders: true})
	}
	return layers, err
}

// locateAllAt returns a function that locates every value of a layer at one node.
func (s *source) locateAllAt(at *yaml.Node) func([]yamlnode.Step) finding.Location {
	inexact := s.MadeFrom(at, &yaml.Node{})
	return func([]yamlnode.Step) finding.Location { return s.LocationOf(inexact) }
}

// ownValues returns valuesObject or, only if that is not set, the YAML in the string values.
func (s *source) ownValues() ([]helm.Layer, error) {
	values := s.get("helm", "valuesObject")
	text := s.get("helm", "values")
	if yamlnode.IsNull(values) {
		tree := gitops.FirstTreeIn(yamlnode.Text(text))
		switch {
		case tree == nil:
			return nil, nil
		case tree.Root == nil:
			flaw := tree.Flaws[0]
			f := s.Invalid(text, "the values are not YAML: %s", flaw.Message)
			return nil, f.WithHelp(flaw.Help).In(s.LocateLine(text, finding.LocationOf(flaw.Span)))
		case !yamlnode.IsMapping(tree.Root):
			return nil, s.Invalid(text, "the values are not a mapping")
		}
		inner := manifest.WholeTree(tree)
		values = s.WithOrigin(tree.Root, func(n *yaml.Node) finding.Location {
			at := unit.FieldAt(inner, inner.Steps(n))
			if location, found := s.LocationInText(text, at); found {
				return location
			}
			return s.LocateLine(text, at.AsWritten())
		})
	}
	return []helm.Layer{{Node: values, Locate: s.Locator(values)}}, nil
}

// comma matches a comma, escaped or not. Argo CD escapes each in a parameter, unless that is a list in braces.
var comma = lazy.Regexp(`\\?,`)

// parameters returns the parameters for --set or, with asText, those for --set-string.
func (s *source) parameters(asText bool) (layers []helm.Layer) {
	for _, parameter := range yamlnode.Items(s.get("helm", "parameters")) {
		if yamlnode.IsTrue(yamlnode.Get(parameter, "forceString")) != asText {
			continue
		}
		value := s.expand(yamlnode.TextAt(parameter, "value"))
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = comma().ReplaceAllLiteralString(value, `\,`)
		}
		at := cmp.Or(yamlnode.Get(parameter, "value"), parameter)
		layers = append(layers, helm.Layer{
			Set:       yamlnode.TextAt(parameter, "name") + "=" + value,
			AsText:    asText,
			Locate:    s.locateAllAt(at),
			LocateKey: s.locateAllAt(cmp.Or(yamlnode.Get(parameter, "name"), parameter)),
		})
	}
	return layers
}
