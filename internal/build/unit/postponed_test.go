package unit

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestTextsShowWhichKindsTheyMayProduce(t *testing.T) {
	application := schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	for _, c := range []struct {
		kind          schema.GroupKind
		first, second string
		want          bool
	}{
		{application, "apiVersion: argoproj.io/v1alpha1\nkind: Application", "", true},
		{application, "apiVersion: argoproj.io/{{ .version }}\nkind: {{ .kind }}", `{"kind":"Application"}`, true},
		{application, "argocd.argoproj.io/sync-wave: '1'\ngroup: argoproj.io", "Application", true},
		{application, "argocd.argoproj.io/sync-wave: '1'", "# Application settings", false},
		{application, "apiVersion: argoproj.io/v1alpha1\nkind: Rollout", "Applications", false},
		{schema.GroupKind{Kind: "Secret"}, "kind: SecretList", "", true},
		{schema.GroupKind{Kind: "Secret"}, "imagePullSecrets: []", "", false},
		{schema.GroupKind{}, "kind: Secret", "", false},
	} {
		if got := (Texts{[]byte(c.first), []byte(c.second)}).mayProduce(c.kind); got != c.want {
			t.Errorf("%q and %q may give %s: got %t", c.first, c.second, c.kind, got)
		}
	}
}
