// Package operator reports what the catalog's projects refuse beyond their schemas. The rules are in schemas/rules.
package operator

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var refused = &finding.Rule{
	Name: "operator/refused", Severity: finding.Error,
	Reason: "A catalog project's webhook, CEL rule or controller refuses what its schema accepts.",
	Remedy: "Follow the help. The message names the release that it rests on; if yours differs, exempt the line.",
}

// Family must come after the server's verdict, since its rules are for objects that fit their schema.
var Family = check.Family{Rules: []*finding.Rule{refused}, Check: judge}

// refusal is a rule and a value that breaks it.
type refusal struct {
	*rule
	value
}

func judge(s *check.Subject) {
	if s.Type == nil || s.Type.BuiltIn() || s.Unfinished {
		return
	}
	rules := rulesFor(s.GroupKind())
	if len(rules.targets) == 0 {
		return
	}
	catalogKind := s.Type
	if catalogKind.Project() == "" {
		catalogKind = s.Cluster.Catalog().ProjectKind(s.GroupVersionKind)
	}
	switch {
	case catalogKind == nil: // the catalog is off, or lacks this version
	case s.HasErrors():
		s.LeaveOut("the rules of " + catalogKind.Project())
	default:
		o := subject{s, catalogKind}
		o.report(o.apply(rules))
	}
}

// apply gives the rules that the object breaks, and those whose expression failed.
func (s subject) apply(rules kindRules) (refusals, undecided []refusal) {
	for _, t := range rules.targets {
		if t.By == byCRD && s.Type.Project() == "" || t.By == byWebhook && s.optsOut(rules.optOut) {
			continue
		}
		for _, v := range s.candidates(t) {
			switch isBroken, err := s.isRefused(t.rule, v); {
			case err != nil:
				undecided = append(undecided, refusal{t.rule, v})
			case isBroken && (t.By != byCRD || !s.isForgiven(v.node)):
				refusals = append(refusals, refusal{t.rule, v})
			}
		}
	}
	return refusals, undecided
}

func (s subject) optsOut(annotations map[string]string) bool {
	for key, value := range annotations {
		if given := s.Annotation(key); given == value || s.IsOpaque(given) {
			return true
		}
	}
	return false
}

// report gives each field the first rule that it breaks. An object that is only a patch or a template has none.
func (s subject) report(refusals, undecided []refusal) {
	if slices.ContainsFunc(refusals, func(r refusal) bool { return s.ExcuseAsGap(r.line(), cmp.Or(r.Without...)) }) {
		return
	}
	project := s.catalogKind.Project()
	reported := map[*yaml.Node]bool{}
	for _, r := range refusals {
		if at := r.line(); !reported[at] {
			reported[at] = true
			s.Add(s.Finding(refused, at, "%s (as of %s)", r.Message, project).WithHelp(r.Help))
		}
	}
	switch {
	case len(undecided) == 0:
	case len(refusals) > 0:
		s.LeaveOut("some rules of " + project)
	default:
		// CEL's own error is left out, since it may quote a secret.
		const message = "a value here has an unexpected form, so a rule of %s could not be checked"
		first := undecided[0]
		s.Add(s.Finding(finding.Unchecked, first.line(), message, project).WithHelp("the rule: " + first.Message))
	}
}

func (r refusal) line() *yaml.Node { return cmp.Or(r.find(r.At), r.node) }
