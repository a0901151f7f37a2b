package classic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiserver/pkg/admission"
	"k8s.io/utils/ptr"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/podsecurity"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// compiled is a parsed policy, which belongs to no cluster. Its patterns and expressions are compiled on first use.
type compiled struct {
	mutating, validating []*rule
	conditions           *expr.Program
	stopsAtFirst         bool
}

type rule struct {
	name string
	// originalName is the name in the policy's text. For a generated rule, it is the name of the original rule.
	originalName   string
	kinds          kinds
	match, exclude block
	check          checker
	actions        actions
	allowsExisting bool
	maySet         policy.Keys
	// isPodSecurity is true for a podSecurity rule, from which an exception may exclude single controls.
	isPodSecurity bool
}

// checker judges an object that its rule applies to.
type checker func(r *policy.Request, excluded []podsecurity.Exclusion) outcome

type outcome struct {
	policy.Result
	// isApplied is Yes if the rule has passed or failed, and No if it was skipped.
	isApplied policy.Answer
}

func notRun(reason error) outcome {
	return outcome{Result: policy.Result{NotRun: reason}, isApplied: policy.Maybe(errEarlierRule)}
}

var errEarlierRule = errors.New("it runs only if no earlier rule applies, and one of those is not run")

func cannotRun(reason error) checker {
	return func(*policy.Request, []podsecurity.Exclusion) outcome { return notRun(reason) }
}

var compiledOf = check.PerText(func(o *manifest.Object) *compiled {
	var spec policySpec
	if err := decodeSpec(o, &spec); err != nil {
		return unreadable(&spec, err)
	}
	return compile(&spec, yamlnode.Strings(o.Get("metadata", "annotations")))
})

func compile(spec *policySpec, annotations map[string]string) *compiled {
	if !ptr.Deref(spec.Admission, true) {
		return &compiled{}
	}
	p := &compiled{stopsAtFirst: spec.ApplyRules == "One"}
	if conditions := spec.WebhookConfiguration.MatchConditions; len(conditions) > 0 {
		p.conditions = expr.New(expr.Spec{Conditions: conditions})
	}
	for _, s := range withGenerated(spec.Rules, annotations) {
		v := &s.Validate
		r := &rule{
			name:          s.Name,
			originalName:  cmp.Or(s.origin, s.Name),
			kinds:         s.Match.kinds(),
			match:         s.Match,
			exclude:       s.Exclude,
			check:         checkerOf(&s, spec.ignoresErrors()),
			actions:       actionsOf(spec, v),
			isPodSecurity: v.PodSecurity != nil,
		}
		if s.controllers != nil {
			r.kinds = s.controllers
		}
		// Kyverno does not look at the old object for a rule in CEL, nor for one that usually audits.
		r.allowsExisting = ptr.Deref(v.AllowExistingViolations, true) &&
			len(v.CEL.Expressions) == 0 && r.actions.base.enforces() != policy.No
		switch {
		case s.Mutate.changesRequest():
			r.maySet = s.Mutate.keys()
			p.mutating = append(p.mutating, r)
		case slices.ContainsFunc(s.VerifyImages, imageCheck.addsDigest):
			r.maySet = policy.Keys{"image"}
			p.mutating = append(p.mutating, r)
		case r.check != nil:
			p.validating = append(p.validating, r)
		}
	}
	return p
}

// unreadable returns the stub for a policy that cannot be decoded. It is reported as not run on the kinds that it
// names, or on all kinds if those cannot be read either.
func unreadable(spec *policySpec, cause error) *compiled {
	r := &rule{check: cannotRun(cause)}
	for _, s := range withGenerated(spec.Rules, nil) {
		r.kinds = append(r.kinds, s.Match.kinds()...)
	}
	if len(r.kinds) == 0 {
		r.kinds = kinds{parseKind("*")}
	}
	r.match.Resources.Kinds = r.kinds
	return &compiled{validating: []*rule{r}}
}

// checkerOf returns nil for a rule that can neither change nor refuse a request.
func checkerOf(s *ruleSpec, ignoresErrors bool) checker {
	v := &s.Validate
	needs := func(what string) checker { return cannotRun(errors.New("it needs " + what)) }
	var run checker
	switch {
	case s.Mutate.changesRequest():
		return cannotRun(errors.New("it is a classic mutation"))
	case len(s.VerifyImages) > 0:
		return needs("a registry, for verifyImages")
	case bool(v.Manifests):
		return needs("signatures, for manifests")
	case v.PodSecurity != nil:
		run = checkPodSecurity(*v.PodSecurity, v.Message)
	case len(v.CEL.Expressions) > 0:
		run = checkCEL(v.CEL, s.CELPreconditions, v.Message)
	case v.Deny != nil:
		return needs("JMESPath, for deny")
	case v.Pattern != nil:
		run = checkPatterns([]any{v.Pattern}, v.Message, ignoresErrors)
	case len(v.AnyPattern) > 0:
		run = checkPatterns(v.AnyPattern, v.Message, false) // Kyverno gives only failures here, never an error.
	case bool(v.ForEach):
		return needs("JMESPath, for foreach")
	case bool(v.Assert):
		return needs("JMESPath, for assert")
	default:
		return nil
	}
	switch {
	case bool(s.Context):
		return needs("a context")
	case bool(s.Preconditions):
		return needs("JMESPath, for preconditions")
	}
	return run
}

func (rule *rule) selects(r *policy.Request) policy.Answer {
	// The webhook is called only for the kinds that the rule names, even if one of its filters names none.
	if rule.kinds.selects(r.Kind) == policy.No {
		return policy.No
	}
	matches := rule.match.selects(r, toMatch)
	if matches == policy.No {
		return policy.No
	}
	return matches.And(rule.exclude.selects(r, toExclude).Not())
}

// wasViolated reports whether an update is let through because the object broke the rule before.
func (rule *rule) wasViolated(r *policy.Request, excluded []podsecurity.Exclusion) bool {
	if r.Operation != admission.Update || !rule.allowsExisting {
		return false
	}
	creation := r.With(r.OldObject())
	creation.Operation = admission.Create
	return rule.selects(creation) != policy.No && len(rule.check(creation, excluded).Violations) > 0
}

// nameInReason puts the rule's name into the reason why it was not run. A generated rule uses its original's name,
// so that a pod and its workload give the same reason.
func (rule *rule) nameInReason(reason error) error {
	if reason == nil || rule.originalName == "" {
		return reason
	}
	if rest, isOfRule := strings.CutPrefix(reason.Error(), "it "); isOfRule {
		return fmt.Errorf("rule %q %s", rule.originalName, rest)
	}
	return fmt.Errorf("rule %q: %w", rule.originalName, reason)
}
