package order

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// The keys under which Argo CD's ConfigMap, and its operator's custom resource, define custom health checks.
const (
	customizations = "resource.customizations"
	operatorChecks = "resourceHealthChecks"
)

// healthCheckDocuments holds the documents that may define custom health checks.
// They are searched as text, so that a check within a chart's values is found too.
type healthCheckDocuments struct {
	documents []*yamltext.Document
	known     lazy.Map[schema.GroupKind, bool]
}

var argoHealthChecks = check.Once(func(run *check.Run) *healthCheckDocuments {
	checks := &healthCheckDocuments{}
	for _, u := range run.Units {
		if u.Mentions(customizations) || u.Mentions(operatorChecks) {
			checks.documents = append(checks.documents, u.Documents().Documents...)
		}
	}
	return checks
})

// has reports whether Argo CD has a custom health check for a kind.
func (h *healthCheckDocuments) has(kind schema.GroupKind) bool {
	return h.known.Get(kind, func(schema.GroupKind) bool {
		name := func(separator string) string { return strings.TrimPrefix(kind.Group+separator+kind.Kind, separator) }
		return slices.ContainsFunc(h.documents, func(d *yamltext.Document) bool {
			return d.Mentions(customizations+".health."+name("_")) ||
				d.Mentions(customizations+":") && d.Mentions(name("/")+":") && d.Mentions("health.lua") ||
				d.Mentions(operatorChecks) && d.Mentions("kind: "+kind.Kind)
		})
	})
}
