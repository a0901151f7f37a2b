package fn

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func projectIn(folder string) *Project { return &Project{Folder: folder, Paths: []string{"."}} }

// workspaceOf returns a project's workspace. The paths of the unsaved texts are relative to the project's folder.
func workspaceOf(p *Project, unsaved map[string]string) (*Workspace, error) {
	texts := map[string][]byte{}
	for path, text := range unsaved {
		texts[filepath.Join(p.Folder, path)] = []byte(text)
	}
	return p.Workspace(texts)
}

// reportFor returns a project's report, or its error. It runs in another working folder.
func reportFor(t *testing.T, p *Project, unsaved map[string]string) string {
	t.Helper()
	t.Chdir(os.TempDir())
	w, err := workspaceOf(p, unsaved)
	return reportOrError(t, w, err)
}

// lintReportIn returns the report or the error of running lint in a folder.
func lintReportIn(t *testing.T, folder string) string {
	t.Helper()
	t.Chdir(folder)
	request := Request{Paths: []string{"."}, Omit: []string{ConfigName}}
	config, err := Setup{}.Read(request.Paths)
	return reportOrError(t, NewWorkspace(config, request), err)
}

func reportOrError(t *testing.T, w *Workspace, err error) string {
	t.Helper()
	if err == nil {
		_, err = w.Lint(t.Context())
	}
	if err != nil {
		return err.Error()
	}
	return reportText(t, w)
}

// chartUser needs the chart that pulledChart has in its cache.
var chartUser = map[string]string{
	ConfigName:           "lint: {cache: pulled}",
	"kustomization.yaml": "helmCharts: [{name: web, version: 1.0.0, repo: 'https://example.com/charts'}]",
}

func pulledChart() map[string]string {
	item := cache.Item{Kind: cache.HelmChart, URL: "https://example.com/charts", Name: "web", Version: "1.0.0"}
	entry := filepath.Join("pulled", string(item.Kind), filepath.Base(cache.In("pulled").PathOf(item)))
	return map[string]string{
		entry + "/Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
		entry + "/templates/web.yaml": deployment("web", "-1"),
	}
}

func TestAProjectNoticesAPull(t *testing.T) {
	project := projectIn(writeTree(t, chartUser))
	must(t, os.MkdirAll(filepath.Join(project.Folder, "pulled", string(cache.HelmChart)), 0o777))
	before := reportFor(t, project, nil)
	put(t, project.Folder, pulledChart())
	if first, again := project.HasChanged(), project.HasChanged(); !first || !again {
		t.Error("the change is not reported until the next workspace")
	}
	after := reportFor(t, project, nil)
	if strings.Contains(before, "replicas") || !strings.Contains(after, "replicas") {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestAProjectEqualsARunInItsFolder(t *testing.T) {
	const bad = "a: 1"
	type tree = map[string]string
	withChart := pulledChart()
	maps.Copy(withChart, chartUser)
	cases := map[string]struct {
		files     tree
		want, not string
	}{
		"exclude": {
			tree{
				ConfigName:   "lint: {exclude: [old/a.yaml]}",
				"old/a.yaml": configMap("a", bad),
				"b.yaml":     configMap("b", bad),
			},
			"b.yaml:", "a.yaml",
		},
		"overrides": {
			tree{
				ConfigName:   "lint: {overrides: [{paths: [/old], rules: {'*': off}}]}",
				"old/a.yaml": configMap("a", bad),
				"b.yaml":     configMap("b", bad),
			},
			"b.yaml:", "a.yaml",
		},
		"a listed function's overrides": {
			tree{
				"app/kustomization.yaml": "resources: [a.yaml, b.yaml]\ntransformers: [slipway.yaml]",
				"app/slipway.yaml":       function("lint: {overrides: [{paths: [/a.yaml], rules: {'*': off}}]}"),
				"app/a.yaml":             deployment("a", "-1"),
				"app/b.yaml":             deployment("b", "-1"),
			},
			"b.yaml:", "a.yaml:",
		},
		"schemas": {
			tree{
				ConfigName:    "lint: {schemas: [crds], exclude: [crds]}",
				"crds/a.yaml": ovenCRD("integer"),
				"a.yaml":      oven("hot"),
			},
			"integer", "cannot read",
		},
		"existing": {
			tree{ConfigName: "lint: {existing: [live]}", "live/a.yaml": ovenCRD("integer"), "a.yaml": oven("hot")},
			"integer", "cannot read",
		},
		"cache": {withChart, "replicas", "slipway pull"},
		"a setting beyond the boundary": {
			tree{".git/HEAD": "", ConfigName: "lint: {schemas: [../outside.yaml]}"},
			"cannot read ../outside.yaml: it leads outside", "Oven",
		},
		"a resource beyond the boundary": {
			tree{".git/HEAD": "", "kustomization.yaml": "resources: [../outside]"},
			"leads outside", "replicas",
		},
		"a resource beside a folder in no checkout": {
			tree{"kustomization.yaml": "resources: [../outside]"},
			"../outside/a.yaml:", "leads outside",
		},
		"a fault in the configuration": {tree{ConfigName: "lint: {skipp: []}"}, ".slipway.yaml:1:8", "objects"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			top := writeTree(t, tree{
				"outside.yaml":               ovenCRD("integer"),
				"outside/kustomization.yaml": "resources: [a.yaml]",
				"outside/a.yaml":             deployment("a", "-1"),
			})
			folder := filepath.Join(top, "my café")
			unsaved := maps.Clone(c.files)
			put(t, folder, c.files)
			want := lintReportIn(t, folder)
			if !strings.Contains(want, c.want) || strings.Contains(want, c.not) {
				t.Fatalf("want %q and no %q in:\n%s", c.want, c.not, want)
			}
			if got := reportFor(t, projectIn(folder), nil); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			maps.DeleteFunc(unsaved, func(path, _ string) bool {
				return path == ".git/HEAD" || pulledChart()[path] != ""
			})
			for path := range unsaved {
				must(t, os.Remove(filepath.Join(folder, path)))
			}
			if got := reportFor(t, projectIn(folder), unsaved); got != want {
				t.Errorf("from unsaved files, got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestAProjectFollowsTheDisk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	folder := writeTree(t, soundFleet())
	config := func(setting string) string { return "lint: {repositories: ['" + fleetURL + "'], " + setting + "}" }
	settings := []string{
		"kubernetesVersion: '1.31'", "defaultNamespace: other", "exclude: [shop/base, crd.yaml]",
		"podSecurity: restricted", "schemas: [cluster/crd.yaml]", "existing: [cluster/settings.yaml]",
	}
	put(t, folder, map[string]string{ConfigName: config("")})
	project := projectIn(folder)
	before := reportFor(t, project, nil)
	for step := range 40 {
		if project.HasChanged() {
			t.Fatalf("step %d: a change is reported where there is none", step)
		}
		path, text := randomEdit(random)
		if step%7 == 0 {
			path, text = ConfigName, []byte(config(settings[step/7]))
		}
		if text == nil {
			must(t, os.RemoveAll(filepath.Join(folder, path)))
		} else {
			put(t, folder, map[string]string{path: string(text)})
		}
		want := lintReportIn(t, folder)
		if want != before && step%2 == 0 && !project.HasChanged() { // Workspace must not depend on that call
			t.Fatalf("step %d: the change of %s is not noticed", step, path)
		}
		if before = reportFor(t, project, nil); before != want {
			t.Fatalf("step %d, after %s, got:\n%s\nwant:\n%s", step, path, before, want)
		}
	}
}

func TestUnsavedTextsAndLinks(t *testing.T) {
	top := writeTree(t, map[string]string{
		"real/.git/HEAD": "", "real/a.yaml": configMap("a", "a: b"), "outside.yaml": configMap("b", "a: b"),
	})
	link(t, filepath.Join(top, "linked"), "real")
	link(t, filepath.Join(top, "real/b.yaml"), "../outside.yaml")
	for path, isInside := range map[string]bool{
		"a.yaml": true, "../real/a.yaml": true, "new/folder/c.yaml": true,
		"b.yaml": false, "../outside.yaml": false, ".git/c.yaml": false,
	} {
		got := reportFor(t, projectIn(filepath.Join(top, "linked")), map[string]string{path: deployment("web", "-1")})
		if strings.Contains(got, "replicas") != isInside {
			t.Errorf("with %s unsaved, got:\n%s", path, got)
		}
	}
}

func TestAProjectKeepsItsLinterWhileItCan(t *testing.T) {
	const config = "lint: {schemas: [crds], exclude: [crds]}"
	folder := writeTree(t, map[string]string{
		ConfigName:    config,
		"crds/a.yaml": ovenCRD("integer"),
		"a.yaml":      oven("1"),
	})
	project := projectIn(folder)
	reportFor(t, project, nil)
	type tree = map[string]string
	for _, step := range []struct {
		name            string
		saved, unsaved  tree
		isKept, refuses bool
	}{
		{name: "an edit", unsaved: tree{"a.yaml": oven("hot")}, isKept: true, refuses: true},
		{name: "a save", saved: tree{"a.yaml": oven("hot"), "b.yaml": ""}, isKept: true, refuses: true},
		{name: "a comment", unsaved: tree{ConfigName: "# new\n" + config}, isKept: true, refuses: true},
		{name: "an edited schema", unsaved: tree{"crds/a.yaml": ovenCRD("string")}},
		{name: "the same schema", unsaved: tree{"crds/a.yaml": ovenCRD("string"), "b.yaml": "#"}, isKept: true},
		{name: "a closed schema", refuses: true},
		{name: "a saved schema", saved: tree{"crds/a.yaml": ovenCRD("string")}},
		{name: "a new schema", unsaved: tree{"crds/more/b.yaml": ovenCRD("integer")}, refuses: true},
		{name: "a setting", unsaved: tree{ConfigName: "lint: {skip: [Oven]}", "crds/more/b.yaml": ovenCRD("integer")}},
	} {
		before := project.linter
		put(t, folder, step.saved)
		got := reportFor(t, project, step.unsaved)
		if (project.linter == before) != step.isKept || strings.Contains(got, "integer") != step.refuses {
			t.Errorf("after %s the linter is kept: %t, and says:\n%s", step.name, project.linter == before, got)
		}
	}
}

func TestAnotherConfigurationKeepsTheBuilds(t *testing.T) {
	folder := writeTree(t, map[string]string{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": oven("1")})
	project := projectIn(folder)
	reportFor(t, project, nil)
	before := project.memo.Runs("kustomize")
	reportFor(t, project, map[string]string{ConfigName: "lint: {podSecurity: baseline}"})
	if after := project.memo.Runs("kustomize"); before == 0 || after != before {
		t.Errorf("kustomize has run %d times, and then %d", before, after)
	}
}

func TestAFileMayVanishDuringAnAnalysis(t *testing.T) {
	project := projectIn(writeTree(t, map[string]string{"a.yaml": configMap("a", "a: b"), "b.yaml": ""}))
	project.Setup.Flags = func(_ *Config, disk files.Files) error {
		_, err := disk.List(".")
		return cmp.Or(err, os.RemoveAll(filepath.Join(project.Folder, "b.yaml")))
	}
	analysis, err := project.Analyze(t.Context(), nil)
	must(t, err)
	if got := analysis.Report.Summary.Objects; got != 1 {
		t.Errorf("got %d objects", got)
	}
}

func TestConfigErrorsAreLocated(t *testing.T) {
	project := projectIn(writeTree(t, map[string]string{".git/HEAD": ""}))
	for text, want := range map[string]string{
		"lint:\n  skipp: []\n  explore: 3\n":             "[2 3]",
		"lint:\n  skip: [a\n":                            "[2]",
		"lint: {}\n---\nlint: {}\n":                      "[0]",
		"lint:\n  skip: []\n  rules:\n    no/such: off":  "[4]",
		"lint:\n  skip: []\n  applyMode: both":           "[3]",
		"lint:\n  skip: []\n  kubernetesVersion: '0.1'":  "[3]",
		"lint:\n  skip: []\n  schemas: [missing]":        "[3]",
		"lint:\n  existing:\n  - inside\n  - ../outside": "[4]",
		"lint:\n  skip: []\n  cache: ../outside":         "[3]",
		"lint:\n  skip: []\n  exclude: ['[']":            "[3]",
		"lint:\n  skip: []\n  existing: [missing]":       "[3]",
		"lint:\n  skip: []\n  previous: [missing]":       "[3]",
	} {
		unsaved := map[string][]byte{filepath.Join(project.Folder, ConfigName): []byte(text)}
		_, err := project.Analyze(t.Context(), unsaved)
		var lines []int
		for _, fault := range ConfigErrors(err) {
			if lines = append(lines, fault.Start.Line); fault.File != ConfigName || fault.Message == "" {
				t.Errorf("%q gives %+v", text, *fault)
			}
		}
		if got := fmt.Sprint(lines); got != want {
			t.Errorf("%q gives the lines %s, want %s: %v", text, got, want, err)
		}
	}
}

func TestTheCommandLineStartsAtTheProjectsFolder(t *testing.T) {
	tree := pulledChart()
	tree["kustomization.yaml"] = chartUser["kustomization.yaml"]
	tree["ci/settings.yaml"] = "lint: {exclude: [old/a.yaml]}"
	tree["ci/old/a.yaml"] = configMap("Bad_Name", "a: b")
	tree[ConfigName] = "lint: {unread: true}"
	folder := writeTree(t, tree)
	for _, file := range []string{"ci/settings.yaml", filepath.Join(folder, "ci/settings.yaml")} {
		project := projectIn(folder)
		project.Setup = Setup{File: file, Flags: func(config *Config, _ files.Files) error {
			config.Lint.Cache = "pulled"
			return nil
		}}
		if got := reportFor(t, project, nil); !strings.Contains(got, "replicas") || strings.Contains(got, "Bad_Name") {
			t.Errorf("with %s, got:\n%s", file, got)
		}
	}
}
