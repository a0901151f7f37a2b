// Package pod checks that a stored object's pods will run: whether the server
// admits the pods that a controller makes, and whether the kubelet starts them.
package pod

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/admission"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var cannotStart = &finding.Rule{
	Name: "pod/cannot-start", Severity: finding.Warning,
	Reason: "The server stores the pod, but the kubelet will not start it.",
	Remedy: "Correct the field as the message says.",
}

// Family judges the pods behind each object.
var Family = check.Family{
	Rules: []*finding.Rule{admission.DependentRefused, cannotStart},
	Needs: []check.Need{admission.Verdict},
	Check: judge,
}

func judge(s *check.Subject) {
	if !admission.Verdict.Of(s).Decoded() || !s.Type.BuiltIn() {
		return
	}
	for _, dependent := range admission.Dependents(s) {
		reportRefusals(s, dependent)
	}
	checkKubelet(s)
}

func reportRefusals(s *check.Subject, dependent apiserver.Dependent) {
	verdict := dependent.Verdict
	var errs field.ErrorList
	for _, err := range slices.Concat(verdict.Errors, verdict.Admitted.Refusals, verdict.Admitted.Conditional) {
		// A workload without replicas takes nothing from a quota.
		if dependent.Count > 0 || !apiserver.OverQuota.Matches(err) {
			errs = append(errs, inOwner(s, dependent, *err))
		}
	}
	withPrefix := func(f finding.Finding) finding.Finding {
		return f.WithMessage(admission.RefusalPrefix(dependent) + f.Message())
	}
	s.Reword(withPrefix, func() { s.ReportErrors(admission.DependentRefused, withOneNameError(errs)) })
}

const ownerName = "metadata.name"

// madeFromName describes each field of a pod that its controller derives from the workload's name.
var madeFromName = map[string]string{
	"metadata.labels":       "a label",
	"spec.hostname":         "a host name",
	ownerName:               "a name",
	"metadata.generateName": "a name",
}

// inOwner moves an error from the dependent's field to the field of the owner that it is made from.
func inOwner(s *check.Subject, dependent apiserver.Dependent, err field.Error) *field.Error {
	value, _ := err.BadValue.(string)
	// The template's own labels and host name are valid, so the controller made these from the owner's name.
	isMadeFromName := err.Field == "metadata.labels" && strings.HasPrefix(value, s.Name()) ||
		err.Field == "spec.hostname" ||
		dependent.Kind() == "Pod" && (err.Field == ownerName || err.Field == "metadata.generateName")
	switch {
	case isMadeFromName && err.Type == field.ErrorTypeForbidden:
		err.Field = ownerName
	case isMadeFromName:
		err.Detail = "each pod gets " + madeFromName[err.Field] + " that is made from it: " + err.Detail
		err.Field = ownerName
	default:
		err.Field = dependent.Template + "." + err.Field
	}
	return &err
}

// withOneNameError keeps only one of the errors about the owner's name, since a long name breaks several labels.
func withOneNameError(errs field.ErrorList) field.ErrorList {
	isOnName := func(err *field.Error) bool { return err.Field == ownerName && err.Type != field.ErrorTypeForbidden }
	onName := slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool { return !isOnName(err) })
	if len(onName) < 2 {
		return errs
	}
	// Upstream walks maps, so its order varies.
	kept := slices.MaxFunc(onName, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return append(slices.DeleteFunc(errs, isOnName), kept)
}
