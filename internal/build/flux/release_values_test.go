package flux

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestTargetPathWinsAsInChartValuesFromReferences(t *testing.T) {
	parse := func(text string) *yaml.Node { return gitops.FirstTree(&yamltext.Source{Text: []byte(text)}).Root }
	cases := map[string]struct {
		own     string
		sources []string
		winners string
	}{
		"at the top":              {"{a: 1}", []string{"a=2"}, ""},
		"in a mapping":            {"{a: {b: 1}}", []string{"a.b=2"}, "a.b=2"},
		"in a list":               {"{a: [{b: 1}]}", []string{"{a: [3]}", "a[0].c=2"}, "a[0].c=2"},
		"after a file with it":    {"{a: {b: 1}}", []string{"{a: {c: 1}}", "a.b=2"}, ""},
		"before a file with it":   {"{a: {b: 1}}", []string{"a.b=2", "{a: {b: 3}}"}, "a.b=2"},
		"after another target":    {"{a: {b: 1, c: 1}}", []string{"a.b=2", "a.c=2"}, "a.b=2"},
		"where no own value is":   {"{a: 1}", []string{"b.c=2"}, ""},
		"below a value, to fail":  {"{a: 1}", []string{"a.b=2"}, "a.b=2"},
		"past the end of a list":  {"{a: [1]}", []string{"a[1]=2"}, ""},
		"without any targetPaths": {"{a: 1}", []string{"{a: 2}"}, ""},
	}
	for name, c := range cases {
		var layers []helm.Layer
		for _, source := range c.sources {
			if strings.HasPrefix(source, "{") {
				layers = append(layers, helm.Layer{Node: parse(source)})
			} else {
				layers = append(layers, helm.Layer{Set: source})
			}
		}
		earlier, later := splitAround(parse(c.own), layers)
		var winners []string
		for _, layer := range later {
			winners = append(winners, layer.Set)
		}
		if got := strings.Join(winners, " "); got != c.winners || len(earlier)+len(later) != len(layers) {
			t.Errorf("%s: got %q, want %q", name, got, c.winners)
		}
	}
}
