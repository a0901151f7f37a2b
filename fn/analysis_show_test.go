package fn

import (
	"strings"
	"testing"
)

func deploying(name, path string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n" +
		"metadata: {name: " + name + ", namespace: flux-system}\n" +
		"spec: {interval: 1h, prune: true, path: " + path + ", sourceRef: {kind: GitRepository, name: flux-system}}\n"
}

func TestShowGivesTheUnitsOfAFile(t *testing.T) {
	overlays := map[string]string{
		"base/kustomization.yaml": "resources: [pod.yaml]\n",
		"base/pod.yaml":           soundPod,
		"dev/kustomization.yaml":  "resources: [../base]\n",
		"prod/kustomization.yaml": "resources: [../base]\nsecretGenerator: [{name: s, envs: [s.env]}]\n",
		"prod/s.env":              "password=correct-horse\n",
		"lost/kustomization.yaml": "resources: [absent.yaml]\n",
		"a.yaml":                  mapHead,
		"notes.txt":               "none",
	}
	chart := shopChartWith("policy: Never\n", policyPod, map[string]string{
		"chart/ci/prod-values.yaml": "policy: Always\n",
	})
	cluster := shopChartWith("policy: Never\n", policyPod, map[string]string{
		"cluster/kustomization.yaml": "resources: [app.yaml, other.yaml, map.yaml]\n" +
			"patches: [{path: patch.yaml, target: {name: other}}]\n",
		"cluster/app.yaml":       deploying("app", "./app"),
		"cluster/other.yaml":     deploying("other", "./other"),
		"cluster/patch.yaml":     "- {op: add, path: /spec/targetNamespace, value: other}\n",
		"cluster/map.yaml":       mapHead,
		"other/pod.yaml":         soundPod,
		"app/kustomization.yaml": generatedValues,
		"app/a.yaml":             shopRelease + "  valuesFrom: [{kind: ConfigMap, name: v}]\n",
		"app/values.yaml":        "policy: Always\n",
	})
	for _, c := range []struct {
		tree map[string]string
		file string
		// units are patterns for their names.
		units []string
	}{
		{overlays, "base/pod.yaml", []string{"dev", "prod"}},
		{overlays, "prod/s.env", []string{"prod"}},
		{overlays, "lost/kustomization.yaml", []string{"lost"}},
		{overlays, "a.yaml", []string{"plain files*"}},
		{overlays, "notes.txt", nil},
		{chart, "chart/templates/pod.yaml", []string{"chart*"}},
		{chart, "chart/values.yaml", []string{"chart*"}},
		{chart, "chart/ci/prod-values.yaml", []string{"chart*prod*"}},
		{cluster, "cluster/map.yaml", []string{"cluster"}},
		{cluster, "cluster/kustomization.yaml", []string{"cluster"}},
		{cluster, "cluster/app.yaml", []string{"cluster", "*/app"}},
		{cluster, "cluster/patch.yaml", []string{"cluster", "*/other"}},
		{cluster, "other/pod.yaml", []string{"*/other"}},
		{cluster, "app/a.yaml", []string{"*/app", "*/shop"}},
		{cluster, "app/values.yaml", []string{"*/app", "*/shop"}},
	} {
		t.Run(c.file, func(t *testing.T) {
			unsaved := map[string][]byte{c.file: []byte(strings.ReplaceAll(c.tree[c.file], "shop:1.0", "shop:2.0"))}
			_, got, err := analysed(t, inTree(t, c.tree).With(unsaved)).Show(t.Context(), c.file)
			if c.units == nil {
				if err == nil || !strings.Contains(err.Error(), "no unit reads "+c.file) {
					t.Errorf("got the error %v", err)
				}
				return
			}
			want := deployedBy(t, NewWorkspace(&Config{}, Request{Paths: []string{"."}, Units: c.units}).With(unsaved))
			if err != nil || string(got) != want {
				t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
			}
		})
	}
}
