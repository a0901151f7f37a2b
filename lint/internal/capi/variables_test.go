package capi

import (
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func parse(kind, fields string) *manifest.Object {
	text := "{apiVersion: " + group + "/v1beta1, kind: " + kind + ", " + fields + "}"
	return manifest.NewBatch(yamltext.NewText("a.yaml", []byte(text))).Objects()[0]
}

func TestValidateVariables(t *testing.T) {
	class := readClass(parse("ClusterClass", `spec: {variables: [
		{name: region, required: true, schema: {openAPIV3Schema: {type: string}}},
		{name: size, required: true, schema: {openAPIV3Schema: {type: integer, default: 3, maximum: 5}}}]}`))
	const region = "{name: region, value: north}"
	for topology, want := range map[string][]string{
		"variables: [" + region + "]":                         nil,
		"variables: []":                                       {"spec.topology.variables: Required value"},
		"variables: [" + region + ", " + region + "]":         {"spec.topology.variables[1]: Duplicate value"},
		"variables: [" + region + ", {name: sise, value: 1}]": {"spec.topology.variables[1]: Invalid value"},
		"variables: [" + region + ", {name: size, value: 6}]": {"spec.topology.variables[1].value: Invalid value"},
		"variables: [" + region + "], controlPlane: {variables: {overrides: [{name: zone, value: a}]}}": {
			"spec.topology.controlPlane.variables.overrides[0]: Invalid value",
		},
	} {
		var got []string
		for i, list := range variableLists(parse("Cluster", "topology: {"+topology+"}").Get("topology")) {
			for _, err := range slices.Concat(list.repeats(), class.validate(list, variableList{}, i == 0)) {
				got = append(got, err.Field+": "+err.Type.String())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", topology, got, want)
		}
	}
}

func TestAClassIsReadFromItsStatusOnlyIfThatIsCurrent(t *testing.T) {
	const fields = "metadata: {generation: 2}, spec: {variables: [{name: inSpec}]}, " +
		"status: {variables: [{name: inStatus, definitions: [{}]}], observedGeneration: "
	for observed, want := range map[string]string{"1": "inSpec", "2": "inStatus"} {
		if got := readClass(parse("ClusterClass", fields+observed+"}")).names; !slices.Equal(got, []string{want}) {
			t.Errorf("observed generation %s: got %q, want %s", observed, got, want)
		}
	}
}
