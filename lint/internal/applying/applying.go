// Package applying reports objects that the server could store, but that client-side or server-side apply refuses.
package applying

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/admission"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var (
	refused = &finding.Rule{
		Name: "server/apply-refused", Severity: finding.Error,
		Reason: "The way in which the object is applied refuses it, although the server could store it.",
		Remedy: "Change the object as the message says, or apply it in another way.",
	}
	dependent = &finding.Rule{
		Name: "server/apply-dependent", Severity: finding.Warning,
		Reason: "One way of applying refuses the object, and it is not known which is used.",
		Remedy: "Change the object as the message says, or name the way with --apply-mode.",
	}
)

// Family reports the refusals of each apply mode.
var Family = check.Family{
	Rules: []*finding.Rule{refused, dependent},
	Needs: []check.Need{admission.Verdict},
	Check: judge,
}

func judge(s *check.Subject) {
	checkName(s)
	checkSeparator(s)
	for _, mode := range []unit.ApplyMode{unit.ClientSide, unit.ServerSide} {
		var errs field.ErrorList
		for _, err := range admission.Verdict.Of(s).RefusedIn[mode] {
			if !isReportedDuplicate(s, err.Field) {
				errs = append(errs, withMode(s, err, mode))
			}
		}
		if len(errs) > 0 {
			s.ReportErrors(ruleFor(s), errs)
		}
	}
}

// withMode returns a copy of an error whose detail names the apply mode that meets it.
func withMode(s *check.Subject, err *field.Error, mode unit.ApplyMode) *field.Error {
	outcome := "refuses this"
	_, absentNow := yamlnode.Follow(s.Node, err.Field)
	if before, _ := s.ComparedStates(); before != nil && absentNow != "" {
		_, absentBefore := yamlnode.Follow(before, err.Field)
		if absentBefore == "" && err.Type == field.ErrorTypeForbidden {
			outcome = "keeps this field from the previous state, and refuses the update"
		}
	}
	named := *err
	named.Detail = strings.TrimPrefix(fmt.Sprintf("%s; %s-side apply %s", err.Detail, mode, outcome), "; ")
	return &named
}

func ruleFor(s *check.Subject) *finding.Rule {
	if s.ApplyMode() == unit.UnknownMode {
		return dependent
	}
	return refused
}

// isReportedDuplicate reports whether path leads to a list item that validation has refused too, such as a second
// container with the same name.
func isReportedDuplicate(s *check.Subject, path string) bool {
	if !strings.HasSuffix(path, "]") {
		return false
	}
	list := path[:strings.LastIndex(path, "[")]
	return s.HasErrorOn(func(field string) bool { return field == list || strings.HasPrefix(field, path) })
}

// checkName reports an object without a name, which can be created but not applied.
// A hook is exempt, since its tool creates it or makes up a name.
func checkName(s *check.Subject) {
	if s.Name() != "" || s.IsHook() || s.ApplyMode() == unit.Replacing {
		return
	}
	at := s.Get("metadata", "generateName")
	lack := "only generateName"
	if yamlnode.Text(at) == "" {
		// The server makes up a name only for a LimitRange. For any other kind, validation has reported the lack.
		if !s.Is("", "LimitRange") {
			return
		}
		at = s.Get("kind")
		lack = "no name"
	}
	f := s.Finding(ruleFor(s), at, "neither client-side nor server-side apply takes an object that has %s", lack)
	s.Add(f.WithHelp("give it a name, or use kubectl create"))
}

// checkSeparator reports valid YAML that kubectl does not split into the same documents.
func checkSeparator(s *check.Subject) {
	document := s.Tree.Document
	switch s.UnusualOpening() {
	case yamltext.AfterEndMarker:
		const message = `kubectl drops this document without a word, since it follows "..." and no "---"`
		f := s.Finding(dependent, s.Node, message)
		s.Add(f.WithHelp(`put a line with "---" before it`))
	case yamltext.OnStartMarker:
		f := s.Finding(ruleFor(s), s.Node, `kubectl refuses a file in which a document starts on the line of "---"`)
		s.Add(f.WithHelp(`start the document on the next line`))
	case yamltext.AfterDirective:
		f := s.Finding(ruleFor(s), s.Node, `kubectl refuses a file that has a directive, such as "%%YAML 1.2"`)
		s.Add(f.WithHelp("remove this line").In(finding.LocationOf(document.OpeningSpan())))
	case yamltext.BesideLoneReturn:
		const message = `kubectl does not read this document, since it finds "---" only between line feeds`
		f := s.Finding(ruleFor(s), s.Node, message)
		f = f.WithHelp("save the file with LF or CRLF, and not with carriage returns alone")
		s.Add(f.In(finding.LocationOf(document.OpeningSpan())))
	case yamltext.Usual:
	}
}
