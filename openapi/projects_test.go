package openapi

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestBuiltInKindsDoNotReadTheProjects(t *testing.T) {
	catalog := catalogWith(t, "", "")
	catalog.projects = func() *Catalog {
		t.Fatal("the projects were read")
		return nil
	}
	deployment := schema.FromAPIVersionAndKind("apps/v1", "Deployment")
	_, err := catalog.Resolve("deploy")
	if err != nil || catalog.Lookup(deployment) == nil || catalog.Scope(deployment.GroupKind()) != Namespaced {
		t.Errorf("Deployment is not known: %v", err)
	}
}

func TestProjectsTakeNoNameFromBuiltInKinds(t *testing.T) {
	catalog := catalogWith(t, "", "")
	catalog.UseProjects()
	for _, name := range append(spellingsOf(catalog.Kinds()), "all") {
		kinds, _ := catalog.Resolve(name) // an ambiguous name gives none, with or without the projects
		for _, kind := range kinds {
			if !kind.BuiltIn() {
				t.Errorf("%q resolves to %s", name, kind.GroupVersionKind)
			}
		}
	}
}
