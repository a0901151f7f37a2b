package bootstrap

import (
	"slices"
	"testing"
)

func TestWhatSyncsCreate(t *testing.T) {
	const (
		release = "kind: HelmRelease\nmetadata: {namespace: charts}\n" +
			"spec: {targetNamespace: gitops, values: {instance: {sync: {url: a}}}}"
		instance  = "kind: FluxInstance\nmetadata: {namespace: gitops}\nspec: {sync: {kind: Bucket, name: fleet}}"
		unnamed   = "chart = \"flux-instance\"\nnamespace = \"gitops\"\ndepends = \"cilium\"\n"
		embedding = "body = <<YAML\nkind: FluxInstance\nspec:\n  sync:\n    name: fleet\nYAML\n"
	)
	for _, c := range []struct {
		found                 []Sync
		kind, namespace, name string
		want                  bool
	}{
		{inYAML([]byte(release)), "GitRepository", "gitops", "gitops", true},
		{inYAML([]byte(release)), "Kustomization", "gitops", "gitops", true},
		{inYAML([]byte(release)), "OCIRepository", "gitops", "gitops", false},
		{inYAML([]byte(release)), "GitRepository", "charts", "charts", false},
		{inYAML([]byte(instance)), "Bucket", "gitops", "fleet", true},
		{inYAML([]byte(instance)), "Bucket", "shop", "fleet", false},
		{inYAML([]byte("instance: {sync: [")), "GitRepository", "gitops", "gitops", false},
		{inTerraform([]byte(unnamed)), "OCIRepository", "gitops", "gitops", true},
		{inTerraform([]byte(unnamed)), "HelmRepository", "gitops", "gitops", false},
		{inTerraform([]byte(unnamed)), "Kustomization", "gitops", "cilium", false},
		{inTerraform([]byte(embedding)), "GitRepository", "gitops", "fleet", true},
		{inTerraform([]byte(`namespace = "gitops"`)), "GitRepository", "gitops", "gitops", false},
	} {
		creates := func(s Sync) bool { return s.creates(c.kind, c.namespace, c.name) }
		if got := slices.ContainsFunc(c.found, creates); got != c.want {
			t.Errorf("%v create %s %s/%s: %t, want %t", c.found, c.kind, c.namespace, c.name, got, c.want)
		}
	}
}
