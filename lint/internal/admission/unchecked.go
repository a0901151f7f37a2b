package admission

import (
	"errors"
	"fmt"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var policyUnchecked = &finding.Rule{
	Name: "admission/unchecked", Severity: finding.Warning,
	Reason: "A policy may match some objects and was not run on them. " +
		"It needs the user, the network, JMESPath, or a Namespace or another object that is not at hand.",
	Remedy: "Give what it lacks with --existing, or pipe the output of slipway show into the engine's own program.",
}

// leftOut is the fact that a policy was not run on an object. It names the policy, since it outlives the cluster.
type leftOut struct {
	policy policyName
	why    error
	// remedy is nil for the server's own policies.
	remedy *finding.Remedy
}

// policyName has the text too, since plain folders side by side may each have a policy of one name.
type policyName struct {
	name index.FullName
	text index.Text
}

func nameOf(e *index.Entry) policyName { return policyName{e.FullName(), e.Text()} }

// leaveOut counts the subject as unchecked, and keeps the reason for the report.
func (d *dispatcher) leaveOut(policy *index.Entry, remedy *finding.Remedy, why error) {
	d.subject.MarkUnchecked()
	d.subject.Keep(leftOut{nameOf(policy), why, remedy})
}

// skip is leaveOut for the server's own policies. It returns errSkipped.
func (d *dispatcher) skip(policy *boundPolicy, format string, args ...any) error {
	d.leaveOut(policy.source, nil, fmt.Errorf(format, args...))
	return errSkipped
}

// reportLeftOut gives one reason for each policy that was not run on some object: the same on every run.
func reportLeftOut(c *check.Cluster, all *index.Complete) (findings []finding.Finding) {
	first := map[policyName]leftOut{}
	for _, e := range all.All {
		for fact := range index.Facts[leftOut](e) {
			if known, isKnown := first[fact.policy]; !isKnown || fact.why.Error() < known.why.Error() {
				first[fact.policy] = fact
			}
		}
	}
	for _, source := range setUpOf(c.View()).sources {
		if fact, isLeftOut := first[nameOf(source)]; isLeftOut {
			delete(first, fact.policy) // an engine may make several policies of one manifest
			findings = append(findings, fact.on(source.Object()))
		}
	}
	return findings
}

func (l leftOut) on(policy *manifest.Object) finding.Finding {
	message, remedy := "this policy cannot be judged offline: "+l.why.Error(), l.remedy
	if errors.Is(l.why, errElsewhere) {
		message, remedy = l.why.Error(), finding.GivePolicies
	}
	f := policy.Finding(policyUnchecked, policy.Get("metadata", "name"), "%s", message).OfCountedObjects()
	if remedy == nil {
		return f
	}
	return f.WithHelp(remedy.Help).Lacking(policy.Name(), remedy)
}
