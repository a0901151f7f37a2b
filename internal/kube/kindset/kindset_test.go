package kindset

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/openapi"
)

func TestSet(t *testing.T) {
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, apiVersion, kind string
		has, isUnknown         bool
	}{
		{name: "deploy", apiVersion: "apps/v1", kind: "Deployment", has: true},
		{name: "deployments.apps", apiVersion: "apps/v1beta2", kind: "Deployment", has: true},
		{name: "all", apiVersion: "v1", kind: "Pod", has: true},
		{name: "all", apiVersion: "v1", kind: "Secret"},
		{name: "Widget", apiVersion: "example.com/v1", kind: "Widget", has: true},
		{name: "policies.example.com", apiVersion: "example.com/v1", kind: "Policy", has: true},
		{name: "widgets.v1.example.com", apiVersion: "example.com/v1", kind: "Widget", has: true},
		{name: "widgets.example.org", apiVersion: "example.com/v1", kind: "Widget", isUnknown: true},
		{name: "secrts", apiVersion: "v1", kind: "Secret", isUnknown: true},
	} {
		set, err := New(catalog, c.name)
		if err != nil {
			t.Fatal(err)
		}
		if got := set.Has(schema.FromAPIVersionAndKind(c.apiVersion, c.kind)); got != c.has {
			t.Errorf("%s has %s: got %v, want %v", c.name, c.kind, got, c.has)
		}
		if errs := set.Unknown(); (errs != nil) != c.isUnknown {
			t.Errorf("%s: got the errors %v", c.name, errs)
		}
	}
}
