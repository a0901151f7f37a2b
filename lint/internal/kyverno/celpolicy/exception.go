package celpolicy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// exception is a PolicyException.
type exception struct {
	exceptionSpec
	name    string
	program *expr.Program
	// uncertain is set if the exception may not hold although it matches, and says why.
	uncertain error
}

type exceptionSpec struct {
	PolicyRefs      []policyRef                   `json:"policyRefs"`
	MatchConditions []registration.MatchCondition `json:"matchConditions"`
	Images          []string                      `json:"images"`
	AllowedValues   []string                      `json:"allowedValues"`
	ExpiresAt       string                        `json:"expiresAt"`
}

type policyRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

var exceptionOf = check.PerText(func(object *manifest.Object) *exception {
	e := &exception{name: yamlnode.TextAt(object.Node, "metadata", "name")}
	e.uncertain = decode(object.Get("spec"), &e.exceptionSpec)
	e.uncertain = cmp.Or(e.uncertain, expr.Unfilled(fmt.Sprint(e.Images, e.AllowedValues)))
	if e.ExpiresAt != "" {
		e.uncertain = errors.New("it expires, which depends on the clock")
	}
	e.program = expr.New(expr.Spec{Conditions: e.MatchConditions, Environment: clusterEnvironment})
	return e
})

func exceptionsTo(source *index.Entry, all []*exception) []*exception {
	return slices.DeleteFunc(slices.Clone(all), func(e *exception) bool {
		return !slices.Contains(e.PolicyRefs, policyRef{source.Kind, source.Name})
	})
}

// exemption is what a policy's exceptions grant to a request.
type exemption struct {
	// isWhole is true if the policy does not apply at all.
	isWhole bool
	// images and values are what the policy's expressions read as exceptions.allowedImages and allowedValues.
	images, values []string
	// uncertain is set if it is unknown whether some exception applies, and says why.
	uncertain error
	// failure is set if an exception's conditions fail with an error that a cluster would meet too.
	failure error
}

// applyExceptions evaluates the policy's exceptions.
// Their conditions see the object itself, even if it is a pod controller.
func (p *installed) applyExceptions(others *lookups) (granted exemption) {
	for _, e := range p.exceptions {
		matches, err := others.start(e.program, map[string]any{}).Matches()
		if errors.Is(err, policy.ErrOpenNamespace) {
			others.run = others.run.InOtherNamespace()
			matches, err = others.run.Matches()
		}
		if matches {
			err = e.uncertain
		}
		switch {
		case expr.IsNotRun(err):
			why := fmt.Errorf("the PolicyException %q may apply, and %w", e.name, err)
			granted.uncertain = cmp.Or(granted.uncertain, why)
		case err != nil && p.FailurePolicy != registration.Ignore:
			granted.failure = cmp.Or(granted.failure, fmt.Errorf("in the PolicyException %q: %w", e.name, err))
		case matches && len(e.Images)+len(e.AllowedValues) == 0:
			return exemption{isWhole: true}
		case matches:
			granted.images = append(granted.images, e.Images...)
			granted.values = append(granted.values, e.AllowedValues...)
		}
	}
	return granted
}
