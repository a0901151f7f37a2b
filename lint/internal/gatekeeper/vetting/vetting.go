// Package vetting checks Gatekeeper's templates, constraints and mutators themselves.
package vetting

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/template"
	"github.com/slipway-krm/slipway/lint/internal/operator"
)

// Family reports under the rules of other families, and must come after the server's verdict.
var Family = check.Family{Check: vet}

// gatekeeperVersion is the version of Gatekeeper whose refusals are reported.
const gatekeeperVersion = "Gatekeeper v3.23.1"

func vet(s *check.Subject) {
	switch {
	case s.Unfinished:
	case s.GroupKind() == template.Kind && !s.HasErrors():
		vetName(s)
		vetSchema(s)
		vetCode(s)
	case s.Group == template.ConstraintGroup:
		vetKinds(s)
		vetActions(s)
		vetSelectors(s)
	case s.Group == gatekeeper.MutatorGroup:
		vetKinds(s)
	}
}

// refusal returns a finding on a field, or on the nearest enclosing field that the object has.
// isSure is false if there is a placeholder in that field.
func refusal(s *check.Subject, field, message string) (_ finding.Finding, isSure bool) {
	at, _ := yamlnode.Follow(s.Node, field)
	return s.Finding(operator.Refused, at, "%s (as of %s)", message, gatekeeperVersion), s.CountOpaque(at) == 0
}

func refuse(s *check.Subject, field, message, help string) {
	if f, isSure := refusal(s, field, message); isSure {
		s.Add(f.WithHelp(help))
	}
}

func vetName(s *check.Subject) {
	switch kind := template.DefinedKind(s.Node); {
	case kind == "":
		const field = "spec.crd.spec.names.kind"
		refuse(s, field, "a template must name the kind of its constraints", "set "+field)
	case !strings.EqualFold(kind, s.Name()) && !s.IsOpaque(kind):
		help := fmt.Sprintf("name it %q", strings.ToLower(kind))
		refuse(s, "metadata.name", "a template's name must be its kind in lower case", help)
	}
}

func vetSchema(s *check.Subject) {
	parameters, err := template.Parameters(s.Node)
	if err != nil {
		refuse(s, template.ParametersField, "the schema of the parameters is no OpenAPI schema", "")
	}
	if faults := template.SchemaFaults(parameters); len(faults) > 0 {
		const help = "give each object, list and field its type; legacySchema: true takes a schema without them"
		cause := strings.TrimPrefix(faults[0].Error(), "spec.crd.spec.validation.")
		refuse(s, faults[0].Field, "the schema of the parameters is not structural: "+cause, help)
	}
}

func vetCode(s *check.Subject) {
	code, err := template.CodeOf(s.Node)
	if err != nil {
		refuse(s, code.Field, err.Error(), "")
	}
	if s.CountOpaque(s.Get("spec", "targets")) > 0 {
		return
	}
	if fault := gatekeeper.RegoFault(s.Cluster, s.Entry()); fault != nil {
		field := code.Field + "." + fault.Field
		f, _ := refusal(s, field, "the Rego does not compile: "+fault.Message)
		source, _ := yamlnode.Follow(s.Node, field)
		s.Add(f.OnSubstring(lineOf(source, fault.Line)))
	}
}

// lineOf returns one line of a value, counted from 1, without its indentation. It is empty if there is no such line.
func lineOf(value *yaml.Node, number int) finding.Substring {
	substring := finding.Substring{Value: yamlnode.Text(value)}
	lines := strings.SplitAfter(substring.Value, "\n")
	if number >= 1 && number <= len(lines) {
		line := lines[number-1]
		text := strings.TrimSpace(line)
		substring.From = len(strings.Join(lines[:number-1], "")) + strings.Index(line, text)
		substring.To = substring.From + len(text)
	}
	return substring
}

func vetActions(s *check.Subject) {
	oneOf := func(field, value string, allowed ...string) {
		if !slices.Contains(allowed, value) {
			help := cmp.Or(suggest.DidYouMean(value, allowed), "use one of "+strings.Join(allowed, ", "))
			refuse(s, field, fmt.Sprintf("%q is not a known value", value), help)
		}
	}
	const actionField = "spec.enforcementAction"
	action := cmp.Or(yamlnode.TextAt(s.Node, "spec", "enforcementAction"), "deny")
	oneOf(actionField, action, "deny", "warn", "dryrun", "scoped")
	if action != "scoped" {
		return
	}
	all := s.Get("spec", "scopedEnforcementActions")
	if all == nil {
		refuse(s, actionField, "a scoped constraint needs scopedEnforcementActions", "")
	}
	for i, scoped := range yamlnode.Items(all) {
		field := fmt.Sprintf("spec.scopedEnforcementActions[%d]", i)
		oneOf(field+".action", yamlnode.TextAt(scoped, "action"), "deny", "warn", "dryrun")
		for j, point := range yamlnode.Items(yamlnode.Get(scoped, "enforcementPoints")) {
			oneOf(fmt.Sprintf("%s.enforcementPoints[%d].name", field, j), yamlnode.TextAt(point, "name"),
				"validation.gatekeeper.sh", "audit.gatekeeper.sh", "gator.gatekeeper.sh", "vap.k8s.io", "*")
		}
	}
}

func vetSelectors(s *check.Subject) {
	for _, key := range []string{"labelSelector", "namespaceSelector"} {
		var selector metav1.LabelSelector
		if n := s.Get("spec", "match", key); n == nil || len(yamlnode.Decode(n, &selector)) > 0 {
			continue
		}
		if _, err := metav1.LabelSelectorAsSelector(&selector); err != nil {
			refuse(s, "spec.match."+key, "the selector is invalid: "+err.Error(), "")
		}
	}
}
