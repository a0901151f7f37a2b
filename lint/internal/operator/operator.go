// Package operator reports what the catalog's projects refuse beyond their schemas. The rules are in schemas/rules.
package operator

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/admission"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// Refused is also reported by other families, for the checks that need Go code.
var Refused = &finding.Rule{
	Name: "operator/refused", Severity: finding.Error,
	Reason: "A catalog project's webhook, CEL rule or controller refuses what its schema accepts.",
	Remedy: "Follow the help. The message names the release that it rests on; if yours differs, exempt the line.",
}

// LikelyRefused is Refused as a warning, for what a controller refuses unless its flags are unusual.
var LikelyRefused = &finding.Rule{
	Name: Refused.Name, Severity: finding.Warning,
	Reason: Refused.Reason,
	Remedy: Refused.Remedy,
}

// Family must come after the server's verdict, since its rules are for objects that fit their schema.
var Family = check.Family{Rules: []*finding.Rule{Refused}, Needs: []check.Need{admission.Verdict}, Check: judge}

// refusal is a rule and a value that breaks it.
type refusal struct {
	*rule
	value
}

// reportedNode returns the node on which the refusal is reported.
func (r refusal) reportedNode() *yaml.Node { return cmp.Or(r.find(r.At), r.node) }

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
		s.SkipCheck("the rules of " + catalogKind.Project())
	default:
		o := subject{Subject: s, object: s.Object, catalogKind: catalogKind}
		refusals, undecided := o.apply(rules.targets)
		o.report(o.withoutAccepted(refusals, rules), undecided)
	}
}

// apply returns the rules that the object breaks, and the rules whose expression could not be evaluated.
func (s subject) apply(targets []target) (refusals, undecided []refusal) {
	expressions := &evaluator{isOpaque: s.IsOpaque}
	for _, t := range targets {
		if t.By == byCRD && !s.Type.LacksRules {
			continue
		}
		for _, v := range s.candidates(t) {
			switch isBroken, err := s.isRefused(expressions, t.rule, v); {
			case err != nil:
				undecided = append(undecided, refusal{t.rule, v})
			case isBroken && (t.By != byCRD || !s.isRatcheted(v.node)):
				refusals = append(refusals, refusal{t.rule, v})
			}
		}
	}
	return refusals, undecided
}

// withoutAccepted drops the refusals that no longer hold after mutating policies and the merge of an update.
// The project sees that form of the object, but only the manifest has lines to point to, so the rules run on both.
func (s subject) withoutAccepted(refusals []refusal, rules kindRules) []refusal {
	if len(refusals) == 0 {
		return nil
	}
	if verdict := admission.Verdict.Of(s.Subject); verdict.Decoded() {
		s.object = manifest.NewDetached(verdict.StoredNode(), nil)
	}
	optsOut := s.optsOut(rules.optOut)
	remains := map[*rule]bool{}
	broken, undecided := s.apply(rules.targets)
	for _, r := range slices.Concat(broken, undecided) {
		remains[r.rule] = r.By != byWebhook || !optsOut
	}
	return slices.DeleteFunc(refusals, func(r refusal) bool { return !remains[r.rule] })
}

// optsOut reports whether the object or its Namespace has one of the settings that skip the project's webhook.
func (s subject) optsOut(settings map[string]string) bool {
	for key, value := range settings {
		labels, _ := s.Cluster.NamespaceLabels(s.ScopedNamespace)
		if given := cmp.Or(s.object.Annotation(key), labels[key]); given == value || s.IsOpaque(given) {
			return true
		}
	}
	return false
}

// report reports, for each field, the first rule that it breaks. It reports nothing for a patch or a template.
func (s subject) report(refusals, undecided []refusal) {
	isExcused := func(r refusal) bool { return s.ExcuseAsPartial(r.reportedNode(), cmp.Or(r.Without...)) }
	if slices.ContainsFunc(refusals, isExcused) {
		return
	}
	reported := map[*yaml.Node]bool{}
	for _, r := range refusals {
		if at := r.reportedNode(); !reported[at] {
			reported[at] = true
			s.Add(s.describe(r))
		}
	}
	switch project := s.catalogKind.Project(); {
	case len(undecided) == 0:
	case s.HasErrors():
		s.SkipCheck("some rules of " + project)
	default:
		// CEL's own error is left out, since it may quote a secret.
		const message = "a value here has an unexpected form or size, so a rule of %s could not be checked"
		first := undecided[0]
		f := s.Finding(finding.Unchecked, first.reportedNode(), message, project)
		s.Add(f.WithHelp("the rule: " + first.Message))
	}
}

func (s subject) describe(r refusal) finding.Finding {
	f := s.Finding(Refused, r.reportedNode(), "%s (as of %s)", r.Message, s.catalogKind.Project()).WithHelp(r.Help)
	switch {
	case admission.MutationMayFix(admission.Verdict.Of(s.Subject), f):
		return f.WithRule(finding.Unchecked).WithHelp(admission.MutationMayFixHelp)
	case placeholder.In(r.reportedNode().Value, placeholder.Variable) && !s.IsOpaque(r.reportedNode().Value):
		return f.WithHelp(s.AdjustHelp(yamlnode.PlaceholderHelp))
	}
	return f
}
