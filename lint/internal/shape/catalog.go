package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
)

var newerFieldRule = &finding.Rule{
	Name: "schema/newer-field", Severity: finding.Warning, Of: finding.OfKey,
	Reason: "The catalog lacks a field, value or version, and it is no near miss. " +
		"Your operator may be of another release than the catalog's.",
	Remedy: "If your operator has it, give its CRD in the input or with --schemas. Otherwise correct it.",
}

const otherVersionHelp = "if your release has it, give its CRD with --schemas"

// review re-examines an object whose schema comes from the catalog, and so may differ from the cluster's CRD.
type review struct {
	*check.Subject
	// invalid is the rule for a value that the server refuses.
	invalid *finding.Rule
	// uncertain maps each node that contains something which the catalog cannot judge to its schema.
	uncertain map[*yaml.Node]openapi.Schema
	faults    []yamlnode.Fault
}

// ReviewCatalogKind reports the fields and enum values that the catalog lacks: a near miss as an error, and any other
// as a warning. It returns the server's verdict without the errors that another version of the project might not give.
func ReviewCatalogKind(s *check.Subject, verdict apiserver.Verdict, invalid *finding.Rule) *apiserver.Verdict {
	r := review{
		Subject:   s,
		invalid:   invalid,
		uncertain: map[*yaml.Node]openapi.Schema{},
		faults:    slices.Clone(verdict.Faults),
	}
	r.visit(check.Content(s.Object), s.Type.Schema(), openapi.Schema{})
	verdict.Faults = r.faults
	verdict.Errors = slices.DeleteFunc(slices.Clone(verdict.Errors), r.isUncertain)
	return &verdict
}

// visit reports whether n is or holds something that the catalog cannot judge.
func (r *review) visit(n *yaml.Node, schema, parent openapi.Schema) (uncertain bool) {
	switch {
	case schema.Name() != "":
		return false // metadata is Kubernetes' own, and the server has judged it
	case placeholder.In(n.Value, placeholder.Variable):
		r.countVariable(n, schema)
		uncertain = true
	case n.Tag == yamlnode.StringTag:
		uncertain = r.checkEnum(n, schema.Enum())
	case yamlnode.IsList(n) && schema.Type() == "array":
		for _, item := range n.Content {
			uncertain = r.visit(item, schema.Element(), parent) || uncertain
		}
	case yamlnode.IsMapping(n) && schema.Type() == "object":
		uncertain = r.visitFields(n, schema, parent)
	case yamlnode.IsMapping(n) && schema.Type() != "":
		// The mapping is reported as of the wrong type, so its fields are not also unknown.
		isChild := func(f yamlnode.Fault) bool { return slices.Contains(n.Content, f.Node) }
		r.faults = slices.DeleteFunc(r.faults, isChild)
	}
	if uncertain {
		r.uncertain[n] = schema
	}
	return uncertain
}

func (r *review) visitFields(n *yaml.Node, schema, parent openapi.Schema) (uncertain bool) {
	for key, value := range yamlnode.Entries(n) {
		child, known := schema.Field(key)
		switch {
		case known:
			uncertain = r.visit(value, child, schema) || uncertain
		case placeholder.In(key, placeholder.Variable):
			uncertain = true
		default:
			r.reportField(n, key, value, schema, parent)
			uncertain = true
		}
	}
	return uncertain
}

// countVariable counts a value as unjudged, if there was anything to judge and it is not counted as a placeholder.
func (r *review) countVariable(n *yaml.Node, schema openapi.Schema) {
	if schema.Type() != "" && !r.IsOpaque(n.Value) {
		r.CountUnjudged()
	}
}

func (r *review) reportField(mapping *yaml.Node, key string, value *yaml.Node, schema, parent openapi.Schema) {
	fields := schema.Fields()
	if meant := suggest.Typo(key, fields); meant != "" {
		fault := yamlnode.UnknownField(mapping, key, value, []string{meant})
		fault.OnlyTypo = suggest.OnlyTypo(key, fields)
		r.ReportFault(unknownFieldRule, fault)
		return
	}
	if strings.Contains(key, yamlnode.NonBreakingSpace) {
		r.ReportFault(unknownFieldRule, yamlnode.UnknownField(mapping, key, value, fields))
		return
	}
	help := cmp.Or(whereItBelongs(mapping, key, schema, parent), suggest.DidYouMean(key, fields), otherVersionHelp)
	r.Add(r.Finding(newerFieldRule, value, "%s has no field %q here", r.Type.Project(), key).WithHelp(help))
}

// checkEnum reports a string that is none of the allowed values, and returns true if it did.
func (r *review) checkEnum(n *yaml.Node, allowed []string) bool {
	if len(allowed) == 0 || slices.Contains(allowed, n.Value) || r.IsOpaque(n.Value) {
		return false
	}
	if meant := suggest.Typo(n.Value, allowed); meant != "" {
		r.Add(r.Finding(r.invalid, n, "unsupported value %q", n.Value).WithHelp(suggest.Question(meant)))
		return true
	}
	choices := fmt.Sprintf("it has %s; %s", strings.Join(allowed, ", "), otherVersionHelp)
	help := cmp.Or(suggest.DidYouMean(n.Value, allowed), choices)
	r.Add(r.Finding(newerFieldRule, n, "%s has no value %q here", r.Type.Project(), n.Value).WithHelp(help))
	return true
}

// isUncertain reports whether an error might be due only to what the catalog cannot judge.
func (r *review) isUncertain(err *field.Error) bool {
	n, absent := r.Locate(err)
	schema, uncertain := r.uncertain[n]
	switch {
	case !uncertain:
		return false
	case n.Kind == yaml.ScalarNode:
		return true
	case err.Type == field.ErrorTypeRequired:
		return !schema.Requires(absent) // then only one of several alternatives requires it
	}
	return apiserver.FailedAlternative.Matches(err)
}

// CiteProject adds the project's version to the message of a finding that depends on the project's schema.
// invalid is the rule for a value that the server refuses.
func CiteProject(f finding.Finding, kind *openapi.Kind, invalid *finding.Rule) finding.Finding {
	bySchema := f.Rule() == unknownFieldRule || f.Rule() == wrongTypeRule || f.Rule() == invalid
	if !bySchema || f.Field() == "metadata" || strings.HasPrefix(f.Field(), "metadata.") {
		return f
	}
	return f.WithMessage(withProjectVersion(f.Message(), kind))
}

func withProjectVersion(message string, kind *openapi.Kind) string {
	if kind.Project() == "" {
		return message
	}
	return message + " (as of " + kind.Project() + ")"
}
