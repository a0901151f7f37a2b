package karmada

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestValidateSpec(t *testing.T) {
	// models has two grades, in the wrong order, which meet at the given quantities.
	models := func(lowMax, highMin string) string {
		return "resourceModels: [{grade: 1, ranges: [{name: cpu, min: '" + highMin + "', max: '64'}]}, " +
			"{grade: 0, ranges: [{name: cpu, min: '0', max: '" + lowMax + "'}]}]"
	}
	for fields, want := range map[string][]string{
		"apiEndpoint: 'https://example.com:6443'":      nil,
		"apiEndpoint: 'https://user@example.com'":      {"spec.apiEndpoint: Invalid value"},
		"proxyURL: 'ftp://example.com'":                {"spec.proxyURL: Invalid value"},
		"secretRef: {name: a}":                         {"spec.secretRef.namespace: Required value"},
		"zone: a, zones: [b]":                          {"spec.zone: Forbidden"},
		"taints: [{key: a, effect: PreferNoSchedule}]": {"spec.taints[0].effect: Unsupported value"},
		"taints: [{key: a, effect: NoExecute}, {key: a, effect: NoExecute}]": {
			"spec.taints[1]: Duplicate value",
		},
		"resourceModels: [{grade: 1}, {grade: 1}]": {"spec.resourceModels: Invalid value"},
		models("2", "2"):     nil,
		models("2", "3"):     {"spec.resourceModels[0].ranges[0].min: Invalid value"},
		models("2", "2000m"): {"spec.resourceModels[0].ranges[0].min: Invalid value"},
	} {
		text := "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, spec: {syncMode: Push, " + fields + "}}"
		cluster := manifest.NewBatch(yamltext.NewText("a.yaml", []byte(text))).Objects()[0]
		var spec clusterSpec
		if faults := yamlnode.Decode(cluster.Get("spec"), &spec); len(faults) > 0 {
			t.Fatalf("%s: %s", fields, faults[0].Message)
		}
		var got []string
		for _, err := range spec.validate(field.NewPath("spec")) {
			got = append(got, err.Field+": "+err.Type.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
