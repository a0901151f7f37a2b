package fn

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/lint"
)

const (
	podHead      = "apiVersion: v1\nkind: Pod\nmetadata: {name: shop}\nspec:\n  containers:\n"
	soundPod     = podHead + "  - name: shop\n    image: shop:1.0\n"
	faultyPod    = soundPod + "    imagePullPolicy: Seldom\n"
	mapHead      = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\n"
	shopMetadata = "{apiVersion: v2, name: shop, version: 1.0.0}\n"
	shopRelease  = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: default}
spec:
  interval: 1h
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}
`
	generatedValues = `resources: [a.yaml]
configMapGenerator:
- {name: v, namespace: default, files: [values.yaml], options: {disableNameSuffixHash: true}}
`
	policyPod = soundPod + "    imagePullPolicy: {{ .Values.policy }}\n"
)

// inTree writes some files into a new working folder, and returns a workspace for it.
func inTree(t *testing.T, tree map[string]string) *Workspace {
	t.Helper()
	t.Chdir(writeTree(t, tree))
	return NewWorkspace(&Config{}, Request{Paths: []string{"."}})
}

func analysed(t *testing.T, w *Workspace) *Analysis {
	t.Helper()
	a, err := w.Analyze(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// shopChartWith returns the files of the chart shop, with one template.
func shopChartWith(values, template string, more map[string]string) map[string]string {
	tree := map[string]string{
		"chart/Chart.yaml":         shopMetadata,
		"chart/values.yaml":        values,
		"chart/templates/pod.yaml": template,
	}
	maps.Copy(tree, more)
	return tree
}

func indexOfRule(t *testing.T, a *Analysis, rule string) int {
	t.Helper()
	index := slices.IndexFunc(a.Report.Findings, func(f lint.Finding) bool { return f.Rule == rule })
	if index < 0 {
		t.Fatalf("no finding of %s is among %v", rule, a.Report.Findings)
	}
	return index
}

func actionsFor(t *testing.T, a *Analysis, index int) []assist.Action {
	t.Helper()
	actions, err := a.Actions(t.Context(), index)
	if err != nil {
		t.Fatal(err)
	}
	return actions
}

// afterAction returns a file's text once an editor has applied an action.
func afterAction(t *testing.T, file string, action assist.Action) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(strings.TrimPrefix(string(data), "\ufeff"), "\n")
	for _, edit := range slices.Backward(action.Edits) {
		line := []rune(lines[edit.Start.Line-1])
		lines[edit.Start.Line-1] = string(line[:edit.Start.Column-1]) + edit.Text + string(line[edit.End.Column-1:])
	}
	return strings.Join(lines, "")
}

func deployedBy(t *testing.T, w *Workspace) string {
	t.Helper()
	_, objects, err := w.Show(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return string(objects)
}

func TestACommentSilencesItsFindingAndChangesNothing(t *testing.T) {
	const (
		rule    = "server/invalid"
		flowMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: B}}"
		policy  = "    imagePullPolicy: Seldom\n"
		patch   = "patches:\n- target: {kind: Pod}\n  patch: |\n" +
			"    - {op: add, path: /spec/containers/0/imagePullPolicy, value: Seldom}\n"
	)
	plain := func(text string) map[string]string { return map[string]string{"a.yaml": text} }
	template := func(lines string) map[string]string { return shopChartWith("", soundPod+lines, nil) }
	kustomized := func(settings string) map[string]string {
		return map[string]string{"a.yaml": soundPod, "kustomization.yaml": "resources: [a.yaml]\n" + settings}
	}
	for name, c := range map[string]struct {
		tree map[string]string
		// want is some of the new text, in which % stands for the comment. It is empty if none can work.
		want string
	}{
		"a field":          {plain(faultyPod), "\n    %\n    imagePullPolicy"},
		"CRLF and a BOM":   {plain("\ufeff" + strings.ReplaceAll(faultyPod, "\n", "\r\n")), "\r\n    %\r\n    image"},
		"a list item":      {plain(podHead + "  - name: Shop\n    image: shop:1.0\n"), "\n  %\n  - name"},
		"a later document": {plain(mapHead + "---\n" + flowMap), "---\n%\n{"},
		"below a block":    {plain(soundPod + "    workingDir: |+\n      /a\n\n" + policy), "\n\n    %\n"},
		"an inline patch":  {kustomized(patch), "\n  %\n  patch: |\n"},
		"a kustomization":  {kustomized("namespace: A\n"), "\n%\nnamespace"},
		"a values file":    {shopChartWith("policy: Seldom\n", policyPod, nil), "%\npolicy"},
		"a template":       {template(policy), "\n    %\n    imagePullPolicy"},
		"a separator":      {plain("--- " + flowMap), ""},
		"flow style over lines": {
			plain(podHead + "  - {name: shop, image: 'shop:1.0',\n     imagePullPolicy: Seldom}\n"),
			",\n     %\n     imagePullPolicy",
		},
		"beside other comments": {
			plain(soundPod + "    # slipway:ignore ref/*\n    imagePullPolicy: Seldom # slipway:ignore practice/*\n"),
			"%\n    # slipway:ignore ref/*\n    imagePullPolicy",
		},
		"a release's values": {
			shopChartWith("policy: Never\n", policyPod, plain(shopRelease+"  values:\n    policy: Seldom\n")),
			"\n    %\n    policy",
		},
		"an action that starts its own line": {
			template(`    {{- "imagePullPolicy: Seldom" | nindent 4 }}`),
			"\n    %\n    {{-",
		},
		"an action that trims the line before": {
			template(`    {{- "\n    imagePullPolicy: Seldom" }}`),
			"\n  %\n  - name",
		},
		"a line that an action trims": {
			template("    {{ if true -}}\n" + policy + "    {{- end }}\n"),
			"Seldom %\n",
		},
		"a named template that is also a value": {
			shopChartWith("",
				soundPod+"    workingDir: {{ include \"a\" . | quote }}\n    {{ include \"a\" . | nindent 4 }}",
				map[string]string{"chart/templates/_a.tpl": "{{ define \"a\" }}\nimagePullPolicy: Seldom\n{{ end }}"}),
			"",
		},
		"a file of variables": {
			map[string]string{
				"kustomization.yaml": "configMapGenerator: [{name: a, envs: [a.env]}]",
				"a.env":              "a=b\nc d=e\n",
			},
			"a=b\n%\nc d=e",
		},
		"JSON": {
			map[string]string{"a.json": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "B"}}`},
			"",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := inTree(t, c.tree)
			a := analysed(t, w)
			index := indexOfRule(t, a, rule)
			actions := actionsFor(t, a, index)
			file := a.Report.Findings[index].File
			if c.want == "" && len(actions) == 0 {
				return
			}
			if c.want == "" || len(actions) != 1 || actions[0].IsFix {
				t.Fatalf("got %v", actions)
			}
			text := afterAction(t, file, actions[0])
			if !strings.Contains(text, strings.ReplaceAll(c.want, "%", "# slipway:ignore "+rule)) {
				t.Errorf("got:\n%s", text)
			}
			changed := w.With(map[string][]byte{file: []byte(text)})
			if left := analysed(t, changed).Report.Findings; len(left) != len(a.Report.Findings)-1 {
				t.Errorf("%v become %v", a.Report.Findings, left)
			}
			if before, after := deployedBy(t, w), deployedBy(t, changed); before != after {
				t.Errorf("%s\nbecomes\n%s", before, after)
			}
		})
	}
}

func TestValuesThatAGeneratorCopiesTakeAComment(t *testing.T) {
	a := analysed(t, inTree(t, shopChartWith("policy: Never\n", policyPod, map[string]string{
		"app/kustomization.yaml": generatedValues,
		"app/a.yaml":             shopRelease + "  valuesFrom: [{kind: ConfigMap, name: v}]\n",
		"app/values.yaml":        "policy: Seldom\n",
	})))
	actions := actionsFor(t, a, indexOfRule(t, a, "server/invalid"))
	const want = "# slipway:ignore server/invalid\npolicy: Seldom\n"
	if len(actions) != 1 || afterAction(t, "app/values.yaml", actions[0]) != want {
		t.Errorf("got %v", actions)
	}
}

func TestAnEditorsFixEqualsThatOfLint(t *testing.T) {
	const text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {mood: 🚢}}, date: {k: v}}\n"
	a := analysed(t, inTree(t, map[string]string{"a.yaml": text}))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if actions, err := a.Actions(cancelled, 0); err == nil {
		t.Errorf("a cancelled question gives %v", actions)
	}
	actions := actionsFor(t, a, 0)
	if len(actions) != 2 || !actions[0].IsFix || actions[0].Title != `rename the field to "data"` {
		t.Fatalf("got %v", actions)
	}
	if edits := actions[0].Edits; len(edits) != 1 || edits[0].Text != "data" {
		t.Errorf("got the edits %v", edits)
	}
	if got := afterAction(t, "a.yaml", actions[0]); got != strings.Replace(text, "date", "data", 1) {
		t.Errorf("got %s", got)
	}
}

func TestAnUnsafeFixIsNotOffered(t *testing.T) {
	// The renamed field would have a fault of its own.
	a := analysed(t, inTree(t, map[string]string{"a.yaml": mapHead + "date: {'a b': v}\n"}))
	if actions := actionsFor(t, a, 0); len(actions) != 1 || actions[0].IsFix {
		t.Errorf("got %v", actions)
	}
}

func TestHalfTypedTextHasSoundActions(t *testing.T) {
	tree := shopChartWith("policy: 'Seldom'\r\nlist: [é]\r\n", policyPod, map[string]string{
		"a.yaml": "---\n{apiVersion: v1, kind: ConfigMap,\n metadata: {name: \"🚢\"}}\n--- |\n a\n",
	})
	w := inTree(t, tree)
	for file, text := range tree {
		for size := range len(text) {
			a := analysed(t, w.With(map[string][]byte{file: []byte(text[:size])}))
			for i, f := range a.Report.Findings {
				if end := f.Display.End; end.Line != f.Line || end.Column < f.Column {
					t.Errorf("%q: %v ends at %v", text[:size], f, end)
				}
				for _, action := range actionsFor(t, a, i) {
					if at := action.Edits[0].Start; at.Line < 1 || at.Line > f.Line {
						t.Errorf("%q: %v has %v", text[:size], f, action)
					}
				}
			}
		}
	}
}
