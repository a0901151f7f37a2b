package gatekeeper

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/template"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

const deny = "deny"

// constraintSpec is a constraint's spec without its parameters.
type constraintSpec struct {
	Match                    match  `json:"match"`
	EnforcementAction        string `json:"enforcementAction"`
	ScopedEnforcementActions []struct {
		Action            string `json:"action"`
		EnforcementPoints []struct {
			Name string `json:"name"`
		} `json:"enforcementPoints"`
	} `json:"scopedEnforcementActions"`
}

var constraintSpecOf = check.PerText(specOf[constraintSpec])

// enforcement says whether a cluster runs the constraint at all, and whether it then refuses.
func (s *constraintSpec) enforcement(makesAdmissionPolicy bool) (isRun, isEnforced bool) {
	if s.EnforcementAction != "scoped" {
		return true, cmp.Or(s.EnforcementAction, deny) == deny
	}
	for _, scoped := range s.ScopedEnforcementActions {
		for _, point := range scoped.EnforcementPoints {
			isWebhook := point.Name == "*" || point.Name == "validation."+domain
			admits := isWebhook || point.Name == "vap.k8s.io" && makesAdmissionPolicy
			isRun = isRun || admits || point.Name == "audit."+domain
			isEnforced = isEnforced || admits && scoped.Action == deny
		}
	}
	return isRun, isEnforced
}

// constraint is a constraint with its template, in one cluster.
type constraint struct {
	*constraintSpec
	installed  *installation
	isEnforced bool
	// source and template are the manifests. The template, and so its code, may be nil.
	source, template *index.Entry
	code             *code
	// stored has the defaults of the template's schema.
	stored     policy.Object
	parameters func() string
	// notRun says why the constraint is not run wherever it matches.
	notRun error
}

// newConstraint is nil for a constraint that only the program gator runs.
func newConstraint(cluster *check.View, source, itsTemplate *index.Entry, installed *installation) *constraint {
	c := &constraint{
		constraintSpec: constraintSpecOf(cluster, source),
		installed:      installed,
		source:         source,
		template:       itsTemplate,
	}
	if itsTemplate != nil {
		c.code = codeOf(cluster, itsTemplate)
	}
	var isRun bool
	if isRun, c.isEnforced = c.enforcement(c.code == nil || c.code.makesAdmissionPolicy()); !isRun {
		return nil
	}
	if c.notRun = c.whyNotRun(cluster); c.notRun == nil {
		c.stored = stored.Content(cluster, source)
		c.parameters = sync.OnceValue(func() string {
			return string(yamlnode.AppendJSON(nil, yamlnode.FromValue(c.parameterValues())))
		})
	}
	return c
}

func (c *constraint) whyNotRun(cluster *check.View) error {
	if c.template == nil {
		return fmt.Errorf("the ConstraintTemplate for %s is not in its cluster's input", c.source.Kind)
	}
	if c.source.Unfinished() || c.template.Unfinished() {
		return errors.New("it may be a patch, or lack one that a failed build would apply")
	}
	// Rego may well look for "${" itself, so in a template it counts only where something fills it in.
	isFilledIn := cluster.Placeholders || c.template.Unit().Placeholders
	if isFilledIn && c.code.hasVariables || hasVariables(c.source.Object().Get("spec", "parameters")) {
		return policy.ErrUnfilled
	}
	// A variable in its match breaks the schema too, but counts only where it decides.
	isOpen := hasVariables(c.source.Object().Get("spec", "match"))
	if object := stored.Of(cluster, c.source); !object.IsWhole || !object.IsValid && !isOpen {
		return errors.New("it does not fit the schema of its ConstraintTemplate")
	}
	return nil
}

func (c *constraint) parameterValues() map[string]any {
	values, _, _ := unstructured.NestedFieldNoCopy(c.stored, "spec", "parameters")
	if mapping, isMapping := values.(map[string]any); isMapping {
		return mapping
	}
	return map[string]any{}
}

func (c *constraint) validate(r *policy.Request) policy.Result {
	if c.code != nil && !c.code.takes(r.Operation) || c.isMadeBy(r) {
		return policy.Result{}
	}
	result := c.judge(review{Request: r})
	for _, g := range c.installed.expand(r) {
		more := c.judgeGenerated(g)
		result.Violations = append(result.Violations, more.Violations...)
		result.NotRun = cmp.Or(result.NotRun, more.NotRun)
	}
	if result.IsEmpty() {
		return result
	}
	return result.If(c.installed.validating.takes(r))
}

// isMadeBy reports whether a request creates the constraint or its template, before which it is not in force.
func (c *constraint) isMadeBy(r *policy.Request) bool {
	isConstraint := r.Kind.GroupKind() == c.source.GroupKind() && r.Name == c.source.Name
	isTemplate := r.Kind.GroupKind() == template.Kind && c.template != nil && r.Name == c.template.Name
	return r.Operation == admission.Create && (isConstraint || isTemplate)
}

func (c *constraint) judge(r review) policy.Result {
	matches := c.Match.matches(r)
	if matches == policy.No {
		return policy.Result{}
	}
	if c.notRun != nil {
		return policy.Result{NotRun: c.notRun}
	}
	result := c.code.run(r.Request, c)
	for i := range result.Violations {
		result.Violations[i].Enforced = c.isEnforced
	}
	return result.If(matches)
}
