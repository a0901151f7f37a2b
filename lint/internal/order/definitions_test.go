package order

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestCreatesNamespace(t *testing.T) {
	for spec, want := range map[string]bool{
		"install: {createNamespace: true}":                   true,
		"install: {createNamespace: false}":                  false,
		"syncPolicy: {syncOptions: [CreateNamespace=true]}":  true,
		"syncPolicy: {syncOptions: [CreateNamespace=false]}": false,
		"syncPolicy: {syncOptions: CreateNamespace=true}":    true,
	} {
		text := "{apiVersion: v1, kind: Deployer, spec: {" + spec + "}}"
		r := &rollout{unit: &unit.Unit{}}
		r.unit.Deployer = manifest.NewBatch(yamltext.NewText("a.yaml", []byte(text))).Objects()[0]
		if got := r.createsNamespace(); got != want {
			t.Errorf("%s: got %t, want %t", spec, got, want)
		}
	}
}
