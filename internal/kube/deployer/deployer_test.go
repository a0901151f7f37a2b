package deployer

import (
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func parse(text string) *yaml.Node {
	return yamltext.NewText("in.yaml", []byte(text)).Documents()[0].Parse().Root
}

func TestNeedsOf(t *testing.T) {
	source := func(kind string) schema.GroupKind { return schema.GroupKind{Group: FluxSources, Kind: kind} }
	for spec, want := range map[string][]Need{
		"sourceRef: {kind: GitRepository, name: flux-system}":         nil,
		"chartRef: {kind: OCIRepository, name: a}":                    {{source("OCIRepository"), "", "a"}},
		"chart: {spec: {sourceRef: {kind: HelmRepository, name: a}}}": {{source("HelmRepository"), "", "a"}},
		"dependsOn: [{name: flux-system}, {name: a, namespace: b}]":   {{FluxKustomization, "b", "a"}},
		"postBuild: {substituteFrom: [{kind: Secret, name: a}]}":      {{schema.GroupKind{Kind: "Secret"}, "", "a"}},
	} {
		if got := NeedsOf(FluxKustomization, parse(spec)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", spec, got, want)
		}
	}
}

func TestReleaseName(t *testing.T) {
	for spec, want := range map[string]string{
		"{}":                      "shop",
		"{targetNamespace: prod}": "prod-shop",
		"{targetNamespace: prod, releaseName: cart}": "cart",
	} {
		if got := ReleaseName(parse("metadata: {name: shop}\nspec: " + spec)); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestIsIgnoredByFlux(t *testing.T) {
	for metadata, want := range map[string]bool{
		"annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}":    true,
		"labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}": true,
		"labels: {kustomize.toolkit.fluxcd.io/ssa: merge}":          false,
	} {
		if got := IsIgnoredByFlux(parse("metadata: {" + metadata + "}")); got != want {
			t.Errorf("%s: got %v, want %v", metadata, got, want)
		}
	}
}

func TestArgoSources(t *testing.T) {
	for spec, want := range map[string][]string{
		"project: a":                       nil,
		"{source: {path: a}, sources: []}": {"a"},
		"{source: {path: a}, sources: [{path: b}, {path: c}]}":           {"b", "c"},
		"{sources: [{path: b}], sourceHydrator: {drySource: {path: d}}}": {"d"},
	} {
		var got []string
		for _, source := range ArgoSources(parse(spec)) {
			got = append(got, yamlnode.TextAt(source, "path"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestIgnoreDifferencesEntry(t *testing.T) {
	object := manifest.NewDetached(parse("{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}}"), nil)
	for rule, want := range map[string]bool{
		"{group: apps, kind: Deployment}":                 true,
		"{group: '*', kind: 'Dep*', namespace: prod}":     true,
		"{kind: Deployment}":                              false,
		"{group: apps, kind: Deployment, name: 'sh*'}":    false,
		"{group: apps, kind: Deployment, namespace: dev}": false,
	} {
		if got := ArgoRuleMatches(parse(rule), object, "prod"); got != want {
			t.Errorf("%s: got %v, want %v", rule, got, want)
		}
	}
}
