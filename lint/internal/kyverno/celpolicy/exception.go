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
	// unsure says why it is not known whether the exception holds where it matches.
	unsure error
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
	e.unsure = decode(object.Get("spec"), &e.exceptionSpec)
	e.unsure = cmp.Or(e.unsure, expr.Unfilled(fmt.Sprint(e.Images, e.AllowedValues)))
	if e.ExpiresAt != "" {
		e.unsure = errors.New("it expires, which depends on the clock")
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
	// isWhole says that the policy does not apply. Otherwise its expressions can read the images and the values.
	isWhole        bool
	images, values []string
	// unsure says why an exception may hold, and failure why one cannot be evaluated in a cluster either.
	unsure, failure error
}

// except gives the object itself to the conditions, also when it is a pod's controller.
func (p *loaded) except(others *lookups) (granted exemption) {
	for _, e := range p.exceptions {
		matches, err := others.start(e.program, map[string]any{}).Matches()
		if errors.Is(err, policy.ErrOpenNamespace) {
			others.run = others.run.Elsewhere()
			matches, err = others.run.Matches()
		}
		if matches {
			err = e.unsure
		}
		switch {
		case expr.IsNotRun(err):
			granted.unsure = cmp.Or(granted.unsure, fmt.Errorf("the PolicyException %q may apply, and %w", e.name, err))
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
