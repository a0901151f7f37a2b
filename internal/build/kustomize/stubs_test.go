package kustomize

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const plainSchema = `type: object
# a comment
description: |-
  Zoë's	$(NAME), and
    an indented line.

properties:
  size: {type: integer, maximum: 4294967295, default: 1000000}
  mode:
    enum: ["on", "1", Fast]
    description: a text that is long enough for the printer to fold it, at a column that depends
      on its depth
  pod: {default: {containers: [{image: web}]}}
`

// crdWith has a schema in each of two versions. The second ends the document.
func crdWith(name, schema string) string {
	indented := "        " + strings.ReplaceAll(strings.TrimSuffix(schema, "\n"), "\n", "\n        ") + "\n"
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s}
spec:
  versions:
  - schema:
      openAPIV3Schema:
%s    name: v1
  - name: v2
    schema:
      openAPIV3Schema:
%[2]s`, name, indented)
}

const crdAsJSON = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
"metadata": {"name": "ovens"},
"spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {
	"description": "a \"<b>\" \u00e9", "required": ["y"]
}}}]}}`

// crdFiles are texts for crd.yaml. The ones that map to true can have stubs.
var crdFiles = map[string]bool{
	crdAsJSON: true,
	"kind: CustomResourceDefinition\napiVersion: a/v1\nmetadata: {name: ovens}\n" +
		"spec: {versions: [{schema: {\n      openAPIV3Schema:\n        type: object\n}}]}": false,

	crdWith("ovens", plainSchema):                                                                 true,
	"# note\n---\n" + crdWith("ovens", plainSchema) + "\n# end\n---\n":                            true,
	strings.ReplaceAll(crdWith("ovens", plainSchema), "\n", "\r\n"):                               true,
	crdWith("ovens", plainSchema) + "---\n" + crdWith("pans", "type: string"):                     true,
	strings.TrimSuffix(crdWith("ovens", "description: |\n  no last break\n"), "\n"):               true,
	crdWith("ovens", "default: 2001-01-01"):                                                       false,
	crdWith("ovens", "default: yes"):                                                              true,
	crdWith("ovens", "maximum: 9223372036854775807"):                                              false,
	crdWith("ovens", "minimum: 0.50\ndefault:"):                                                   false,
	crdWith("ovens", "description: >\n  folded\n\n   text\n"):                                     false,
	crdWith("ovens", "description: |+\n  kept\n\n"):                                               false,
	crdWith("ovens", "a: &a {type: string}\nb: *a"):                                               false,
	crdWith("ovens", "a: &a {type: string}") + "status: *a\n":                                     false,
	crdWith("ovens", "a: b\u0085  more: c"):                                                       false,
	strings.ReplaceAll(crdWith("ovens", plainSchema), "versions:", "versions: |"):                 false,
	strings.ReplaceAll(crdWith("ovens", plainSchema), "kind: ", "kind: Not"):                      false,
	"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Pod, metadata: {name: ovens}}]}": false,
}

func jsonPatch(operation string) string {
	return "patches: [{target: {name: ovens}, patch: '[" + operation + "]'}]"
}

func mergePatch(fields string) string {
	const head = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ovens}"
	return "patchesStrategicMerge: ['{" + head + ", " + fields + "}']"
}

func replacement(source, target string) string {
	return "replacements: [{source: " + source + ", targets: [" + target + "]}]"
}

const firstSchema = "/spec/versions/0/schema"

// settings are for a component. The ones that map to true leave the stubs of ovens in use.
var settings = map[string]bool{
	"namespace: shop":                  true,
	"namePrefix: a-":                   true,
	"commonLabels: {a: b}":             true,
	"images: [{name: web, newTag: x}]": true,

	jsonPatch(`{"op": "add", "path": "/spec/scope", "value": "Cluster"}`):                           true,
	jsonPatch(`{"op": "remove", "path": "/spec/versions/0"}`):                                       true,
	jsonPatch(`{"op": "replace", "path": "/metadata/name", "value": "stoves"}`):                     true,
	jsonPatch(`{"op": "replace", "path": "/kind", "value": "Other"}`):                               false,
	jsonPatch(`{"op": "move", "from": "` + firstSchema + `", "path": "/spec/validation"}`):          false,
	jsonPatch(`{"op": "copy", "from": "/spec/versions/0", "path": "/spec/versions/-"}`):             false,
	jsonPatch(`{"op": "add", "path": "` + firstSchema + `/openAPIV3Schema/title", "value": "new"}`): false,

	mergePatch("spec: {group: example.com}"):     true,
	mergePatch("spec: {versions: [{name: v3}]}"): true,
	mergePatch("$patch: delete"):                 true,

	replacement("{name: a}",
		"{select: {name: ovens}, fieldPaths: [spec.group], options: {create: true}}"): true,
	replacement("{name: a}",
		"{select: {name: ovens}, fieldPaths: [spec.versions.*.schema.openAPIV3Schema]}"): false,
	replacement("{name: ovens, fieldPath: spec}",
		"{select: {name: a}, fieldPaths: [copy], options: {create: true}}"): false,
	replacement("{name: ovens, fieldPath: spec.versions.0.schema.openAPIV3Schema}",
		"{select: {name: a}, fieldPaths: [data.k]}"): false,

	"vars: [{name: NAME, objref: {apiVersion: v1, kind: ConfigMap, name: a}}]":          true,
	"configurations: [fields.yaml]\nnameSuffix: -z":                                     false,
	"labels: [{pairs: {a: b}, fields: [{path: spec/versions/schema/openAPIV3Schema}]}]": false,
	"commonAnnotations: {internal.config.kubernetes.io/needsHashSuffix: enabled}":       false,
	"transformers: ['{apiVersion: builtin, kind: ValueAddTransformer, metadata: {name: t}, value: x, " +
		"targets: [{fieldPath: spec/versions/schema/openAPIV3Schema}]}']": false,
}

// withComponents is a build of crd.yaml, with one component for each of the settings.
func withComponents(crds string, settings ...string) tree {
	given := tree{"app/crd.yaml": crds}
	var names []string
	for i, text := range settings {
		name := fmt.Sprint("c", i)
		names = append(names, name)
		given["app/"+name+"/kustomization.yaml"] = "kind: Component\n" + text
		given["app/"+name+"/fields.yaml"] = "namespace: [{path: spec/versions/schema/openAPIV3Schema}]"
	}
	given["app/kustomization.yaml"] = "resources: [a.yaml, crd.yaml]\ncomponents: [" + strings.Join(names, ", ") + "]"
	return given
}

// checkStubs compares a build with stubs, if that succeeds, with one without. It reports whether stubs were used.
func checkStubs(t *testing.T, given tree) bool {
	t.Helper()
	p := projectOf(given.input(t))
	b := &build{project: p, root: p.roots[0], layers: p.roots[0].all()}
	stubs := newStubSet(b)
	got, err := (&view{build: b, from: p.input.Files, stubs: stubs}).print()
	if err != nil {
		return false
	}
	want, err := (&view{build: b, from: p.input.Files}).print()
	if err != nil {
		t.Fatalf("only stubs let %q build: %v", given, err)
	}
	if string(got.text) != string(want.text) {
		t.Fatalf("%q prints as\n%s\nand without stubs as\n%s", given, got.text, want.text)
	}
	return len(stubs.schemas) > 0
}

func TestWhichSchemasAreStubbed(t *testing.T) {
	for text, want := range crdFiles {
		roundTrip := jsonPatch(`{"op": "add", "path": "/status", "value": {}}`)
		if got := checkStubs(t, withComponents(text, roundTrip)); got != want {
			t.Errorf("stubs in %q: got %v", text, got)
		}
	}
	for text, want := range settings {
		if got := checkStubs(t, withComponents(crdWith("ovens", plainSchema), text)); got != want {
			t.Errorf("stubs with %q: got %v", text, got)
		}
	}
}

func TestStubsChangeNoOutput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(among map[string]bool) string { return slices.Sorted(maps.Keys(among))[random.IntN(len(among))] }
	for range 200 {
		checkStubs(t, withComponents(pick(crdFiles), pick(settings), pick(settings), pick(settings)))
	}
}

func TestAResourceThatIsAlsoDataHasNoStubs(t *testing.T) {
	given := withComponents(crdWith("ovens", plainSchema))
	given["app/kustomization.yaml"] += "\nsecretGenerator: [{name: s, files: [crd.yaml]}]"
	if checkStubs(t, given) {
		t.Error("the Secret has stubs")
	}
}

func TestOriginsOutlastPatches(t *testing.T) {
	rename := jsonPatch(`{"op": "replace", "path": "/metadata", "value": {"name": "stoves"}}`)
	p := projectOf(withComponents(crdWith("ovens", plainSchema), rename).input(t))
	printed, err := p.buildOf(p.roots[0]).print()
	if err != nil || filepath.Base(printed.origins[0]) != "crd.yaml" {
		t.Errorf("got %v (%v)", printed.origins, err)
	}
}
