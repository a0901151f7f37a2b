package flux

import (
	"fmt"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestWhichInstallationIsStrict(t *testing.T) {
	deployment := func(image, arg string) string {
		const format = "{kind: Deployment, spec: {template: {spec: {containers: [{image: %q, args: [%q]}]}}}}"
		return fmt.Sprintf(format, image, arg)
	}
	instance := func(distribution, patch string) string {
		const format = "{kind: FluxInstance, spec: {distribution: {%s}, kustomize: {patches: [%s]}}}"
		return fmt.Sprintf(format, distribution, patch)
	}
	const gate = "--feature-gates=StrictPostBuildSubstitutions="
	optOut := func(target string) string {
		return fmt.Sprintf("{target: {%s}, patch: '[{op: add, value: %sfalse}]'}", target, gate)
	}
	for text, want := range map[string]bool{
		deployment("fluxcd/kustomize-controller:v1.9.0", ""):                         true,
		deployment("mirror:5000/kustomize-controller:v1.10.1@sha256:0a", ""):         true,
		deployment("fluxcd/kustomize-controller:v1.8.5", ""):                         false,
		deployment("fluxcd/kustomize-controller:${TAG}", ""):                         false,
		deployment("fluxcd/kustomize-controller:v1.8.5", gate+"true"):                true,
		deployment("fluxcd/kustomize-controller:v1.9.0", gate+"false"):               false,
		deployment("fluxcd/kustomize-controller:v1.9.0", gate+"${IS_STRICT}"):        false,
		instance("version: 2.9.x", ""):                                               true,
		instance("version: v2.10.3", ""):                                             true,
		deployment("fluxcd/kustomize-controller:v1.9.0", "--feature-gates=$(GATES)"): false,
		deployment("vendor/kustomize-controller:2.4.0", ""):                          false,
		instance("version: 2.8.x", ""):                                               false,
		instance("version: 2.x, artifact: 'oci://a/b:latest'", ""):                   false,
		instance("version: '>=2.9'", ""):                                             true,
		instance("version: 2.9.x", optOut("labelSelector: a!=helm-controller")):      false,
		instance("version: 2.9.x", optOut("kind: Deployment")):                       false,
		instance("version: 2.9.x", optOut("name: (helm|kustomize)-.*")):              false,
		instance("version: 2.9.x", optOut("name: helm-controller")):                  true,
		instance("version: 2.9.x", optOut("labelSelector: a=helm-controller")):       true,
	} {
		found := kustomizeController.writtenIn(gitops.FirstTreeIn(text))
		if len(found) != 1 || found[0].isStrict() != want {
			t.Errorf("%s: got %+v, want one whose strictness is %t", text, found, want)
		}
	}
}

func TestPatchesOfALockdown(t *testing.T) {
	for patch, want := range map[string]bool{
		"[{op: add, path: /spec/template/spec/containers/0/args/-, value: --concurrent=4}]":          true,
		"[{op: remove, path: /spec/template/spec/containers/0/resources}]":                           true,
		"[{op: add, path: /args/-, value: --no-cross-namespace-refs=false}]":                         false,
		"[{op: test, path: /args/5, value: --no-cross-namespace-refs}, {op: remove, path: /args/5}]": false,
		"[{op: replace, path: /args, value: [--no-cross-namespace-refs]}]":                           true,
		"{spec: {template: {spec: {containers: [{name: manager, args: [--concurrent=4]}]}}}}":        false,
	} {
		const spec = "{cluster: {multitenant: true}, kustomize: {patches: [{target: {kind: Deployment}, patch: %q}]}}"
		tree := gitops.FirstTree(yamltext.NewText("", fmt.Appendf(nil, spec, patch)))
		if got := kustomizeController.ofInstance(tree.Root, nil).refusesOtherNamespaces(); got != want {
			t.Errorf("%s: got %t, want %t", patch, got, want)
		}
	}
}
