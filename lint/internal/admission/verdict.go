package admission

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// Verdict is the server's, with the cluster's default plugins and mutating policies. It must not be changed.
var Verdict = check.NewResult(func(s *check.Subject) *apiserver.Verdict {
	cluster := setUpOf(s.Cluster)
	steps := &apiserver.Admission{
		Server:           s.Cluster.Server,
		Lookup:           s.Cluster.Lookup,
		Plugins:          plugins.Chain{Objects: objects{s.Cluster}},
		HasPolicies:      cluster.hasPolicies(),
		HasStrictAccount: cluster.hasStrictAccount,
	}
	if len(cluster.mutating) > 0 {
		steps.Policies = mutator{newDispatcher(s), steps}
	}
	return s.AskServer(steps)
})

// setUp is what a cluster's objects add to its admission.
type setUp struct {
	validating []*validatingPolicy
	mutating   []*mutatingPolicy
	converter  admission.ObjectInterfaces
	// hasStrictAccount says that a ServiceAccount may forbid its pods some Secrets.
	hasStrictAccount bool
}

var setUpOf = check.PerCluster(func(v *check.View) *setUp {
	cluster := &setUp{
		validating:       loadValidating(objects{v}),
		mutating:         loadMutating(objects{v}),
		hasStrictAccount: len(v.Search(schema.GroupKind{Kind: "ServiceAccount"}, plugins.StrictAccountAnnotation)) > 0,
	}
	if cluster.hasPolicies() {
		cluster.converter = apiserver.Converter(v.Catalog())
	}
	return cluster
})

func (c *setUp) hasPolicies() bool { return len(c.validating)+len(c.mutating) > 0 }

// DependentRefused is the rule for the refusal of a dependent, whichever step refuses it.
var DependentRefused = &finding.Rule{
	Name: "pod/refused", Severity: finding.Warning,
	Reason: "The workload is stored, but the pods or claims that its controller makes are refused, or exceed a quota.",
	Remedy: "Correct the template or the name as the message says, or raise the limit.",
}

// Dependents lists the pod and the claims of an object that will be stored as it is written. It needs Verdict.
func Dependents(s *check.Subject) []apiserver.Dependent {
	verdict := Verdict.Of(s)
	if !verdict.Decoded() || len(verdict.Faults) > 0 || len(verdict.Errors) > 0 || s.HasErrors() {
		return nil
	}
	return verdict.Dependents()
}

// Lead starts a message about a dependent.
func Lead(dependent apiserver.Dependent) string {
	if dependent.Kind() == "Pod" {
		return "its pods will be refused: "
	}
	return "its claims will be refused: "
}
