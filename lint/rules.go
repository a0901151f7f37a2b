package lint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/admission"
	"github.com/slipway-krm/slipway/lint/internal/applying"
	"github.com/slipway-krm/slipway/lint/internal/capi"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/crossref"
	"github.com/slipway-krm/slipway/lint/internal/deploy"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/vetting"
	"github.com/slipway-krm/slipway/lint/internal/karmada"
	"github.com/slipway-krm/slipway/lint/internal/operator"
	"github.com/slipway-krm/slipway/lint/internal/order"
	"github.com/slipway-krm/slipway/lint/internal/pod"
	"github.com/slipway-krm/slipway/lint/internal/practice"
	"github.com/slipway-krm/slipway/lint/internal/prometheus"
	"github.com/slipway-krm/slipway/lint/internal/rbac"
	"github.com/slipway-krm/slipway/lint/internal/shape"
	"github.com/slipway-krm/slipway/lint/internal/verdict"
)

//go:generate go test . -run TestRulePage -update

// families is the rule table, in the order in which the families check an object. A project's family, such as capi,
// comes before the server's, so that its error is the one that is kept if both report the same field.
var families = []check.Family{
	{Rules: []*finding.Rule{
		finding.Syntax, finding.DuplicateKey, finding.Limit, finding.NotAnObject, finding.Unchecked,
	}},
	shape.Family,
	capi.Family,
	karmada.Family,
	verdict.Family,
	operator.Family,
	vetting.Family,
	applying.Family,
	admission.DefaultPlugins,
	admission.PodSecurity,
	admission.Policies,
	admission.Quotas,
	pod.Family,
	prometheus.Family,
	rbac.Family,
	crossref.Family,
	deploy.Family,
	order.Family,
	practice.Family,
	{Rules: []*finding.Rule{
		finding.UnknownRule, finding.UnmatchedSetting, finding.UnmatchedPatch, finding.RenderFailed, finding.Collision,
		finding.UnknownScope, finding.ReferenceStays, finding.ImageStays, finding.Sealed, finding.LeftOut,
		finding.KustomizeBuild, finding.HelmRender, finding.HelmValues, finding.HelmUnknownValue,
		finding.HelmUnreadValue, finding.HelmValueType, finding.HelmForeignAction, finding.HelmUnstable,
	}},
}

// Rule is an entry of the rule table.
type Rule = finding.Rule

// Rules lists every rule by name.
func Rules() (rules []Rule) {
	for _, family := range families {
		for _, rule := range family.Rules {
			rules = append(rules, *rule)
		}
	}
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.Name, b.Name) })
	return rules
}

// FindRules lists the rules that match a pattern such as ref/missing-key or ref/*. It is an error if none does.
func FindRules(pattern string) ([]Rule, error) {
	var names []string
	found := slices.DeleteFunc(Rules(), func(rule Rule) bool {
		names = append(names, rule.Name)
		return !finding.MatchesRule(pattern, rule.Name)
	})
	if len(found) > 0 {
		return found, nil
	}
	return nil, fmt.Errorf("unknown rule %q%s", pattern, ruleHint(pattern, names))
}

// ruleHint suggests a rule of the same name in another family, or a whole family, or else the nearest name.
func ruleHint(pattern string, names []string) string {
	hasSameBase := func(name string) bool { return path.Base(name) == path.Base(pattern) }
	if i := slices.IndexFunc(names, hasSameBase); i >= 0 {
		return "; " + suggest.Question(names[i])
	}
	family := strings.TrimSuffix(pattern, "/") + "/"
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, family) }) {
		return "; " + suggest.Question(family+"*")
	}
	return suggest.Hint(pattern, names)
}

// checkRule returns an error unless a pattern matches some rule.
func checkRule(pattern string) error {
	_, err := FindRules(pattern)
	return err
}

// severities expands the patterns in settings, and returns the severities by the rules' full names.
func severities(settings map[string]Severity) (map[string]Severity, error) {
	chosen := map[string]Severity{}
	return chosen, setSeverities(chosen, settings)
}

// setSeverities sets each rule that a pattern names. The longer of two patterns wins, and a full name over both.
func setSeverities(chosen, settings map[string]Severity) error {
	precision := func(pattern string) int {
		if strings.Contains(pattern, "*") {
			return len(pattern)
		}
		return 1 << 10 // more than the length of any pattern
	}
	patterns := slices.Sorted(maps.Keys(settings))
	slices.SortStableFunc(patterns, func(a, b string) int { return precision(a) - precision(b) })
	var errs []error
	for _, pattern := range patterns {
		rules, err := FindRules(pattern)
		severity := cmp.Or(settings[pattern], " ") // OneOf would accept an empty value
		badSeverity := suggest.OneOf("rule "+pattern, severity, string(Off), string(Warning), string(Error))
		errs = append(errs, err, badSeverity)
		for _, rule := range rules {
			chosen[rule.Name] = settings[pattern]
		}
	}
	return errors.Join(errs...)
}

func checkIgnoreAnnotation(s *check.Subject) {
	for _, pattern := range finding.SplitPatterns(s.Annotation(manifest.IgnoreAnnotation)) {
		if err := checkRule(pattern); err != nil && !s.IsOpaque(pattern) {
			message, help, _ := strings.Cut(err.Error(), "; ")
			at := s.Get("metadata", "annotations", manifest.IgnoreAnnotation)
			s.Add(s.Finding(finding.UnknownRule, at, "%s", message).WithHelp(help))
		}
	}
}
