package kyverno

import (
	"errors"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// The controllers that make pods and claims have these accounts in kube-system, and so these groups.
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
			return lists(names, prefix, name) || lists(groups, prefix, controllerGroups...)
		}
		if isListed("") && !isListed("!") {
			exempt++
		}
	}
	return exempt
}

// lists reports whether one of the wildcards between commas has a prefix, and after it matches one of the names.
func lists(wildcards, prefix string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(wildcards, ","), func(written string) bool {
		wildcard, hasPrefix := strings.CutPrefix(strings.TrimSpace(written), prefix)
		matches := func(name string) bool { return pattern.Wildcard(strings.TrimSpace(wildcard), name) }
		return hasPrefix && slices.ContainsFunc(names, matches)
	})
}

// admitsUser takes whoever deploys not to be exempt.
func (f *filter) admitsUser(r *policy.Request) policy.Answer {
	switch {
	case !r.IsDependent || f.exempt == 0:
		return policy.Yes
	case f.exempt < len(controllers):
		return policy.Maybe(errSomeControllers)
	}
	return policy.No
}
