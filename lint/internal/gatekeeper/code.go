package gatekeeper

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/utils/ptr"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/rego"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/template"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// code is the Rego or CEL of a template. It is compiled on first use.
type code struct {
	template.Code
	// fault says why Gatekeeper finds no code to run.
	fault        error
	hasVariables bool
	cel          *expr.Program
	rego         func() (*rego.Program, *rego.Fault)
}

var codeOf = check.PerText(func(o *manifest.Object) *code {
	c := &code{hasVariables: hasVariables(o.Get("spec", "targets"))}
	c.Code, c.fault = template.CodeOf(o.Node)
	c.rego = sync.OnceValues(func() (*rego.Program, *rego.Fault) { return rego.Compile(c.Rego) })
	if c.CEL != nil {
		c.cel = expr.New(expr.Spec{
			Conditions:   c.CEL.Conditions,
			Variables:    slices.Concat(builtInVariables, c.CEL.Variables),
			Validations:  c.CEL.Validations,
			IgnoreErrors: c.CEL.FailurePolicy == registration.Ignore,
		})
	}
	return c
})

// RegoFault returns the reason why a template's Rego does not compile. It is nil if it compiles, or if there is none.
func RegoFault(cluster *check.View, template *index.Entry) (fault *rego.Fault) {
	if c := codeOf(cluster, template); c.Rego != nil {
		_, fault = c.rego()
	}
	return fault
}

// builtInVariables are the CEL variables that Gatekeeper defines for every template.
// In their expressions, params is the whole constraint.
var builtInVariables = []registration.Variable{
	{Name: "anyObject", Expression: "object"},
	{Name: "params", Expression: "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null"},
}

func (c *code) runsOn(operation admission.Operation) bool {
	return len(c.Operations) == 0 ||
		slices.Contains(c.Operations, registration.OperationAll) ||
		slices.Contains(c.Operations, registration.OperationType(operation))
}

// makesAdmissionPolicy reports whether Gatekeeper also turns the template into a ValidatingAdmissionPolicy.
func (c *code) makesAdmissionPolicy() bool { return c.CEL != nil && ptr.Deref(c.CEL.GenerateVAP, true) }

func (c *code) run(r *policy.Request, by *constraint) (result policy.Result) {
	switch {
	case c.fault != nil:
		result.NotRun = fmt.Errorf("its ConstraintTemplate is refused: %w", c.fault)
	case c.cel != nil:
		result = c.cel.Validate(r, by.stored)
	default:
		program, fault := c.rego()
		if fault != nil {
			return policy.Result{NotRun: fmt.Errorf("its Rego does not compile: %w", fault)}
		}
		result = runRego(program, r, by.parameterValues())
	}
	for i := range result.Violations {
		violation := &result.Violations[i]
		if c.Rego != nil {
			violation.Code = c.Rego.Rego + "\n" + strings.Join(c.Rego.Libs, "\n")
		}
		violation.Code += "\n" + by.parameters()
	}
	return result
}
