package fn

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
	"github.com/slipway-krm/slipway/render"
)

const marker = "zebra7quartz"

// secretTrees are sound folders. Each has the marker in another of the fields that give a Secret a value.
var secretTrees = map[string]map[string]string{
	"a Secret": {"all.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: look
data:
  colour: teal
---
apiVersion: v1
kind: Secret
metadata:
  name: login
  annotations:
    example.com/copy: '{"password": "` + marker + `"}'
stringData:
  password: ` + marker + ` # was ` + marker + `
  key: |
    ` + marker + `
    second ` + marker + `
`},
	"a List": {"list.json": `{"apiVersion": "v1", "kind": "List", "items": [
{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "web"}},
{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "data": {"password": "` + marker + `"}}
]}
`},
	"a Secret before a workload": {"all.yaml": `apiVersion: v1
kind: Secret
metadata:
  name: login
data:
  a: ` + marker + `
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: web
`},
	"a generator": {"login.env": "user=clerk\npassword=" + marker + "\n", "kustomization.yaml": `secretGenerator:
- name: login
  envs:
  - login.env
  literals:
  - token=` + marker + `
`},
	"a patch": {"login.yaml": `apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  user: clerk
`, "kustomization.yaml": `resources:
- login.yaml
patches:
- patch: |
    apiVersion: v1
    kind: Secret
    metadata:
      name: login
    stringData:
      password: ` + marker + `
- target:
    kind: Secret
  patch: |
    - op: add
      path: /stringData/token
      value: ` + marker + `
`},
}

// typos are what people do to one line by mistake.
var typos = []func(line string) string{
	func(line string) string { return "---\n" + line },
	func(line string) string { return strings.TrimLeft(line, " ") },
	func(line string) string { return strings.TrimPrefix(line, "  ") },
	func(line string) string { return "  " + line },
	func(line string) string { return "\t" + line },
	func(line string) string { return line + line },
	func(line string) string { return strings.Replace(line, ":", "", 1) },
	func(line string) string { return strings.Replace(line, ": ", ":", 1) },
	func(line string) string { return strings.Replace(line, ": ", `: "`, 1) },
	func(line string) string { return strings.Replace(line, ": ", ": *", 1) },
	func(line string) string { return strings.Replace(line, ": ", ": [", 1) },
	func(line string) string { return strings.Replace(line, ": ", ": !", 1) },
	func(line string) string { return strings.Replace(line, "=", ": ", 1) },
	func(line string) string { return strings.Replace(line, "=", " ", 1) },
	func(line string) string { return strings.Replace(line, " |", "", 1) },
	func(line string) string { return strings.Replace(line, "e", "", 1) },
	func(line string) string { return strings.Replace(line, "\n", "\xe9\n", 1) },
	func(line string) string { return strings.TrimSuffix(line, "\n") },
	func(string) string { return "" },
}

func TestNoTypoShowsASecret(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(secretTrees)) {
		sound := writeTree(t, secretTrees[name])
		faulty := 0
		for range 80 {
			tree := maps.Clone(secretTrees[name])
			paths := slices.Sorted(maps.Keys(tree))
			path := paths[random.IntN(len(paths))]
			lines := slices.Collect(strings.Lines(tree[path]))
			i := random.IntN(len(lines))
			lines[i] = typos[random.IntN(len(typos))](lines[i])
			tree[path] = strings.Join(lines, "")
			output, failed := everyOutput(writeTree(t, tree), sound)
			if at := strings.Index(output, marker); at >= 0 {
				excerpt := output[max(0, at-200) : at+len(marker)]
				t.Errorf("%s, with this text:\n%s\nshows its secret: %s", name, tree[path], excerpt)
			}
			if failed {
				faulty++
			}
		}
		if faulty < 10 {
			t.Errorf("%s: only %d typos were faults, which shows too little", name, faulty)
		}
	}
}

func writeTree(t *testing.T, tree map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	put(t, folder, tree)
	return folder
}

// everyOutput returns all that lint, diff, show, images and render --diff print of a folder, errors included.
func everyOutput(folder, sound string) (output string, failed bool) {
	var out bytes.Buffer
	note := func(err error) bool {
		fmt.Fprintln(&out, err)
		return err == nil
	}
	for _, sides := range [][2]string{{folder, sound}, {sound, folder}} {
		config := &Config{Lint: lint.Config{Previous: sides[:1]}}
		found, changes, err := NewWorkspace(config, Request{Paths: sides[1:]}).Diff(context.Background())
		if !note(err) {
			continue
		}
		failed = failed || found.Failed
		for _, format := range []string{"text", "short", "markdown", "json", "sarif", "junit", "github"} {
			note(report.Write(&out, found, report.Options{Format: format}))
			note(report.WritePlan(&out, found, changes, report.Options{Format: format}))
		}
	}
	for _, units := range [][]string{nil, {"*"}} {
		request := Request{Paths: []string{folder}, Units: units}
		found, objects, err := NewWorkspace(&Config{}, request).Show(context.Background())
		if note(err) {
			out.Write(objects)
			note(report.Write(&out, found, report.Options{}))
		}
	}
	found, images, err := NewWorkspace(&Config{}, Request{Paths: []string{folder}}).Images(context.Background())
	if note(err) {
		note(json.NewEncoder(&out).Encode(images))
		note(report.Write(&out, found, report.Options{}))
	}
	_, err = Lint(&Config{Lint: lint.Config{Existing: []string{folder}}}, Request{Paths: []string{sound}})
	note(err)
	moving := &Config{Render: render.Config{Namespace: "prod"}}
	rendered, err := NewWorkspace(moving, Request{Paths: []string{folder}}).RenderFiles(context.Background())
	if note(err) {
		note(report.Write(&out, rendered.Report, report.Options{}))
		note(rendered.WriteDiff(&out))
	}
	return out.String(), failed
}

func TestSnippetIsShownOnlyWhereItHoldsNoSecret(t *testing.T) {
	const faulty = "{apiVersion: v1, kind: Namespace, metadata: {name: A}}"
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}}"
	for text, want := range map[string]bool{
		"apiVersion: v1\nkind: List\nitems:\n- " + faulty + "\n- " + secret:   true,
		"apiVersion: v1\nkind: List\nitems: [" + faulty + ", " + secret + "]": false,
		"{apiVersion: v1, kind: Secrte, data: {a: b}}":                        false,
		"{apiVersion: example.com/v1, kind: Bundle, parts: [" + secret + "]}": false,
		"apiVersion: v1\nkind: Secret\ndata:\n  password: \"open\n":           false,
	} {
		// The text of a Secret that is dropped stays on its line.
		config := &Config{Render: render.Config{Drop: []string{"Secret"}}}
		rendered, err := NewWorkspace(config, Request{Stdin: strings.NewReader(text)}).Render(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		err = report.Write(&out, rendered.Report, report.Options{})
		if err != nil || len(rendered.Report.Findings) == 0 || strings.Contains(out.String(), " | ") != want {
			t.Errorf("%s gives %v:\n%s", text, err, out.String())
		}
	}
}

func TestMisreadAndEmbeddedSecretsAreNotShown(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n"
	for _, text := range []string{
		secret + "stringData: {password:%s}\n",
		secret + "stringData:\n  password: !%s\n",
		secret + "stringData:\n  password: &%s\n",
		secret + "stringData:\n  password: &%s more\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: addon\n" +
			"data:\n  login.yaml: |\n    kind: Secret\n    data:\n      password: %s\n",
		"apiVersion: example.com/v1\nkind: Login\nmetadata:\n  name: a\nspec:\n  password: {%s}\n",
		"apiVersion: example.com/v1\nkind: Sync\nmetadata:\n  name: apps\n" +
			"patches:\n- target: {kind: Secret}\n  patch: '[{op: add, path: /data/a, value: %s}]'\n",
	} {
		treeWith := func(value string) string {
			return writeTree(t, map[string]string{"a.yaml": fmt.Sprintf(text, value)})
		}
		if output, _ := everyOutput(treeWith(marker), treeWith("other")); strings.Contains(output, marker) {
			t.Errorf("%s shows its secret:\n%s", text, output)
		}
	}
}

func TestShowHidesWhatOnlyTheDocumentMakesSecret(t *testing.T) {
	const word, head = "zebraquartz", "apiVersion: example.com/v1\nkind: Sync\nmetadata: {name: apps}\n"
	for _, text := range []string{
		head + "spec: {a: b} # it was %s\n",
		head + "spec: {password: &word %s, copy: *word}\n",
		head + "patches: [{target: {name: login}, patch: '[{op: add, path: /stringData/a, value: %s}]'}]\n",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: %s}\n" + head,
		"{apiVersion: v1, kind: SecretList, items: [{metadata: {name: a}, data: {a: %s}}]}",
		"apiVersion: v1\nkind: List\nitems:\n" +
			"- {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: &all {a: %s}}\n" +
			"- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: *all}\n",
	} {
		request := Request{Stdin: strings.NewReader(fmt.Sprintf(text, word))}
		found, objects, err := NewWorkspace(&Config{}, request).Show(t.Context())
		if err != nil || found.Summary.Objects == 0 || bytes.Contains(objects, []byte(word)) {
			t.Errorf("%s gives %v:\n%s", text, err, objects)
		}
	}
}
