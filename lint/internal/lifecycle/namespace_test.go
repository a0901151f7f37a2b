package lifecycle_test

import (
	"maps"
	"testing"

	"github.com/slipway-krm/slipway/lint/internal/lifecycle"
)

func TestCreatedNamespace(t *testing.T) {
	const (
		option   = "syncOptions: [Prune=false, CreateNamespace=true]"
		metadata = "managedNamespaceMetadata: {labels: {team: a}}"
	)
	for _, c := range []struct {
		deployer    string
		wantLabels  map[string]string
		wantCreated bool
	}{
		{"HelmRelease spec: {install: {createNamespace: true}}", map[string]string{"name": "shop"}, true},
		{"HelmRelease spec: {install: {createNamespace: 'true'}}", nil, false},
		{"Application spec: {syncPolicy: {" + option + "}}", nil, true},
		{"Application spec: {syncPolicy: {" + option + ", " + metadata + "}}", map[string]string{"team": "a"}, true},
		{"Application spec: {syncPolicy: {" + metadata + "}}", nil, false},
		{"Application spec: {syncPolicy: {syncOptions: CreateNamespace=true}}", nil, false},
	} {
		labels, isCreated := lifecycle.CreatedNamespace(unitOf(c.deployer).Deployer.Get("spec"), "shop")
		if !maps.Equal(labels, c.wantLabels) || isCreated != c.wantCreated {
			t.Errorf("%+v: got %v, %t", c, labels, isCreated)
		}
	}
}
