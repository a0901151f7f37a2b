// Package practice gives advice on what Kubernetes accepts and one may regret.
// Only near-certain slips are on by default.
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
	start     func(rule *finding.Rule, scope *check.Scope) check.Checker
}

var table = slices.Concat(containerAdvice, objectAdvice)

// Family has all the advice.
var Family = check.Family{Rules: rules(), Start: start}

func rules() (all []*finding.Rule) {
	for _, a := range table {
		all = append(all, &a.Rule)
	}
	return all
}

func start(scope *check.Scope) check.Checker {
	var forContainers []*advice
	var checkers []check.Checker
	for _, a := range table {
		switch {
		case !scope.Enabled(&a.Rule):
		case a.container != nil:
			forContainers = append(forContainers, a)
		default:
			checkers = append(checkers, a.start(&a.Rule, scope))
		}
	}
	return check.Checker{
		Check: func(s *check.Subject) {
			for _, checker := range checkers {
				checker.Check(s)
			}
			for _, pod := range s.Templates() {
				// In a custom resource a container may be only a patch on the operator's own.
				if !s.Type.BuiltIn() && pod.Spec != s.Get("spec", "template", "spec") {
					continue
				}
				for _, container := range pod.Containers() {
					for _, a := range forContainers {
						a.container(&a.Rule, s, pod, container)
					}
				}
			}
		},
		Record: func(s *check.Subject) {
			for _, checker := range checkers {
				if checker.Record != nil {
					checker.Record(s)
				}
			}
		},
		Finish: func() (findings []finding.Finding) {
			for _, checker := range checkers {
				if checker.Finish != nil {
					findings = append(findings, checker.Finish()...)
				}
			}
			return findings
		},
	}
}
