package celpolicy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

var errCustomWorkload = errors.New("it looks for the pods of a custom workload")

// ruleFor applies the matchConstraints, and returns the rule for a request, or nil. An error says why it is unknown
// whether the policy applies. The rule may then be nil too, if none can be run.
func (p *installed) ruleFor(r *policy.Request) (*rule, error) {
	found, problem := p.ruleForResource(r)
	if found == nil && problem == nil || matchesAny(p.MatchConstraints.ExcludeResourceRules, r) {
		return nil, nil
	}
	applies := p.inScope(r).And(p.selects(r))
	if applies == policy.No {
		return nil, nil
	}
	return found, cmp.Or(problem, applies.Unknown)
}

func (p *installed) ruleForResource(r *policy.Request) (*rule, error) {
	for _, rule := range p.rules {
		switch {
		case !matchesAny(rule.resources, r):
		case rule.program == nil:
			return nil, errCustomWorkload
		default:
			return rule, nil
		}
	}
	if how := p.MatchConstraints.MatchPolicy; how != nil && *how == registration.Exact {
		return nil, nil
	}
	// The server converts an object to a version that the webhook asks for.
	for _, named := range p.MatchConstraints.ResourceRules {
		for _, version := range named.APIVersions {
			if version != r.Resource.Version && matches(named, r, r.Resource.GroupResource().WithVersion(version)) &&
				r.Cluster.Lookup(r.Kind.GroupKind().WithVersion(version)) != nil {
				return nil, fmt.Errorf("it needs an object converted to %s", version)
			}
		}
	}
	return nil, nil
}

// inScope decides whether a request is in the policy's scope: its namespace if it has one, or the whole cluster.
func (p *installed) inScope(r *policy.Request) policy.Answer {
	if !p.isNamespaced {
		return policy.Yes
	}
	own := p.source.KnownNamespace()
	if err := expr.Unfilled(own); err != nil && r.Namespace != "" && r.Namespace != own {
		return policy.Maybe(err)
	}
	return r.InOwnNamespace(own)
}

// selects applies the object selector and the namespace selector.
func (p *installed) selects(r *policy.Request) policy.Answer {
	if p.unfilled != nil {
		return policy.Maybe(p.unfilled)
	}
	isSelected := r.HasLabels(p.MatchConstraints.ObjectSelector)
	return policy.Known(isSelected).And(policy.AnswerOf(r.InNamespaces(p.MatchConstraints.NamespaceSelector)))
}

func matchesAny(all []registration.NamedRuleWithOperations, r *policy.Request) bool {
	return slices.ContainsFunc(all, func(named registration.NamedRuleWithOperations) bool {
		return matches(named, r, r.Resource)
	})
}

func matches(named registration.NamedRuleWithOperations, r *policy.Request, resource schema.GroupVersionResource) bool {
	if !slices.Contains(named.APIGroups, resource.Group) && !slices.Contains(named.APIGroups, "*") {
		return false
	}
	request := admission.NewAttributesRecord(
		nil, nil, r.Kind, r.Namespace, r.Name, resource, "", r.Operation, nil, false, nil)
	matcher := rules.Matcher{Rule: named.RuleWithOperations, Attr: request}
	return matcher.Matches() && (len(named.ResourceNames) == 0 || slices.Contains(named.ResourceNames, r.Name))
}
