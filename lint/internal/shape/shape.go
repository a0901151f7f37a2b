// Package shape checks objects against the OpenAPI schema of the chosen Kubernetes version: whether
// the kind is served, and whether each field exists and has the right type.
package shape

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
	"github.com/slipway-krm/slipway/schemas"
)

// The faults that the server's decoder finds are reported under these rules too.
var (
	unknownFieldRule = &finding.Rule{
		Name: "schema/unknown-field", Severity: finding.Error, Of: finding.OfKey,
		Reason: "The kind has no such field in this release. " +
			"The server refuses it, or without strict validation drops it.",
		Remedy: "Correct its spelling or its indentation, or choose the release that has it.",
	}
	wrongTypeRule = &finding.Rule{
		Name: "schema/wrong-type", Severity: finding.Error, Of: finding.OfType,
		Reason: "A value is not of the type or form that its field takes.",
		Remedy: "Quote text that YAML reads as a number or a boolean, and unquote numbers.",
	}
	unknownKindRule = &finding.Rule{
		Name: "schema/unknown-kind", Severity: finding.Error,
		Reason: "The release, or the kind's CRD, does not serve this apiVersion and kind.",
		Remedy: "Correct the spelling, or move to the version that the message names.",
	}
)

// Family checks kinds, and the fields of built-in ones.
var Family = check.Family{
	Rules: []*finding.Rule{unknownFieldRule, wrongTypeRule, unknownKindRule, newerFieldRule},
	Needs: []check.Need{GatedFields},
}

// GatedFields checks an object's shape. Its result lists the fields in use that a feature gate may switch off.
var GatedFields = check.NewResult(func(s *check.Subject) []*yaml.Node {
	w := walker{Subject: s}
	if s.Type == nil {
		reportUnknownKind(s)
	} else if s.Type.BuiltIn() {
		w.check(check.Content(s.Object), s.Type.Schema(), openapi.Schema{})
	}
	return w.gated
})

// Report reports a fault as an unknown field or as a wrong type.
func Report(s *check.Subject, fault yamlnode.Fault) {
	if fault.Unknown {
		s.ReportFault(unknownFieldRule, fault)
	} else {
		s.ReportFault(wrongTypeRule, fault)
	}
}

// walker checks the fields of a built-in kind against its schema.
type walker struct {
	*check.Subject
	gated []*yaml.Node
}

func (w *walker) check(n *yaml.Node, schema, parent openapi.Schema) {
	if yamlnode.IsNull(n) || schema.Type() == "" {
		return
	}
	if wanted, fits := typeOf(n, schema); !fits {
		Report(w.Subject, yamlnode.Mismatch(n, wanted))
		return
	}
	for _, item := range yamlnode.Items(n) {
		w.check(item, schema.Element(), parent)
	}
	for key, value := range yamlnode.Entries(n) {
		field, known := schema.Field(key)
		if !known {
			Report(w.Subject, unknownField(w.Subject, n, key, value, schema, parent))
			continue
		}
		if field.MaybeGated() {
			w.gated = append(w.gated, value)
		}
		outside := len(w.gated)
		w.check(value, field, schema)
		if key == "openAPIV3Schema" { // no known version drops a part of a CRD's schema, and comparing one is slow
			w.gated = w.gated[:outside]
		}
	}
}

// typeOf names the type that n should have, and says whether it does.
func typeOf(n *yaml.Node, schema openapi.Schema) (wanted string, fits bool) {
	isString := n.Tag == yamlnode.StringTag
	switch schema.Type() {
	case "object":
		return yamlnode.WantMapping, yamlnode.IsMapping(n)
	case "array":
		return yamlnode.WantList, yamlnode.IsList(n)
	case "string":
		// Go's decoder also takes bytes as a list of numbers.
		return yamlnode.WantString, isString || schema.Format() == "byte" && yamlnode.IsList(n)
	case "boolean":
		return yamlnode.WantBool, n.Tag == yamlnode.BoolTag
	}
	_, isInt := yamlnode.Int(n)
	_, isNumber := yamlnode.Float(n)
	switch schema.Type() {
	case "integer":
		return yamlnode.WantInt, isInt
	case apidata.IntOrString:
		return yamlnode.WantInt + " or " + yamlnode.WantString, isString || isInt
	case apidata.Quantity:
		return "a quantity", isString || isNumber
	}
	return yamlnode.WantNumber, isNumber
}

// unknownField describes a field that the schema lacks. The help names the version of Kubernetes that added or
// removed it, or else the field that was meant, or else where the field belongs.
func unknownField(
	s *check.Subject, mapping *yaml.Node, key string, value *yaml.Node, schema, parent openapi.Schema,
) yamlnode.Fault {
	fault := yamlnode.UnknownField(mapping, key, value, schema.Fields())
	if history := historyOfField(schema.Name(), key, s.Cluster.Version); history != "" {
		fault.Meant = ""
		fault.Help = history
	} else if fault.Help == "" {
		fault.Help = whereItBelongs(mapping, key, schema, parent)
	}
	return fault
}

// historyOfField says when Kubernetes added or removed a field that the chosen version of a definition lacks.
// It returns "" if no version has the field.
func historyOfField(definitionName, key string, chosen schemas.Version) string {
	has := func(version schemas.Version) bool {
		definition := version.Definition(definitionName)
		return definition != nil && definition.Properties[key] != nil
	}
	for version := chosen + 1; version <= schemas.Latest(); version++ {
		if has(version) {
			return fmt.Sprintf("it exists since Kubernetes %s, and this is %s", version, chosen)
		}
	}
	for version := chosen - 1; version >= schemas.Oldest(); version-- {
		if has(version) {
			return fmt.Sprintf("it was removed in Kubernetes %s", version+1)
		}
	}
	return ""
}

// whereItBelongs returns help for a field that is indented one level too little or too much.
func whereItBelongs(mapping *yaml.Node, key string, schema, parent openapi.Schema) string {
	owners := slices.DeleteFunc(schema.Fields(), func(name string) bool {
		child, _ := schema.Field(name)
		return !slices.Contains(child.Fields(), key) && !slices.Contains(child.Element().Fields(), key)
	})
	for i := len(mapping.Content) - 2; i >= 0 && len(owners) > 0; i -= 2 {
		if name := mapping.Content[i].Value; slices.Contains(owners, name) {
			return fmt.Sprintf("it belongs under %q: check its indentation", name)
		}
	}
	if slices.Contains(parent.Fields(), key) {
		return "it belongs one level up: check its indentation"
	}
	return ""
}
