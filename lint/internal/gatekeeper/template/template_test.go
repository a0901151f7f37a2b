package template

import (
	"encoding/json"
	"testing"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func parse(t *testing.T, text string) *yaml.Node {
	t.Helper()
	var value any
	if err := sigsyaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return yamlnode.FromValue(value)
}

func TestCodeOf(t *testing.T) {
	const (
		target = "target: " + admissionTarget
		rego   = "{engine: Rego, source: {rego: under code}}"
		cel    = "{engine: K8sNativeValidation, source: {validations: [{expression: in cel}]}}"
	)
	for targets, want := range map[string]string{
		"{" + target + ", rego: plain}":                           "plain",
		"{" + target + ", code: [" + rego + "]}":                  "under code",
		"{" + target + ", rego: plain, code: [" + rego + "]}":     "plain",
		"{" + target + ", rego: plain, code: [" + cel + "]}":      "in cel",
		"{" + target + ", code: [" + rego + ", " + cel + "]}":     "in cel",
		"{" + target + ", code: [{engine: Other, source: {}}]}":   "refused at spec.targets[0]",
		"{" + target + ", code: [{engine: Rego, source: plain}]}": "refused at spec.targets[0].code[0].source",
		"{target: other, rego: plain}":                            "refused at spec.targets[0].target",
		"{" + target + "}, {" + target + "}":                      "refused at spec.targets",
	} {
		var got string
		switch code, err := CodeOf(parse(t, "spec: {targets: ["+targets+"]}")); {
		case err != nil:
			got = "refused at " + code.Field
		case code.CEL != nil:
			got = code.CEL.Validations[0].Expression
		default:
			got = code.Rego.Rego
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", targets, got, want)
		}
	}
}

func TestOnlyALegacySchemaKeepsUnknownFields(t *testing.T) {
	const open = `"x-kubernetes-preserve-unknown-fields":true`
	for _, test := range []struct{ version, validation, want string }{
		{"v1", "{}", "null"},
		{"v1", "{openAPIV3Schema: {type: object}}", `{"type":"object"}`},
		{"v1", "{legacySchema: true}", "{" + open + "}"},
		{"v1beta1", "{legacySchema: false}", "null"},
		{"v1beta1", "{openAPIV3Schema: {type: object}}", `{"type":"object",` + open + "}"},
		{"v1alpha1", "{openAPIV3Schema: {type: array, items: string}}", `{"type":"array","items":{` + open + "}}"},
	} {
		text := "apiVersion: " + Kind.Group + "/" + test.version +
			"\nspec: {crd: {spec: {validation: " + test.validation + "}}}"
		schema, err := Parameters(parse(t, text))
		if got, _ := json.Marshal(schema); err != nil || string(got) != test.want || len(SchemaFaults(schema)) > 0 {
			t.Errorf("%s: got %s, %v, %v", text, got, err, SchemaFaults(schema))
		}
	}
}
