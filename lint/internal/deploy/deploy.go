// Package deploy checks what Flux and Argo CD demand of a cluster's objects, beyond what the server does.
package deploy

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/openapi"
)

// Family has the rules of the controllers. The builders report their findings under these rules too.
var Family = check.Family{
	Rules: []*finding.Rule{
		finding.GitOpsInvalid,
		finding.UndefinedVariable,
		finding.NotAsWritten,
		finding.EmptyGenerator,
		finding.EmptySource,
		ignoredSetting,
	},
	Check:  checkSettings,
	Relate: relate,
}

// relation checks one object against the Flux and Argo CD objects of its cluster.
type relation struct {
	*check.Cluster
	entry    *index.Entry
	findings []finding.Finding
}

// relate parses only the controllers' own objects, and those that have a finding.
func relate(c *check.Cluster, e *index.Entry) []finding.Finding {
	if e.Unit().Cluster == "" || e.Unfinished() || e.Unit().Unreached {
		return nil
	}
	r := relation{Cluster: c, entry: e}
	r.checkNamespace()
	r.checkFlux()
	r.checkArgo()
	return r.findings
}

func (r *relation) report(rule *finding.Rule, at *yaml.Node, help, format string, args ...any) {
	r.findings = append(r.findings, r.entry.Object().Finding(rule, at, format, args...).WithHelp(help))
}

func (r *relation) get(keys ...string) *yaml.Node { return r.entry.Object().Get(keys...) }

func (r *relation) subject() *check.Subject { return r.NewSubject(r.entry, r.entry.Object()) }

func (r *relation) checkNamespace() {
	e := r.entry
	u := e.Unit()
	if u.Apply.NeedsNamespace && e.Namespace == "" && u.Namespace == "" && e.Scope == openapi.Namespaced {
		const help = "give it one, or give one to what deploys it: Flux's targetNamespace, or Argo CD's destination"
		at := cmp.Or(r.get("metadata"), r.get())
		r.report(finding.GitOpsInvalid, at, help, "the object gets no namespace, so it cannot be applied")
	}
}
