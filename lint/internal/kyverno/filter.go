package kyverno

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/classic"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// filter is what Kyverno's ConfigMap keeps from its policies.
type filter struct {
	resources []resourceFilter
	webhook   struct{ NamespaceSelector, ObjectSelector *metav1.LabelSelector }
	// exempt counts the controllers whose requests are left out.
	exempt int
	// conditions is nil if there are none.
	conditions *expr.Program
	// unknown says why more may be left out than is known.
	unknown error
}

// resourceFilter is written [kind,namespace,name]. Each part may hold wildcards.
type resourceFilter struct{ kind, namespace, name string }

var (
	bracketed = lazy.Regexp(`\[([^\[\]]*)\]`)

	errUnfilled = errors.New("a ${variable} in Kyverno's ConfigMap is not filled in")
)

func newFilter(config map[string]string) (f filter) {
	for _, match := range bracketed().FindAllStringSubmatch(config["resourceFilters"], -1) {
		parts := append(strings.Split(match[1], ","), "", "")
		f.resources = append(f.resources, resourceFilter{parts[0], parts[1], parts[2]})
	}
	// Kyverno goes on without a value that it cannot parse. Older releases have the webhook in a list.
	webhook := strings.TrimPrefix(strings.TrimSpace(config["webhooks"]), "[")
	_ = json.NewDecoder(strings.NewReader(webhook)).Decode(&f.webhook)
	f.exempt = countExempt(config["excludeUsernames"], config["excludeGroups"])
	f.conditions = parseConditions(config["matchConditions"])
	if placeholder.In(config["resourceFilters"]+config["webhooks"], placeholder.Variable) {
		f.unknown = errUnfilled
	}
	return f
}

// parseConditions leaves out those that exempt some users, as whoever deploys is taken not to be exempt.
func parseConditions(text string) *expr.Program {
	var conditions []registration.MatchCondition
	_ = json.Unmarshal([]byte(text), &conditions)
	spec := expr.Spec{IgnoreErrors: true, FirstOnly: true}
	for _, c := range conditions {
		if !strings.Contains(c.Expression, "userInfo") && !strings.Contains(c.Expression, "authorizer") {
			spec.Validations = append(spec.Validations, registration.Validation{Expression: c.Expression})
		}
	}
	if len(spec.Validations) == 0 {
		return nil
	}
	return expr.New(spec)
}

// forPolicy drops the conditions, unless the policy is a classic one that has none of its own.
func (f filter) forPolicy(source *index.Entry) *filter {
	own := source.Object().Get("spec", "webhookConfiguration", "matchConditions")
	if source.Group != "kyverno.io" || own != nil {
		f.conditions = nil
	}
	return &f
}

// guard asks the policy first, since most have nothing to say, and then it does not matter whether they are reached.
func (f *filter) guard(answer func(*policy.Request) policy.Result) func(*policy.Request) policy.Result {
	if answer == nil {
		return nil
	}
	return func(r *policy.Request) policy.Result {
		result := answer(r)
		if result.IsEmpty() {
			return result
		}
		return result.If(f.admits(r))
	}
}

// admits says whether a request reaches the policies.
func (f *filter) admits(r *policy.Request) policy.Answer {
	if slices.ContainsFunc(f.resources, func(rf resourceFilter) bool { return rf.matches(r) }) ||
		!policy.Selects(f.webhook.ObjectSelector, r.Labels()) {
		return policy.No
	}
	isKnown := policy.AnswerOf(true, f.unknown)
	return isKnown.And(f.inNamespaces(r)).And(f.admitsUser(r)).And(f.meetsConditions(r))
}

func (rf resourceFilter) matches(r *policy.Request) bool {
	namespace := r.Namespace
	if !r.NamespaceKnown {
		namespace = "" // an open namespace is none of those that are left out by name
	}
	isNamed := pattern.Wildcard(rf.namespace, namespace) && pattern.Wildcard(rf.name, r.Name) ||
		r.IsNamespace() && pattern.Wildcard(rf.namespace, r.Name)
	return isNamed && classic.MatchesKind(rf.kind, r.Kind)
}

func (f *filter) inNamespaces(r *policy.Request) policy.Answer {
	matches, err := r.InNamespaces(f.webhook.NamespaceSelector)
	if errors.Is(err, policy.ErrOpenNamespace) && policy.Selects(f.webhook.NamespaceSelector, nil) {
		return policy.Yes // the selector only leaves some out
	}
	return policy.AnswerOf(matches, err)
}

func (f *filter) meetsConditions(r *policy.Request) policy.Answer {
	if f.conditions == nil {
		return policy.Yes
	}
	result := f.conditions.Validate(r, nil)
	return policy.Known(len(result.Violations) == 0).And(policy.AnswerOf(true, result.NotRun))
}
