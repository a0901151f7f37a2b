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

// enforcement reports whether a cluster runs the constraint at all, and whether a violation then refuses a request.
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
	// source and template are the manifests. If the template is not in the input, template and code are nil.
	source, template *index.Entry
	code             *code
	// stored is the constraint with the defaults of the template's schema.
	stored policy.Object
	// parameters returns spec.parameters as JSON.
	parameters func() string
	// notRun is set if the constraint cannot be run on any object, and says why.
	notRun error
}

// newConstraint returns nil for a constraint that no cluster runs, such as one that is only for the program gator.
func newConstraint(cluster *check.View, source, templateEntry *index.Entry, installed *installation) *constraint {
	c := &constraint{
		constraintSpec: constraintSpecOf(cluster, source),
		installed:      installed,
		source:         source,
		template:       templateEntry,
	}
	if templateEntry != nil {
		c.code = codeOf(cluster, templateEntry)
	}
	makesAdmissionPolicy := c.code == nil || c.code.makesAdmissionPolicy()
	isRun, isEnforced := c.enforcement(makesAdmissionPolicy)
	if !isRun {
		return nil
	}
	c.isEnforced = isEnforced
	c.notRun = c.whyNotRun(cluster)
	if c.notRun == nil {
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
	// Rego may itself look for the text "${". So in a template, it is a variable only if a deployer substitutes them.
	isFilledIn := cluster.Placeholders || c.template.Unit().HasPlaceholders
	if isFilledIn && c.code.hasVariables || hasVariables(c.source.Object().Get("spec", "parameters")) {
		return policy.ErrUnfilled
	}
	// A variable in the match also violates the schema. It matters only for the requests whose match it decides.
	hasUnfilledMatch := hasVariables(c.source.Object().Get("spec", "match"))
	if object := stored.Of(cluster, c.source); !object.IsComplete || !object.IsValid && !hasUnfilledMatch {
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
	if c.code != nil && !c.code.runsOn(r.Operation) || c.isCreatedBy(r) {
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
	return result.If(c.installed.validating.receives(r))
}

// isCreatedBy reports whether a request creates the constraint or its template, so that it is not yet in force.
func (c *constraint) isCreatedBy(r *policy.Request) bool {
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
