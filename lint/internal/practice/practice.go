// Package practice gives advice on what Kubernetes accepts and one may regret.
// Only near-certain mistakes are on by default.
package practice

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// advice is a rule with the function that reports it, for each container or for each object.
type advice struct {
	finding.Rule
	container func(rule *finding.Rule, s *check.Subject, pod pods.Template, c pods.Container)
	object    func(rule *finding.Rule, s *check.Subject)
}

// Family has all the advice.
var Family = check.Family{Rules: rules(), Check: advise, Record: keepReplicas, Finish: reportBlockingBudgets}

func rules() (all []*finding.Rule) {
	for _, a := range slices.Concat(containerAdvice, objectAdvice) {
		all = append(all, &a.Rule)
	}
	return all
}

func advise(s *check.Subject) {
	for _, a := range objectAdvice {
		if s.Cluster.Enabled[&a.Rule] {
			a.object(&a.Rule, s)
		}
	}
	for _, pod := range s.Templates() {
		if !s.IsCompleteTemplate(pod) {
			continue
		}
		for _, container := range pod.Containers() {
			for _, a := range containerAdvice {
				if s.Cluster.Enabled[&a.Rule] {
					a.container(&a.Rule, s, pod, container)
				}
			}
		}
	}
}
