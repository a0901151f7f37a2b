//go:build bench && unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// shapes are inputs with many of one thing, on which a careless algorithm takes the square of the time.
var shapes = []growthRow{
	{"Image rules", imageRules, 200, slipway("render input/all.yaml --config input/config.yaml"), clean},
	{"Named patches", namedPatches, 200, slipway("render input/all.yaml --patch input/patches.yaml"), clean},
	{"Faults under a kustomization", kustomizedFaults, 500, slipway("lint input"), faulty},
	{"Invalid keys", invalidKeys, 700, slipway("lint input"), faulty},
	{"Faulty items of a custom resource", faultyItems, 1_000, slipway("lint input"), faulty},
	{"Selectors", selectors, 500, slipway("lint input"), clean},
	{"Changed items in a diff", longDiff, 500, slipway("diff --previous input/old.yaml input/new.yaml"), clean},
	{"Overlays in a chain", overlayChain, 30, slipway("lint input"), clean},
	{"Empty documents", emptyDocuments, 300_000, slipway("lint input"), clean},
	{"Fixes in one file", fixableFaults, 200, slipway("lint --fix --diff input"), faulty},
	{"Flux Kustomizations", fluxKustomizations, 200, slipway("lint input"), clean},
	{"Flux Kustomizations that depend on one another", fluxChain, 200, slipway("lint input"), clean},
	{"Releases of one chart", releases, 200, slipway("lint input"), clean},
	{"Clusters on one base", clusters, 100, slipway("lint input"), clean},
}

func slipway(args string) []string { return strings.Fields("slipway " + args) }

// folder is files by their paths below input.
type folder map[string]string

func (f folder) write() (err error) {
	for name, text := range f {
		path := filepath.Join(input, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
	return err
}

// repeated joins numbered copies of a template.
func repeated(template string, copies int) string {
	var text strings.Builder
	for i := range copies {
		text.WriteString(numbered(template, i))
	}
	return text.String()
}

const (
	// worker ends in its container, so that more fields can follow.
	worker = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker-0000}
spec:
  selector: {matchLabels: {app: worker-0000}}
  template:
    metadata: {labels: {app: worker-0000}}
    spec:
      containers:
      - name: main
        image: worker-0000:1
`
	account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: worker}}\n"
	// fluxKustomization ends in its spec, likewise.
	fluxKustomization = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: part-0000, namespace: flux-system}
spec:
  interval: 5m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: part-0000
`
)

func workerWithVariables(value string, n int) string {
	return numbered(worker, 0) + "        env:\n" + repeated("        - {name: V0000, value: "+value+"}\n", n)
}

func imageRules(n int) error {
	return folder{
		"all.yaml":    repeated(worker, n),
		"config.yaml": "render:\n  images:\n" + repeated("  - {name: worker-0000, newTag: new}\n", n),
	}.write()
}

func namedPatches(n int) error {
	const patch = "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: worker-0000}, spec: {replicas: 2}}\n"
	return folder{"all.yaml": repeated(worker, n), "patches.yaml": repeated(patch, n)}.write()
}

func kustomizedFaults(n int) error {
	return folder{"all.yaml": workerWithVariables("1", n), "kustomization.yaml": "resources: [all.yaml]\n"}.write()
}

func fixableFaults(n int) error {
	return folder{"all.yaml": repeated(worker+"        imagePullPolcy: Always\n", n)}.write()
}

func invalidKeys(n int) error {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: keys}\ndata:\n"
	return folder{"all.yaml": head + repeated("  no key 0000: a\n", n)}.write()
}

func faultyItems(n int) error {
	const head = "apiVersion: example.com/v1\nkind: Series\nmetadata: {name: a}\nnumbers:\n"
	return folder{
		"all.yaml": head + repeated("- text\n", n),
		"definition.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: series.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Series, plural: series}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {numbers: {type: array, items: {type: integer}}}}}
`}.write()
}

func selectors(n int) error {
	const budget = `---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: worker-0000}
spec:
  maxUnavailable: 1
  selector: {matchExpressions: [{key: app, operator: In, values: [worker-0000]}]}
`
	return folder{"all.yaml": repeated(worker+budget, n)}.write()
}

func longDiff(n int) error {
	return folder{"old.yaml": workerWithVariables("before", n), "new.yaml": workerWithVariables("after", n)}.write()
}

func overlayChain(n int) error {
	files := folder{"0/kustomization.yaml": "resources: [all.yaml]\n", "0/all.yaml": app}
	for i := range n {
		files[strconv.Itoa(i+1)+"/kustomization.yaml"] = numbered("resources: [../0000]\nnamespace: step-0000\n", i)
	}
	return files.write()
}

func emptyDocuments(n int) error {
	return folder{"all.yaml": strings.Repeat("---\n", n) + account}.write()
}

func fluxKustomizations(n int) error {
	files := folder{"cluster/all.yaml": repeated(fluxKustomization+"  path: parts/0000\n", n)}
	for i := range n {
		files[numbered("parts/0000/all.yaml", i)] = numbered(worker, i)
	}
	return files.write()
}

func fluxChain(n int) error {
	var all strings.Builder
	for i := range n {
		all.WriteString(numbered(fluxKustomization, i) + "  path: base\n")
		if i > 0 {
			fmt.Fprintf(&all, "  dependsOn: [{name: part-%d}]\n", i-1)
		}
	}
	return folder{"cluster/all.yaml": all.String(), "base/all.yaml": worker}.write()
}

func releases(n int) error {
	const release = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: worker-0000, namespace: flux-system}
spec:
  interval: 5m
  chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  values: {number: 0000}
`
	return folder{
		"cluster/all.yaml":         repeated(release, n),
		"chart/Chart.yaml":         "apiVersion: v2\nname: worker\nversion: 1.0.0\n",
		"chart/values.yaml":        "number: 0\n",
		"chart/templates/all.yaml": strings.ReplaceAll(worker, "0000", "{{ .Values.number }}"),
	}.write()
}

func clusters(n int) error {
	files := folder{"base/kustomization.yaml": "resources: [all.yaml]\n", "base/all.yaml": app}
	for i := range n {
		files[numbered("clusters/0000/all.yaml", i)] = numbered(fluxKustomization, i) + "  path: base\n"
	}
	return files.write()
}
