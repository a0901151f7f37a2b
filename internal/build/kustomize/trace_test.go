package kustomize

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const tracedObjects = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec: {template: {spec: {containers: [{name: a, image: "web:1"}], volumes: [{name: v, image: {reference: data}}]}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
---
apiVersion: example.com/v1
kind: Oven
metadata: {name: oven, namespace: kitchen}
spec: {image: heat}
`

func patchOf(target, operation string) string {
	return "patches: [{target: {" + target + "}, patch: '[{" + operation + "}]'}]"
}

// steps change what settings select by. The trace follows the ones that map to true exactly.
var steps = map[string]bool{
	"namePrefix: a-":                                         true,
	"nameSuffix: -z":                                         true,
	"namespace: shop":                                        true,
	"labels: [{pairs: {tier: back}}]":                        true,
	"commonAnnotations: {owner: ann}":                        true,
	"images: [{name: web, newName: example.com/web}]":        true,
	"configurations: [fields.yaml]":                          false,
	"configMapGenerator: [{name: env, literals: [a=b]}]":     false,
	"transformers: [prefix.yaml]":                            false,
	"transformers: [label.yaml]":                             false,
	"transformers: [tag.yaml]":                               false,
	"transformers: [rekind.yaml]":                            false,
	"patches: [{target: {kind: Oven}, path: deletion.yaml}]": true,

	patchOf("name: web", `"op": "replace", "path": "/metadata/name", "value": "site"`):                        false,
	patchOf("kind: Oven", `"op": "add", "path": "/metadata/labels", "value": {"tier": "hot"}`):                false,
	patchOf("name: web", `"op": "add", "path": "/spec/template/spec/containers/0/image", "value": "proxy:2"`): false,

	replacement("{kind: ClusterRole}",
		"{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.image]}"): false,
}

var stepFiles = map[string]string{
	"fields.yaml":   "images: [{kind: Oven, path: spec/image}]",
	"deletion.yaml": "{apiVersion: v1, kind: Any, metadata: {name: any}, $patch: delete}",
	"label.yaml": "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: l}, labels: {tier: hot}, " +
		"fieldSpecs: [{path: metadata/labels, create: true}]}",
	"tag.yaml": "{apiVersion: builtin, kind: ImageTagTransformer, metadata: {name: t}, " +
		"imageTag: {name: heat, newName: proxy}, fieldSpecs: [{kind: Oven, path: spec/image}]}",
	"rekind.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: k}, target: {name: web}, " +
		"patch: '- {op: replace, path: /kind, value: Oven}'}",
	"prefix.yaml": "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: b-, " +
		"fieldSpecs: [{path: metadata/name}]}",
}

// probes are settings that leave the word "probe" in whatever they match.
func probes() (all []string) {
	for _, target := range []string{
		"name: web", "name: a-web", "name: web-z", "name: site", "name: b-web", "name: a-.*", "name: env", "kind: Oven",
		"group: apps, version: v2", "namespace: default", "namespace: shop, kind: Oven",
		"namespace: shop, kind: ClusterRole",
		"labelSelector: tier=back", "labelSelector: tier=hot", "labelSelector: '!tier'",
		"annotationSelector: owner=ann",
	} {
		all = append(all, patchOf(target, `"op": "add", "path": "/probe", "value": 1`))
	}
	for _, name := range []string{"web", "example.com/web", "web:1", "w.*", "data", "heat", "proxy", "reader"} {
		all = append(all, "images: [{name: '"+name+"', newTag: probe}]")
	}
	return all
}

// stacked has one kustomization on top of another for each setting. The last is in app.
func stacked(settings ...string) tree {
	given := tree{"base/kustomization.yaml": "resources: [all.yaml]", "base/all.yaml": tracedObjects}
	folder := "base"
	for i, setting := range settings {
		below := folder
		if folder += "x"; i == len(settings)-1 {
			folder = "app"
		}
		given[folder+"/kustomization.yaml"] = "resources: [../" + below + "]\n" + setting
		for name, text := range stepFiles {
			if strings.Contains(setting, name) {
				given[folder+"/"+name] = text
			}
		}
	}
	return given
}

func TestATraceMissesOnlyWhatKustomizeMisses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	probes := probes()
	names := slices.Sorted(maps.Keys(steps))
	misses := 0
	for range 200 {
		first, second := names[random.IntN(len(names))], names[random.IntN(len(names))]
		probe := probes[random.IntN(len(probes))]
		p := projectOf(stacked(first, second, probe).input(t))
		b := p.buildOf(p.roots[0])
		if !b.hasAllObjects() {
			continue // such as one generator twice
		}
		_, isMiss := newTrace(b).misses[b.root.entries()[0].entryID]
		hasMatched := strings.Contains(string(b.result.Sources[0].Text), "probe")
		if isMiss && hasMatched || !isMiss && !hasMatched && steps[first] && steps[second] {
			t.Errorf("%s after %s and %s: kustomize has matched: %t", probe, first, second, hasMatched)
		}
		if isMiss {
			misses++
		}
	}
	if misses < 50 {
		t.Errorf("only %d misses", misses)
	}
}
