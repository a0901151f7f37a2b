package vetting

import (
	"testing"

	"github.com/slipway-krm/slipway/lint/internal/gatekeeper"
	"github.com/slipway-krm/slipway/openapi"
)

func TestHelpForAKindThatCannotExist(t *testing.T) {
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	all := kindList(catalog.Kinds())
	for _, c := range []struct{ group, kind, want string }{
		{"apps", "Deployment", ""},
		{"apps", "*", ""},
		{"", "PodExecOptions", ""},
		{"example.com", "Oven", ""},
		{"", "Deployment", `Deployment is in the API group "apps"`},
		{"apps", "deployments", `did you mean "Deployment"?`},
		{"apps", "Deploymnet", `did you mean "Deployment"?`},
		{"*", "pods", `did you mean "Pod"?`},
		{"", "cronjobs", `did you mean "CronJob" in the API group "batch"?`},
		{"apps", "Oven", "name the kind as its manifests do, with the group of their apiVersion"},
	} {
		set := gatekeeper.KindSet{APIGroups: []string{c.group}}
		got := ""
		if meant, mayExist := all.lookUp(c.kind, set.APIGroups); !mayExist {
			got = helpFor(meant, c.kind, set)
		}
		if got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.kind, c.group, got, c.want)
		}
	}
}
