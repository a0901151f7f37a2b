package kustomize

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// generatedKinds names the kinds that generators make, since their files need not name them.
const generatedKinds = "ConfigMap Secret"

// postponed returns a build with only the texts that a kustomization and its charts would be built from.
func (p *project) postponed(root *layer) (unit.Built, error) {
	var own unit.Built
	var charts []unit.Built
	for _, l := range root.all() {
		for _, f := range l.files() {
			text, _ := p.input.Files.Read(f.path) // the build reports a file that cannot be read
			own.Postponed = append(own.Postponed, text)
		}
		if len(l.ConfigMapGenerator)+len(l.SecretGenerator)+len(l.Generators) > 0 {
			own.Postponed = append(own.Postponed, []byte(generatedKinds))
		}
		for _, c := range l.charts {
			chart, err := p.render(p.input, c, c.Namespace)
			if err != nil {
				return unit.Built{}, err
			}
			charts = append(charts, chart)
		}
	}
	return unit.Merge(append(charts, own)...), nil
}
