package kustomize

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
)

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}\n"

// tree is files by their paths. A text such as "sparse 20" means so many MiB of zeros.
type tree map[string]string

// input is the folder app, which also has the ConfigMap in a.yaml.
func (given tree) input(t *testing.T) *load.Input {
	t.Helper()
	t.Chdir(t.TempDir())
	given["app/a.yaml"] = configMap
	for path, text := range given {
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
		var mebibytes int64
		if _, notSparse := fmt.Sscanf(text, "sparse %d", &mebibytes); notSparse == nil {
			err = errors.Join(err, os.Truncate(path, mebibytes<<20))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	input, err := load.List(t.Context(), files.Disk(nil), []string{"app"}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return input
}

// build returns the messages of the findings.
func (given tree) build(t *testing.T) (string, error) {
	t.Helper()
	tasks, err := Claim(given.input(t))
	var messages []string
	for _, task := range tasks {
		u, buildErr := task.Build()
		err = errors.Join(err, buildErr)
		for _, f := range u.Findings {
			messages = append(messages, f.Message())
		}
	}
	return strings.Join(messages, "\n"), err
}

// app is a kustomization of a.yaml with more settings, and other files as pairs of a path and a text.
func app(settings string, more ...string) tree {
	given := tree{"app/kustomization.yaml": "resources: [a.yaml]\n" + settings + "\n"}
	for i := 0; i < len(more); i += 2 {
		given[filepath.Join("app", more[i])] = more[i+1]
	}
	return given
}

func componentsTwiceOver(levels int) tree {
	given := app(fmt.Sprintf("components: [../c%d]", levels))
	given["c0/kustomization.yaml"] = "kind: Component\nnamespace: a\n"
	for i := 1; i <= levels; i++ {
		path := fmt.Sprintf("c%d/kustomization.yaml", i)
		given[path] = fmt.Sprintf("kind: Component\ncomponents: [../c%d, ../c%[1]d]\n", i-1)
	}
	return given
}

func definitionsTwiceOver(levels int) string {
	text := "Kind: {Schema: {properties: {apiVersion: {}, kind: {}, metadata: {$ref: d0}}}}\n"
	for i := range levels {
		text += fmt.Sprintf("d%d: {Schema: {properties: {a: {$ref: d%d}, b: {$ref: d%[2]d}}}}\n", i, i+1)
	}
	return text
}

func TestLimits(t *testing.T) {
	const (
		cycle    = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: &a {k: *a}}"
		plugin   = "{apiVersion: builtin, metadata: {name: p}, kind: "
		pile     = `- {target: {name: a}, patch: '[{"op": "add", "path": "/pile", "value": ["some text"]}]'}` + "\n"
		double   = `- {target: {name: a}, patch: '[{"op": "copy", "from": "/pile", "path": "/pile/-"}]'}` + "\n"
		appended = "- {source: {name: a, fieldPath: data.k}, " +
			"targets: [{select: {name: a}, fieldPaths: [data.k], options: {delimiter: /, index: -1}}]}\n"
		renamed = "- {source: {name: a}, " +
			"targets: [{select: {kind: ConfigMap}, fieldPaths: [metadata.name, data.k]}]}\n"
	)
	transformer := func(config string, more ...string) tree {
		return app("transformers: [p.yaml]", append(more, "p.yaml", plugin+config+"}")...)
	}
	generator := func(fields string, more ...string) tree {
		return app("generators: ['"+plugin+"ConfigMapGenerator, "+fields+"}']", more...)
	}
	crds := func(text string) tree { return app("crds: [d.yaml]", "d.yaml", text) }
	schema := func(text string) tree { return app("openapi: {path: s.yaml}", "s.yaml", text) }
	megabyteOfAliases := "a: &a " + strings.Repeat("x", 5000) + "\nb: [" + strings.Repeat("*a, ", 200) + "]"
	for name, c := range map[string]struct {
		given tree
		want  string
	}{
		"a cycle in a patch under an odd key": {app("Patches: [{patch: '" + cycle + "'}]"), "16 MiB"},
		"a cycle in a plugin's patch":         {transformer("PatchTransformer, Patch: '" + cycle + "'"), "16 MiB"},
		"a cycle among a plugin's paths": {
			transformer("PatchStrategicMergeTransformer, paths: ['" + cycle + "']"), "16 MiB",
		},
		"a cycle in a plugin's file":     {transformer("PatchTransformer, path: c.yaml", "c.yaml", cycle), "16 MiB"},
		"a cycle in an inline generator": {generator("literals: &a [*a]"), "16 MiB"},
		"a cycle as a generator's data":  {app("configMapGenerator: [{name: b, files: [c.txt]}]", "c.txt", cycle), ""},
		"aliases in many patches": {
			app("patches:\n"+strings.Repeat("- path: p.yaml\n", 20), "p.yaml", megabyteOfAliases), "16 MiB",
		},

		"a few components":    {componentsTwiceOver(3), ""},
		"too many components": {componentsTwiceOver(70), "10000 kustomizations"},

		"a large generated object": {
			app("configMapGenerator: [{name: b, files: [x=c.bin, z=c.bin]}]", "c.bin", "sparse 9"), "16 MiB",
		},
		"a large object from a plugin": {generator("files: [c.bin]", "c.bin", "sparse 17"), "16 MiB"},

		"a few copies":            {app("patches:\n" + pile + strings.Repeat(double, 3)), ""},
		"copies in many patches":  {app("patches:\n" + pile + strings.Repeat(double, 400)), "4 MiB"},
		"many plain replacements": {app("replacements:\n" + strings.Repeat(renamed, 100)), ""},
		"doubling replacements": {
			app("replacements: [{path: r.yaml}]", "r.yaml", strings.Repeat(appended, 40)), "1000 times",
		},

		"a few definitions":    {crds(definitionsTwiceOver(3)), ""},
		"doubling definitions": {crds(definitionsTwiceOver(70)), "100000 fields"},
		"a recursive definition": {
			crds(definitionsTwiceOver(1) + "d1: {Schema: {properties: {a: {$ref: d0}}}}\n"), "500 levels",
		},
		"a $ref to itself":              {schema("definitions: {a: {$ref: '#/definitions/a'}}"), "500 levels"},
		"a schema that contains itself": {schema("definitions: {a: {properties: {b: {$ref: '#/definitions/a'}}}}"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := c.given.build(t); err != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q (%v), want %q", got, err, c.want)
			}
		})
	}
}

func TestWhatIsCopiedToManyObjects(t *testing.T) {
	large := strings.Repeat("x", 1<<20)
	var many string
	for i := range 300 {
		many += fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d, annotations: {k: $(V)}}}\n", i)
	}
	base := func(settings string, more ...string) tree {
		const component = "kind: Component\nresources: [many.yaml]\n" +
			"configMapGenerator: [{name: large, files: [large.txt], literals: [k=v]}]\n"
		more = append(more, "c/many.yaml", many, "c/large.txt", large, "c/kustomization.yaml", component+settings)
		return app("components: [c]", more...)
	}
	replace := func(from, path, targets string) string {
		return fmt.Sprintf("- {source: {name: %s, fieldPath: '%s'}, targets: [%s]}\n", from, path, targets)
	}
	const (
		toPods     = "{select: {kind: Pod}, fieldPaths: [metadata.annotations.k]}"
		toA        = "{select: {name: a}, fieldPaths: [data.k]}"
		toItems    = "{select: {name: p1}, fieldPaths: [list.*]}"
		largePatch = "patchesStrategicMerge: [p.yaml]\n"
		variable   = "vars: [{name: V, objref: {apiVersion: v1, kind: ConfigMap, name: %s}, " +
			"fieldref: {fieldpath: data.k}}]\n"
		plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: p.yaml, target: {}}"
	)
	patchOf := func(kind, name, fields string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s}, %s}\n---\n", kind, name, fields)
	}
	toLarge := patchOf("ConfigMap", "a", "data: {k: "+large+"}")
	varOfA := largePatch + fmt.Sprintf(variable, "a")
	copyLarge := func(targets string) string {
		return "replacements:\n" + replace("large", "data.[large.txt]", targets)
	}
	for name, c := range map[string]struct {
		given tree
		want  string
	}{
		"a patch for all": {base("patches: [{path: p.yaml, target: {kind: Pod}}]", "c/p.yaml", toLarge), "256 MiB"},
		"a patch for one": {base("patches: [{path: p.yaml, target: {name: p1}}]", "c/p.yaml", toLarge), ""},

		"a plugin's patch for all": {base("transformers: ['"+plugin+"']", "c/p.yaml", toLarge), "256 MiB"},
		"an annotation for all":    {base("commonAnnotations: {k: " + large + "}"), "256 MiB"},

		"a file copied to all":      {base(copyLarge(toPods)), "256 MiB"},
		"a small key copied to all": {base("replacements:\n" + replace("large", "data.k", toPods)), ""},
		"a copy copied to all":      {base(copyLarge(toA) + replace("a", "data.k", toPods)), "256 MiB"},
		"a copy to each item": {
			base(largePatch+"replacements:\n"+replace("a", "data.k", toItems),
				"c/p.yaml", toLarge+patchOf("Pod", "p1", "list: ["+strings.Repeat("a, ", 20)+"]")),
			"16 MiB",
		},

		"a large var in all": {base(varOfA, "c/p.yaml", toLarge), "256 MiB"},
		"a var within itself": {
			base(varOfA+"configurations: [v.yaml]",
				"c/p.yaml", patchOf("ConfigMap", "a", "data: {k: "+strings.Repeat("$(V)", 200)+"}"),
				"c/v.yaml", "varReference: [{path: data/k}, {path: /data/k}, {path: data}]"),
			"16 MiB",
		},
		"a small var in all": {base(fmt.Sprintf(variable, "large")), ""},
		"a var many times": {
			base(varOfA, "c/p.yaml", toLarge+patchOf("Pod", "p1", "k: "+strings.Repeat("$(V)", 20))), "16 MiB",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := c.given.build(t); err != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %.200q (%v), want %q", got, err, c.want)
			}
		})
	}
}

// aliased is a mapping whose aliases repeat a value about ten to the power of levels times.
func aliased(levels int) string {
	text := "{a0: &a0 x"
	for i := range levels {
		text += fmt.Sprintf(", a%d: &a%[1]d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	return text + "}"
}

func TestValuesThatAliasesMultiply(t *testing.T) {
	object := func(apiVersion, kind, name string, levels int) string {
		const format = "{apiVersion: %s, kind: %s, metadata: {name: %s}, more: %s}\n"
		return fmt.Sprintf(format, apiVersion, kind, name, aliased(levels))
	}
	many := object("v1", "ConfigMap", "a", 5)
	plugin := object("builtin", "ConfigMapGenerator", "b", 5)
	for name, given := range map[string]tree{
		"a resource": app("components: [c]", "c/kustomization.yaml", "kind: Component\nresources: [b.yaml]",
			"c/b.yaml", many),
		"two files": app("components: [c]", "c/kustomization.yaml", "kind: Component\nresources: [b.yaml, c.yaml]",
			"c/b.yaml", object("v1", "Pod", "b", 4), "c/c.yaml", object("v1", "Pod", "c", 4)),
		"a patch":             app("patches: [{path: p.yaml}]", "p.yaml", many),
		"an inline patch":     app("patches: [{patch: '" + many + "'}]"),
		"a generator":         app("generators: [g.yaml]", "g.yaml", plugin),
		"an inline generator": app("generators: ['" + plugin + "']"),
		"definitions":         app("crds: [d.yaml]", "d.yaml", aliased(5)),
		"the kustomization":   app("helmCharts: [{name: c, valuesInline: " + aliased(5) + "}]"),
		"a chart's output": app("helmCharts: [{name: c}]",
			"charts/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}",
			"charts/c/templates/b.yaml", "# a comment\n"+object("v1", "Pod", "b", 5)),
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := given.build(t); err != nil || !strings.Contains(got, "20000 values") {
				t.Errorf("got %.200q (%v)", got, err)
			}
		})
	}
	fewer := app("patches: [{path: p.yaml}]", "p.yaml", object("v1", "ConfigMap", "a", 4))
	if got, err := fewer.build(t); err != nil || got != "" {
		t.Errorf("fewer values give %.200q (%v)", got, err)
	}
}

func TestAliasesOfAllKustomizationsShareOneLimit(t *testing.T) {
	given := tree{}
	tenMegabytes := "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]\n"
	for _, folder := range []string{"app/one/", "app/two/"} {
		given[folder+"kustomization.yaml"] = "resources: [b.yaml]\n"
		given[folder+"b.yaml"] = tenMegabytes
	}
	got, err := given.build(t)
	if err != nil || strings.Count(got, "all kustomizations is over the limit of 16 MiB") != 2 {
		t.Errorf("got %.200q (%v)", got, err)
	}
}

func TestFilesOutsideThePathsCountAsInput(t *testing.T) {
	_, err := tree{
		"app/kustomization.yaml":  "resources: [../base]\n",
		"base/kustomization.yaml": "resources: [b.yaml]\nsecretGenerator: [{name: c, envs: [c.env]}]\n",
		"base/b.yaml":             "sparse 130",
		"base/c.env":              "sparse 130",
	}.build(t)
	if !errors.Is(err, files.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
