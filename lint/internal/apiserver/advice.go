package apiserver

import (
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/features"
)

// gatedAdvice is where the linked code recommends values without asking the gate that allows them.
// While the gate is off, text becomes instead.
var gatedAdvice = []struct {
	gate          featuregate.Feature
	text, instead string
}{
	{features.PreferSameTrafficDistribution, `spec.trafficDistribution: "PreferClose" is deprecated; use "PreferSameZone"`, ""},
	{features.TaintTolerationComparisonOperators, `supported values: "Equal", "Exists", "Lt", "Gt"`, `supported values: "Equal", "Exists"`},
}

// forRelease takes out of a message the values that the emulated release refuses. It may leave nothing.
func forRelease(message string) string {
	for _, advice := range gatedAdvice {
		if message == advice.text && !feature.DefaultFeatureGate.Enabled(advice.gate) {
			return advice.instead
		}
	}
	return message
}
