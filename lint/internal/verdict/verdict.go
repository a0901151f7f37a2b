// Package verdict reports the API server's own verdict.
package verdict

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/admission"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/shape"
)

var (
	invalid = &finding.Rule{
		Name: "server/invalid", Severity: finding.Error,
		Reason: "The API server's validation refuses the object, or the update to it.",
		Remedy: "Correct the field as the message says. An immutable field needs the object deleted and made anew.",
	}
	warning = &finding.Rule{
		Name: "server/warning", Severity: finding.Warning,
		Reason: "The API server accepts the object, and warns about it.",
		Remedy: "Follow the message.",
	}
	deprecated = &finding.Rule{
		Name: "server/deprecated", Severity: finding.Warning,
		Reason: "The API version is deprecated.",
		Remedy: "Move to the replacement before the release that removes it.",
	}
	clusterDependent = &finding.Rule{
		Name: "server/cluster-dependent", Severity: finding.Warning,
		Reason: "The answer depends on how the cluster is set up: its node ports, its IP families, " +
			"an API or field that is off by default, " +
			"or the stored object that a copied uid or resourceVersion belongs to.",
		Remedy: "Remove what was copied. Otherwise check the cluster's set-up, and turn the rule off if it fits.",
	}
)

// Family asks the server about each object.
var Family = check.Family{
	Rules: []*finding.Rule{invalid, warning, deprecated, clusterDependent},
	Needs: []check.Need{shape.GatedFields, admission.Verdict},
	Check: judge,
}

func judge(s *check.Subject) {
	verdict := admission.Verdict.Of(s)
	if s.Type.Project() == "" {
		report(s, verdict)
		return
	}
	cite := func(f finding.Finding) finding.Finding { return shape.CiteProject(f, s.Type, invalid) }
	s.Reword(cite, func() { report(s, shape.ReviewCatalogKind(s, *verdict, invalid)) })
}

func report(s *check.Subject, verdict *apiserver.Verdict) {
	if verdict.Unchecked != "" {
		s.Report(finding.Unchecked, s.Get("kind"), "%s %s: %s", s.APIVersion, s.Kind, verdict.Unchecked)
	}
	for _, fault := range verdict.Faults {
		reportFault(s, fault)
	}
	var refusals, conditional field.ErrorList
	for _, err := range verdict.Errors {
		switch {
		case apiserver.RulesSkipped.Matches(err):
			s.SkipCheck("the validation rules of its CRD")
		case reportAsWrongType(s, err):
		case err.Field == "status.storedVersions" && s.Previous() == nil: // it repeats an error of spec.versions
		case apiserver.NeedsFeatureGate.Matches(err):
			conditional = append(conditional, err)
		default:
			refusals = append(refusals, err)
		}
	}
	s.ReportErrors(invalid, refusals)
	s.ReportErrors(clusterDependent, slices.Concat(conditional, verdict.Conditional, verdict.Admitted.Conditional))
	for _, text := range slices.Compact(slices.Sorted(slices.Values(verdict.Warnings))) {
		if !asksToRenameForeignFinalizer(s, text) {
			s.ReportWarning(warning, text)
		}
	}
	if s.Type != nil && s.Type.Deprecation != "" {
		s.Report(deprecated, s.Get("apiVersion"), "%s", s.Type.Deprecation)
	}
	isAlphaOrBeta := strings.ContainsAny(s.Version, "ab")
	// Flow control was the last API whose beta was on by default.
	if s.Type.BuiltIn() && isAlphaOrBeta && s.Group != "flowcontrol.apiserver.k8s.io" {
		f := s.Finding(clusterDependent, s.Get("apiVersion"), "%s is off by default", s.APIVersion)
		s.Add(f.WithHelp("the server needs --runtime-config for it, and usually a feature gate"))
	} else {
		reportDroppedFields(s, verdict)
	}
}

// asksToRenameForeignFinalizer reports whether a warning asks to rename a finalizer of the kind's own API group.
// No user can follow that advice, since the kind's controller has chosen the name.
func asksToRenameForeignFinalizer(s *check.Subject, warning string) bool {
	return s.Group != "" &&
		strings.HasPrefix(warning, "metadata.finalizers: ") &&
		strings.Contains(warning, "."+s.Group+`": prefer a domain-qualified`)
}

// reportFault reports a fault that decoding found and the schema check did not.
func reportFault(s *check.Subject, fault yamlnode.Fault) {
	if !fault.Unknown || !s.Type.BuiltIn() {
		shape.Report(s, fault)
		return
	}
	// The schema of the target version has the field, but the linked code no longer does.
	const gone = "this field is gone from the linked Kubernetes code, so only its schema was checked"
	unchecked := func(finding.Finding) finding.Finding { return s.Finding(finding.Unchecked, fault.Node, gone) }
	s.Reword(unchecked, func() { shape.Report(s, fault) })
}

// reportAsWrongType reports a custom resource's type error in the words used for built-in kinds.
// It returns false for any other error.
func reportAsWrongType(s *check.Subject, err *field.Error) bool {
	wanted := apiserver.WantedType(err)
	at, rest := s.Index.Follow(s.Node, err.Field)
	if wanted == "" || rest != "" {
		return false
	}
	shape.Report(s, yamlnode.Mismatch(at, wanted))
	return true
}

// reportDroppedFields finds the fields that the strategy removed because their feature gate is off.
func reportDroppedFields(s *check.Subject, verdict *apiserver.Verdict) {
	gated := shape.GatedFields.Of(s)
	if len(gated) == 0 || !verdict.Decoded() {
		return
	}
	stored := verdict.Stored()
	var dropped []*yaml.Node
	for _, n := range gated {
		steps := s.Steps(n)
		isInDroppedOrStatus := slices.ContainsFunc(steps, func(step yamlnode.Step) bool {
			return slices.Contains(dropped, step.Node()) || yamlnode.IsMapping(step.Parent) && step.Key() == "status"
		})
		isFaulty := slices.ContainsFunc(steps, func(step yamlnode.Step) bool { return s.HasErrorAt(step.Node()) })
		if yamlnode.Holds(stored, steps) || isInDroppedOrStatus || isFaulty || isZero(n) || s.CountOpaque(n) > 0 {
			continue
		}
		dropped = append(dropped, n)
		const format = "the server drops %q: its feature gate is off by default in Kubernetes %s"
		s.Report(clusterDependent, n, format, steps[len(steps)-1].Key(), s.Cluster.Version)
	}
}

// isZero reports whether the stored form would leave the value out in any case.
func isZero(n *yaml.Node) bool {
	return slices.Contains([]string{"null", `""`, "0", "false", "[]", "{}"}, string(yamlnode.AppendJSON(nil, n)))
}
