// Package gatekeeper runs Gatekeeper's constraints, as its webhook would with its default flags.
package gatekeeper

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/template"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Engine is Gatekeeper's webhook.
var Engine = policy.Engine{Load: load, Remedy: finding.RunGator}

const (
	domain = "gatekeeper.sh"
	// MutatorGroup is the API group of Assign, AssignImage, AssignMetadata and ModifySet.
	MutatorGroup = "mutations." + domain
)

func load(cluster *check.View) (policies []policy.Policy) {
	objects := cluster.OfProject(domain)
	if !slices.ContainsFunc(objects, isPolicy) {
		return nil
	}
	installed := installationOf(cluster)
	for _, e := range objects {
		switch e.Group {
		case MutatorGroup:
			policies = append(policies, policy.Policy{Source: e, Mutate: installed.mutatorFor(mutatorOf(cluster, e))})
		case template.ConstraintGroup:
			if c := newConstraint(cluster, e, templateOf(e, objects), installed); c != nil {
				policies = append(policies, policy.Policy{Source: e, Validate: c.validate})
			}
		}
	}
	return policies
}

// templateOf returns the template that defines a constraint's kind, or nil. Of several it takes the nearest, since
// sibling folders may each have their own.
func templateOf(constraint *index.Entry, objects []*index.Entry) (nearest *index.Entry) {
	for _, e := range objects {
		defines := e.Definition != nil && e.Definition.Kind == constraint.Kind
		nearness := func(template *index.Entry) int { return index.CountCommonFolders(template, constraint) }
		if defines && (nearest == nil || nearness(e) >= nearness(nearest)) {
			nearest = e
		}
	}
	return nearest
}

// isPolicy reports whether an object is a constraint or a mutator.
func isPolicy(e *index.Entry) bool {
	return e.Group == template.ConstraintGroup || e.Group == MutatorGroup
}

// specOf decodes as much of an object's spec as it can. The faults are reported when the object itself is linted.
func specOf[Spec any](o *manifest.Object) *Spec { return decoded[Spec](o.Get("spec")) }

func decoded[T any](n *yaml.Node) *T {
	value := new(T)
	if n != nil {
		yamlnode.Decode(n, value)
	}
	return value
}

func hasVariables(n *yaml.Node) bool { return slices.ContainsFunc(yamlnode.Texts(n), isUnfilled) }
