// Package order finds out whether Flux or Argo CD can bring a new cluster to its end state.
//
// A deployment is a graph of events: a stage of a unit is applied, or an object becomes ready. The controllers retry,
// so whatever can happen does happen, and a missing dependsOn is no fault. Only a cycle of needs never ends.
package order

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var rule = &finding.Rule{
	Name: "gitops/order", Severity: finding.Warning,
	Reason: "A first deployment cannot finish in this order: a dry run needs what the same unit makes, " +
		"or a wave or a dependency waits for a later one.",
	Remedy: "Deploy what is needed from an earlier unit or wave. If it is made by hand first, give it with --existing.",
}

// Family checks the order of a first deployment.
var Family = check.Family{Rules: []*finding.Rule{rule}, Finish: finish}

func finish(c *check.Cluster, all *index.Complete) (findings []finding.Finding) {
	if len(all.Final) == 0 || all.Final[0].Unit().Unreached {
		return nil
	}
	units := deployedUnits(c.Run)[all.Final[0].Unit().Cluster]
	if len(units) == 0 {
		return nil
	}
	d := newDeployment(c, all, units)
	type fault struct {
		referrer *index.Entry
		target   index.Ref
	}
	isReported := map[fault]bool{}
	breakCycles(d.goals, func(cycle []*need) *need {
		if exempt := d.firstExempt(cycle); exempt != nil {
			return exempt
		}
		cycle = fromCulprit(cycle)
		culprit := cycle[0]
		// A dry run and a wave may both need one CRD.
		key := fault{culprit.referrer, culprit.target}
		if key.referrer != nil && key.referrer.IsFinal() && !isReported[key] {
			isReported[key] = true
			findings = append(findings, report(cycle))
		}
		return culprit
	})
	return findings
}

// deployedUnits maps each cluster to the units that go to it, and the units that its controllers send to another.
var deployedUnits = check.Once(func(run *check.Run) map[string][]*unit.Unit {
	units := map[string][]*unit.Unit{}
	for _, u := range run.Units {
		if u.Deployer == nil || u.Cluster == "" {
			continue
		}
		units[u.Cluster] = append(units[u.Cluster], u)
		if from := cmp.Or(u.Parent.Cluster, u.Cluster); from != u.Cluster {
			units[from] = append(units[from], u)
		}
	}
	return units
})
