package admission

import (
	"errors"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var policyUnchecked = &finding.Rule{
	Name: "admission/unchecked", Severity: finding.Warning,
	Reason: "A policy may match some objects and was not run on them. " +
		"It needs the user, the network, JMESPath, or a Namespace or another object that is not in the input.",
	Remedy: "Give what it lacks with --existing, or pipe the output of slipway show into the engine's own program.",
}

// notRun records that a policy was not run on an object. It identifies the policy by name and not by pointer, since
// the record may be kept for later runs.
type notRun struct {
	policy policyName
	why    error
	// remedy is nil for the server's own policies.
	remedy *finding.Remedy
}

// policyName identifies a policy. It includes the text, since sibling folders may each have a policy of one name.
type policyName struct {
	name index.FullName
	text index.TextKey
}

func nameOf(e *index.Entry) policyName { return policyName{e.FullName(), e.TextKey()} }

// recordNotRun counts the subject as unchecked, and keeps the reason for the report.
func (d *dispatcher) recordNotRun(policy *index.Entry, remedy *finding.Remedy, why error) {
	d.subject.MarkUnchecked()
	d.subject.Keep(notRun{nameOf(policy), why, remedy})
}

// skip is recordNotRun for the server's own policies. It returns errSkipped.
func (d *dispatcher) skip(policy *boundPolicy, why error) error {
	d.recordNotRun(policy.source, nil, why)
	return errSkipped
}

// reportNotRun reports each policy that was not run on some object. Of several reasons it takes the first in
// alphabetical order, so that the report is the same on every run.
func reportNotRun(c *check.Cluster, all *index.Complete) (findings []finding.Finding) {
	first := map[policyName]notRun{}
	for _, e := range all.All {
		for fact := range index.Facts[notRun](e) {
			if known, isKnown := first[fact.policy]; !isKnown || fact.why.Error() < known.why.Error() {
				first[fact.policy] = fact
			}
		}
	}
	for _, source := range configurationOf(c.View()).sources {
		if fact, wasNotRun := first[nameOf(source)]; wasNotRun {
			delete(first, fact.policy) // an engine may make several policies of one manifest
			findings = append(findings, fact.findingOn(source.Object()))
		}
	}
	return findings
}

func (n notRun) findingOn(policy *manifest.Object) finding.Finding {
	message := "this policy cannot be judged offline: " + n.why.Error()
	remedy := n.remedy
	if errors.Is(n.why, errElsewhere) {
		message = n.why.Error()
		remedy = finding.GivePolicies
	}
	f := policy.Finding(policyUnchecked, policy.Get("metadata", "name"), "%s", message).AlreadyCounted()
	if remedy == nil {
		return f
	}
	return f.WithHelp(remedy.Help).WithMissingInput(policy.Name(), remedy)
}
