package rbac

import (
	"testing"

	"github.com/slipway-krm/slipway/openapi"
)

func TestAdvise(t *testing.T) {
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ resource, group, want string }{
		{"deployments", "apps", ""},
		{"deployments", "*", ""},
		{"Deployment", "apps", `RBAC takes the lower-case plural: "deployments"`},
		{"deploy", "apps", `RBAC takes the lower-case plural: "deployments"`},
		{"deployments", "", `"deployments" is in the API group "apps"`},
		{"deploymnets", "apps", `did you mean "deployments"?`},
		{"deployments", "example.com", ""},
		{"users", "", ""},
		{"${RESOURCE}", "apps", ""},
	} {
		if got := advise(catalog.Kinds(), c.resource, []string{c.group}); got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.resource, c.group, got, c.want)
		}
	}
}

func TestMeantGroup(t *testing.T) {
	known := []string{"", "apps", "batch", "networking.k8s.io"}
	for _, c := range []struct {
		group, want string
		wantClear   bool
	}{
		{"core", "", true},
		{"v1", "", true},
		{"Apps/v1", "apps", true},
		{"networking", "networking.k8s.io", true},
		{"bacth", "batch", true},
		{"example.com,", "example.com", true},
		{"kitchen", "", false},
	} {
		if got, isClear := meantGroup(c.group, known); got != c.want || isClear != c.wantClear {
			t.Errorf("%+v: got %q, %t", c, got, isClear)
		}
	}
}
