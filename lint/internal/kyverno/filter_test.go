package kyverno

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

func TestFilterAdmits(t *testing.T) {
	const jobController = "system:serviceaccount:kube-system:job-controller"
	request := &policy.Request{
		Kind:           schema.GroupVersionKind{Version: "v1", Kind: "Pod"},
		Namespace:      "shop",
		NamespaceKnown: true,
		Name:           "web",
		IsDependent:    true,
		Object: func() policy.Object {
			return policy.Object{"metadata": policy.Object{"labels": policy.Object{"app": "web"}}}
		},
	}
	for _, c := range []struct {
		key, value string
		want       policy.Answer
	}{
		{"resourceFilters", "[Event,*,*] [*/*,kube-system,*]", policy.Yes},
		{"resourceFilters", "[Event,*,*][Pod,sh*,w?b]", policy.No},
		{"resourceFilters", "[Pod,shop]", policy.Yes},
		{"resourceFilters", "[Pod,${NAMESPACE},*]", policy.Maybe(errUnfilled)},
		{"webhooks", `{"objectSelector": {"matchLabels": {"app": "web"}}}`, policy.Yes},
		{"webhooks", `[{"objectSelector": {"matchLabels": {"app": "db"}}}]`, policy.No},
		{"webhooks", "not JSON", policy.Yes},
		{"excludeGroups", "system:nodes, system:serviceaccounts:kube-system", policy.No},
		{"excludeUsernames", jobController, policy.Maybe(errSomeControllers)},
		{"excludeUsernames", jobController + ",!*:job-*", policy.Yes},
	} {
		f := newFilter(map[string]string{c.key: c.value})
		if got := f.admits(request); got != c.want {
			t.Errorf("%s: %s: got %v, want %v", c.key, c.value, got, c.want)
		}
	}
}

// FuzzResourceFilters checks that parsed filters, when written out again, parse to the same filters.
func FuzzResourceFilters(f *testing.F) {
	for _, seed := range []string{"[Event,*,*] [*/*,kube-system,*]", "[a][a,b,c,d]", "[[a,b]", "[]", "]["} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed := newFilter(map[string]string{"resourceFilters": text}).resources
		var written strings.Builder
		for _, rf := range parsed {
			written.WriteString("[" + rf.kind + "," + rf.namespace + "," + rf.name + "]")
		}
		again := newFilter(map[string]string{"resourceFilters": written.String()}).resources
		if !slices.Equal(again, parsed) {
			t.Errorf("%q is parsed as %q, and then as %q", text, parsed, again)
		}
	})
}
