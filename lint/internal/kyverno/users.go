package kyverno

import (
	"errors"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// The controllers that make pods and claims. Each has a ServiceAccount in kube-system, and so is in these groups.
var (
	controllers      = []string{"daemon-set", "job", "replicaset", "replication", "statefulset"}
	controllerGroups = []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:kube-system"}

	errSomeControllers = errors.New("it depends on which controller makes a pod, since Kyverno exempts some")
)

// countExempt counts the controllers that the ConfigMap exempts.
func countExempt(names, groups string) (exempt int) {
	for _, controller := range controllers {
		name := "system:serviceaccount:kube-system:" + controller + "-controller"
		isListed := func(prefix string) bool {
			return listMatches(names, prefix, name) || listMatches(groups, prefix, controllerGroups...)
		}
		if isListed("") && !isListed("!") {
			exempt++
		}
	}
	return exempt
}

// listMatches reports whether a comma-separated list has a wildcard that matches one of the names.
// Only the entries that start with prefix count, and the prefix is not part of the wildcard.
func listMatches(wildcards, prefix string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(wildcards, ","), func(written string) bool {
		wildcard, hasPrefix := strings.CutPrefix(strings.TrimSpace(written), prefix)
		matches := func(name string) bool { return pattern.Wildcard(strings.TrimSpace(wildcard), name) }
		return hasPrefix && slices.ContainsFunc(names, matches)
	})
}

// admitsUser decides whether the request's user is subject to the policies. Whoever deploys is assumed to be.
func (f *filter) admitsUser(r *policy.Request) policy.Answer {
	switch {
	case !r.IsDependent || f.exemptControllers == 0:
		return policy.Yes
	case f.exemptControllers < len(controllers):
		return policy.Maybe(errSomeControllers)
	}
	return policy.No
}
