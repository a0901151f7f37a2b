// Package deploy checks what Flux and Argo CD demand of a cluster's objects, beyond what the server does.
package deploy

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
)

// Family has the rules of the controllers. The builders report under them too.
var Family = check.Family{
	Rules: []*finding.Rule{finding.GitOpsInvalid, finding.UndefinedVariable, finding.EmptyGenerator},
	Start: func(scope *check.Scope) check.Checker {
		c := newCluster(scope)
		return check.Checker{Check: c.check}
	},
}

func (c *cluster) check(s *check.Subject) {
	if s.Unit.Cluster == "" || s.Unfinished() {
		return
	}
	checkNamespace(s)
	c.checkFlux(s)
	c.checkArgo(s)
}

func checkNamespace(s *check.Subject) {
	if s.Unit.Apply.NeedsNamespace && s.Namespace() == "" && s.Unit.Namespace == "" && s.Scope.Catalog.Scope(s.GroupKind()) == openapi.Namespaced {
		f := s.Finding(finding.GitOpsInvalid, cmp.Or(s.Get("metadata"), s.Node), "the object gets no namespace, so it cannot be applied")
		s.Add(f.WithHelp("give it one, or give one to what deploys it: Flux's targetNamespace, or Argo CD's destination"))
	}
}
