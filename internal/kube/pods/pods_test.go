package pods

import (
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

func TestFind(t *testing.T) {
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	const spec = "{containers: [{name: a, image: a}], initContainers: [{name: b}]}"
	both := []string{"b", "a"}
	for _, c := range []struct {
		apiVersion, kind, body string
		want                   []string
	}{
		{"v1", "Pod", "spec: " + spec, both},
		{"batch/v1", "CronJob", "spec: {jobTemplate: {spec: {template: {spec: " + spec + "}}}}", both},
		{"apps/v1", "Deployment", "spec: " + spec, nil},
		{"example.com/v1", "Widget", "spec: {pools: [{pod: " + spec + "}]}", both},
		{"example.com/v1", "Widget", "spec: {containers: [{name: a}]}", []string{"a"}},
		{"example.com/v1", "Widget", "spec: {storage: {containers: [{name: a}]}}", nil},
		{"example.com/v1", "Widget", "status: " + spec, nil},
		{"kyverno.io/v1", "Policy", "spec: {rules: [{validate: {pattern: {spec: " + spec + "}}}]}", nil},
		{"kyverno.io/v1", "Policy", "spec: {rules: [{generate: {data: {spec: " + spec + "}}}]}", both},
	} {
		text := "apiVersion: " + c.apiVersion + "\nkind: " + c.kind + "\n" + c.body
		object := manifest.NewBatch(yamltext.NewText("in.yaml", []byte(text))).Objects()[0]
		var got []string
		for _, template := range Find(object, catalog.Lookup(object.GroupVersionKind)) {
			for _, container := range template.Containers() {
				got = append(got, container.Name())
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s with %s: got %q, want %q", c.kind, c.body, got, c.want)
		}
	}
}
