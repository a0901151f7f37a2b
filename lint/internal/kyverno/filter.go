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

// filter holds the settings by which Kyverno's ConfigMap keeps requests away from its policies.
type filter struct {
	resources []resourceFilter
	webhook   struct{ NamespaceSelector, ObjectSelector *metav1.LabelSelector }
	// exemptControllers counts the pod controllers whose requests are filtered out.
	exemptControllers int
	// conditions is nil if there are none.
	conditions *expr.Program
	// unknown is set if the ConfigMap may filter out more than is known, and says why.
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
	// Kyverno ignores a value that it cannot parse. Older versions have the webhook in a list.
	webhook := strings.TrimPrefix(strings.TrimSpace(config["webhooks"]), "[")
	_ = json.NewDecoder(strings.NewReader(webhook)).Decode(&f.webhook)
	f.exemptControllers = countExempt(config["excludeUsernames"], config["excludeGroups"])
	f.conditions = parseConditions(config["matchConditions"])
	if placeholder.In(config["resourceFilters"]+config["webhooks"], placeholder.Variable) {
		f.unknown = errUnfilled
	}
	return f
}

// parseConditions parses the webhook's matchConditions, and returns nil if there are none. It drops the conditions on
// the user, since whoever deploys is assumed not to be exempt.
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

// forPolicy returns the filter for one policy. The conditions apply only to a classic policy without its own.
func (f filter) forPolicy(source *index.Entry) *filter {
	own := source.Object().Get("spec", "webhookConfiguration", "matchConditions")
	if source.Group != "kyverno.io" || own != nil {
		f.conditions = nil
	}
	return &f
}

// guard wraps a policy's function, so that its result counts only if the request passes the filter. It runs the policy
// first, since most results are empty, and the filter then does not matter.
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

// admits decides whether a request reaches the policies.
func (f *filter) admits(r *policy.Request) policy.Answer {
	isFiltered := slices.ContainsFunc(f.resources, func(rf resourceFilter) bool { return rf.matches(r) })
	if isFiltered || !policy.Selects(f.webhook.ObjectSelector, r.Labels()) {
		return policy.No
	}
	isKnown := policy.AnswerOf(true, f.unknown)
	return isKnown.And(f.inNamespaces(r)).And(f.admitsUser(r)).And(f.meetsConditions(r))
}

func (rf resourceFilter) matches(r *policy.Request) bool {
	namespace := r.Namespace
	if !r.NamespaceKnown {
		namespace = "" // An open namespace is assumed not to be one that a filter names.
	}
	isNamed := pattern.Wildcard(rf.namespace, namespace) && pattern.Wildcard(rf.name, r.Name) ||
		r.IsNamespace() && pattern.Wildcard(rf.namespace, r.Name)
	return isNamed && classic.MatchesKind(rf.kind, r.Kind)
}

func (f *filter) inNamespaces(r *policy.Request) policy.Answer {
	matches, err := r.InNamespaces(f.webhook.NamespaceSelector)
	if errors.Is(err, policy.ErrOpenNamespace) && policy.Selects(f.webhook.NamespaceSelector, nil) {
		return policy.Yes // The selector only excludes some namespaces.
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
