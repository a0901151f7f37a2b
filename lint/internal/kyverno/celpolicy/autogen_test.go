package celpolicy

import "testing"

func TestRewriteValidation(t *testing.T) {
	for text, want := range map[string]string{
		"object.spec.a == oldObject.spec.a": "object.spec.template.spec.a == oldObject.spec.template.spec.a",
		"object.metadata.?labels":           "object.spec.template.metadata.?labels",
		"object.metadata.namespace":         "object.metadata.namespace",
		"object.metadata.namespaces":        "object.spec.template.metadata.namespaces",
		"namespaceObject.metadata.labels":   "namespaceObject.metadata.labels",
	} {
		if got := rewriteValidation(text, "spec.template"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestRewriteMutation(t *testing.T) {
	const nested = "Object{spec: Object.spec{template: Object.spec.template{"
	for text, want := range map[string]string{
		"Object {spec: Object.spec{}}\n": nested + "spec: Object.spec.template.spec{}}}}\n",
		"object.spec.a":                  "object.spec.template.spec.a",
		"object.metadata.labels.a":       "object.spec.template.metadata.labels.a",
		"object.metadata.name":           "object.metadata.name",
		"Object{":                        "Object{",
	} {
		if got := rewriteMutation(text, "spec.template"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
