package admission

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

// Verdict is the server's verdict on an object, with the cluster's default plugins and mutating policies.
// It must not be changed.
var Verdict = check.NewResult(func(s *check.Subject) *apiserver.Verdict {
	cluster := configurationOf(s.Cluster)
	steps := &apiserver.Admission{
		Server:           s.Cluster.Server,
		Lookup:           s.Cluster.Lookup,
		Plugins:          plugins.Chain{Objects: stored.Objects{Cluster: s.Cluster}},
		HasPolicies:      cluster.hasPolicies(),
		HasStrictAccount: cluster.hasStrictAccount,
	}
	if len(cluster.mutating) > 0 {
		steps.Policies = mutator{newDispatcher(s), steps}
	}
	if len(cluster.engineMutating) > 0 {
		steps.Webhooks = newDispatcher(s).mutateByEngines
	}
	return s.AskServer(steps)
})

// configuration is a cluster's admission configuration: the policies and accounts among its objects.
type configuration struct {
	validating []*validatingPolicy
	mutating   []*mutatingPolicy
	// engineValidating and engineMutating are the policies of Kyverno and Gatekeeper.
	engineValidating, engineMutating []*enginePolicy
	// sources are the manifests of all these policies.
	sources []*index.Entry
	// hasStrictAccount is true if a ServiceAccount may limit the Secrets that its pods can mount.
	hasStrictAccount bool
}

var configurationOf = check.PerCluster(func(v *check.View) *configuration {
	strictAccounts := v.Search(schema.GroupKind{Kind: "ServiceAccount"}, plugins.StrictAccountAnnotation)
	cluster := &configuration{
		validating:       loadValidating(v),
		mutating:         loadMutating(v),
		hasStrictAccount: len(strictAccounts) > 0,
	}
	cluster.engineMutating, cluster.engineValidating = loadEngines(v)
	for _, p := range cluster.mutating {
		cluster.sources = append(cluster.sources, p.source)
	}
	for _, p := range cluster.validating {
		cluster.sources = append(cluster.sources, p.source)
	}
	for _, p := range slices.Concat(cluster.engineMutating, cluster.engineValidating) {
		cluster.sources = append(cluster.sources, p.Source)
	}
	return cluster
})

func (c *configuration) hasPolicies() bool { return len(c.sources) > 0 }

func (c *configuration) mutates() bool { return len(c.mutating)+len(c.engineMutating) > 0 }

var converterOf = check.PerCluster(func(v *check.View) admission.ObjectInterfaces {
	return apiserver.Converter(v.Catalog())
})

// DependentRefused is the rule for the refusal of a dependent, whichever step refuses it.
var DependentRefused = &finding.Rule{
	Name: "pod/refused", Severity: finding.Warning,
	Reason: "The workload is stored, but the pods or claims that its controller makes are refused, or exceed a quota.",
	Remedy: "Correct the template or the name as the message says, or raise the limit.",
}

// Dependents lists the pod and the claims that controllers make for an object. It returns nil for an object with
// errors. The calling family must have Verdict among its Needs.
func Dependents(s *check.Subject) []apiserver.Dependent {
	verdict := Verdict.Of(s)
	if !verdict.Decoded() || len(verdict.Faults) > 0 || len(verdict.Errors) > 0 || s.HasErrors() {
		return nil
	}
	return verdict.Dependents()
}

// RefusalPrefix returns the start of a message about a refused dependent, such as "its pods will be refused: ".
func RefusalPrefix(dependent apiserver.Dependent) string {
	return "its " + nounFor(dependent) + " will be refused: "
}

func nounFor(dependent apiserver.Dependent) string {
	if dependent.Kind() == "Pod" {
		return "pods"
	}
	return "claims"
}
