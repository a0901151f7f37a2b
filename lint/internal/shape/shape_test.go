package shape

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

func parse(fields string) *manifest.Object {
	return manifest.NewBatch(yamltext.NewText("a.yaml", []byte("{apiVersion: v1, kind: A, "+fields+"}"))).Objects()[0]
}

func TestWhereItBelongs(t *testing.T) {
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	pod := builtInNamed(catalog, "po").Schema()
	spec, _ := pod.Field("spec")
	mapping := parse("spec: {containers: []}").Get("spec")
	for key, want := range map[string]string{
		"image":    `it belongs under "containers": check its indentation`,
		"metadata": "it belongs one level up: check its indentation",
		"emptyDir": "", // the pod has no volumes
		"colour":   "",
	} {
		if got := whereItBelongs(mapping, key, spec, pod); got != want {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
}

func TestDiffersInInitial(t *testing.T) {
	for _, c := range []struct {
		written, meant string
		want           bool
	}{
		{"XDatabase", "Database", true},
		{"VLRule", "VMRule", true},
		{"Databse", "Database", false},
		{"database", "Database", false},
		{"VRule", "VMRule", false},
	} {
		if got := differsInInitial(c.written, c.meant); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestAMigrationIsSafeOnlyIfNoMeaningChanges(t *testing.T) {
	const limits = "revisionHistoryLimit: 2, progressDeadlineSeconds: 60"
	for _, c := range []struct {
		isSafe func(*yaml.Node) bool
		spec   string
		want   bool
	}{
		{hasNoEmptySelector, "minAvailable: 1", true},
		{hasNoEmptySelector, "selector: {matchLabels: {app: a}}", true},
		{hasNoEmptySelector, "selector: {matchLabels: {}}", false},
		{hasNoZeroShares, "limited: {nominalConcurrencyShares: 0}", false},
		{deploymentNeedsNoDefault, limits, false},
		{deploymentNeedsNoDefault, limits + ", strategy: {type: Recreate}", true},
		{deploymentNeedsNoDefault, limits + ", strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", true},
		{deploymentNeedsNoDefault, "strategy: {type: Recreate}", false},
	} {
		if got := c.isSafe(parse("spec: {" + c.spec + "}").Node); got != c.want {
			t.Errorf("%s: got %t, want %t", c.spec, got, c.want)
		}
	}
}
