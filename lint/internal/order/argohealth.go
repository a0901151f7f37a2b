package order

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// The words under which Argo CD's ConfigMap, and its operator's resource, have tests of health.
const (
	customizations = "resource.customizations"
	operatorChecks = "resourceHealthChecks"
)

// healthTests are the documents that may have such tests. They are searched as text, to reach a chart's values.
type healthTests struct {
	documents []*yamltext.Document
	known     lazy.Map[schema.GroupKind, bool]
}

var argoHealthTests = check.Once(func(run *check.Run) *healthTests {
	tests := &healthTests{}
	for _, u := range run.Units {
		if u.Mentions(customizations) || u.Mentions(operatorChecks) {
			tests.documents = append(tests.documents, u.Documents().Documents...)
		}
	}
	return tests
})

func (t *healthTests) has(kind schema.GroupKind) bool {
	return t.known.Get(kind, func(schema.GroupKind) bool {
		name := func(separator string) string { return strings.TrimPrefix(kind.Group+separator+kind.Kind, separator) }
		return slices.ContainsFunc(t.documents, func(d *yamltext.Document) bool {
			return d.Mentions(customizations+".health."+name("_")) ||
				d.Mentions(customizations+":") && d.Mentions(name("/")+":") && d.Mentions("health.lua") ||
				d.Mentions(operatorChecks) && d.Mentions("kind: "+kind.Kind)
		})
	})
}
