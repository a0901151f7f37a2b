package quiet

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: "1"}, annotations: {note: base}}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: web, image: "web:1", args: [$(NAME)]}]
`

var commonFiles = map[string]string{
	"base/kustomization.yml":       "resources: [web.yaml]\ncommonLabels: {from: base}\npatchesStrategicMerge: [merge.yaml]",
	"base/web.yaml":                deployment,
	"base/merge.yaml":              "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}",
	"component/kustomization.yaml": "kind: Component\npatchesJson6902: [{target: {name: web}, patch: '- {op: add, path: /spec/replicas, value: 7}'}]",
	"app/patches/merge.yaml":       "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: merge}}, spec: {replicas: 2}}",
	"app/patch.yaml":               "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}",
	"app/labels.yaml":              "labels: [{path: spec/extra, create: true}]",
	"app/json.yaml": `
- {op: add, path: /metadata/name, value: web}
- {op: add, path: /metadata/namespace, value: json}
- {op: add, path: /metadata/labels/tier, value: json}
- {op: add, path: /metadata/annotations/note, value: json}
- {op: add, path: /spec/replicas, value: 4}
- {op: add, path: /spec/template/spec/containers/0/image, value: "web:json"}`,
}

// rivals are fields that write to the same places, so that their order shows in the build.
var rivals = []string{
	"components: [../component]",
	"patchesStrategicMerge: [../app/patches/merge.yaml, '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: null}}']",
	"patches: [{path: patch.yaml}]",
	"namespace: shop",
	"namePrefix: a-",
	"nameSuffix: -z",
	"labels: [{pairs: {tier: labels}}]",
	"commonLabels: {tier: common, quoted: 'true'}",
	"commonAnnotations: {note: common}",
	"patchesJson6902: [{target: {kind: Deployment, name: web}, path: json.yaml}, {target: {name: web}, patch: '- {op: add, path: /spec/minReadySeconds, value: 1}'}]",
	"replicas: [{name: web, count: 5}]",
	"images: [{name: web, newTag: images}]",
	"imageTags: [{name: web, newTag: tags}]",
	"replacements: [{source: {kind: Deployment}, targets: [{select: {kind: Deployment}, fieldPaths: [metadata.labels.tier]}]}]",
	"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: last}, target: {kind: Deployment}, path: patch.yaml}']",
	"configMapGenerator: [{name: self, files: [kustomization.yaml]}]",
	"buildMetadata: [originAnnotations]",
}

type outcome struct {
	built, printed string
	err            error
}

// observe runs a build, and catches what it prints.
func observe(t *testing.T, build func() (resmap.ResMap, error)) outcome {
	t.Helper()
	caught, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	must(t, err)
	stderr := os.Stderr
	os.Stderr = caught
	objects, failure := build()
	os.Stderr = stderr
	must(t, caught.Close())
	printed, err := os.ReadFile(caught.Name())
	must(t, err)
	if failure != nil {
		return outcome{printed: string(printed), err: failure}
	}
	built, err := objects.AsYaml()
	must(t, err)
	return outcome{built: string(built), printed: string(printed)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildBothWays wants the outcome of plain kustomize from Run.
func buildBothWays(t *testing.T, kustomization string, restrictions types.LoadRestrictions) outcome {
	t.Helper()
	disk, root := filesys.MakeFsOnDisk(), t.TempDir()
	for path, text := range commonFiles {
		must(t, disk.MkdirAll(filepath.Dir(filepath.Join(root, path))))
		must(t, disk.WriteFile(filepath.Join(root, path), []byte(text)))
	}
	folder := filepath.Join(root, "app")
	must(t, disk.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte(kustomization)))
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = restrictions
	want := observe(t, func() (resmap.ResMap, error) { return krusty.MakeKustomizer(options).Run(disk, folder) })
	got := observe(t, func() (resmap.ResMap, error) { return Run(disk, folder, options) })
	if got.built != want.built || (got.err == nil) != (want.err == nil) {
		t.Fatalf("%s\nbuilds (%v)\n%s\nand kustomize builds (%v)\n%s", kustomization, got.err, got.built, want.err, want.built)
	}
	return got
}

func TestAnyMixOfFieldsBuildsTheSameInSilence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		fields := []string{"bases: [../base]"}
		for _, field := range rivals {
			if random.IntN(2) == 0 {
				fields = append(fields, field)
			}
		}
		got := buildBothWays(t, strings.Join(fields, "\n"), types.LoadRestrictionsRootOnly)
		if got.err != nil || got.printed != "" {
			t.Fatalf("%q: error %v, printed %q", fields, got.err, got.printed)
		}
	}
}

func TestFailuresKeepTheirCause(t *testing.T) {
	for kustomization, want := range map[string]string{
		"bases: []":                                   "is empty",
		"commonLabels: [a]":                           "invalid Kustomization",
		"patchesStrategicMerge: [absent.yaml]":        filepath.Join("app", "absent.yaml"),
		"patchesStrategicMerge: [patch.yaml]":         "no matches for Id",
		"patchesStrategicMerge: [../base/merge.yaml]": "is not in or below",
	} {
		got := buildBothWays(t, kustomization, types.LoadRestrictionsRootOnly)
		if got.err == nil || !strings.Contains(got.err.Error(), want) || strings.Contains(got.err.Error(), stepPrefix) || got.printed != "" {
			t.Errorf("%s: error %v, printed %q; want %q", kustomization, got.err, got.printed, want)
		}
	}
}

func TestOddKustomizationsBuildInSilence(t *testing.T) {
	for _, kustomization := range []string{
		"commonLabels: {}",
		"patchesJson6902: []",
		"resources: [../base]\nCommonLabels: {any: case}",
		"resources: [../base]\npatchesStrategicMerge: [../base/merge.yaml]",
	} {
		if got := buildBothWays(t, kustomization, types.LoadRestrictionsNone); got.err != nil || got.printed != "" {
			t.Errorf("%s: error %v, printed %q", kustomization, got.err, got.printed)
		}
	}
}

func TestFieldsWithNoEquivalentStillBuildTheSame(t *testing.T) {
	for _, field := range []string{
		"vars: [{name: NAME, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]",
		"buildMetadata: [transformerAnnotations]",
		"configurations: [labels.yaml]\ncommonLabels: {a: b}",
	} {
		if got := buildBothWays(t, "resources: [../base]\n"+field, types.LoadRestrictionsRootOnly); got.err != nil {
			t.Errorf("%s: %v", field, got.err)
		}
	}
}
