package fn

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/stage/fix"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
)

type countingWorkspace struct {
	*fixWorkspace
	runs int
}

func (w *countingWorkspace) Lint(changed []rewrite.File) (fix.Run, error) {
	w.runs++
	return w.fixWorkspace.Lint(changed)
}

func TestRunsDoNotGrowWithTheNumberOfFixes(t *testing.T) {
	// The last fix would cause an error in another field of the pod.
	const pod = `---
{apiVersion: v1, kind: Pod, metadata: {name: p%d, labels: {a: 1}}, spec: {hostname: 1,
  containers: [{name: a, image: "a:1", ports: [{containerPort: 80, hostPort: 81}]}], hostNetwrk: true}}
`
	runsFor := func(pods int) int {
		var text strings.Builder
		for i := range pods {
			fmt.Fprintf(&text, pod, i)
		}
		w, err := NewWorkspace(&Config{}, Request{Stdin: strings.NewReader(text.String())}).newFixWorkspace(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		counting := &countingWorkspace{fixWorkspace: w}
		if result := fix.Try(w.run, counting); len(result.Fixes) != 2*pods || result.Remaining.Summary.Errors != pods {
			t.Errorf("%d pods got %d fixes and keep %d errors",
				pods, len(result.Fixes), result.Remaining.Summary.Errors)
		}
		return counting.runs
	}
	if one, many := runsFor(1), runsFor(50); one != many {
		t.Errorf("one pod takes %d runs, and fifty take %d", one, many)
	}
}

func TestPlainLintSkipsALargeFleet(t *testing.T) {
	const source = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: a%d}}"
	for sources, want := range map[int][2]int{maxDeployingFiles: {1, 0}, maxDeployingFiles + 1: {0, 1}} {
		tree := map[string]string{
			".git/HEAD":  "",
			"app/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: 1}}",
		}
		for i := range sources {
			tree[fmt.Sprintf("fleet/%d.yaml", i)] = fmt.Sprintf(source, i)
		}
		request := Request{Paths: []string{filepath.Join(writeTree(t, tree), "app")}}
		report, err := NewWorkspace(&Config{}, request).LintWithFixes(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got := [2]int{report.Summary.Fixable, report.Summary.MayBeFixable}
		if got != want || (report.Findings[0].Fix != nil) != (want[0] == 1) {
			t.Errorf("with %d sources, the sure and the possible fixes are %v, want %v", sources, got, want)
		}
		fixed, err := NewWorkspace(&Config{}, request).Fix(t.Context())
		if err != nil || fixed.Report.Summary.Fixable != 1 {
			t.Errorf("with %d sources, Fix gives %+v, %v", sources, fixed, err)
		}
	}
}

func TestOnlyTheReadersOfAFixedFileAreBuilt(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: 1}}"
	top := writeTree(t, map[string]string{
		".git/HEAD":                "",
		"base/kustomization.yaml":  "resources: [a.yaml]",
		"base/a.yaml":              settings,
		"prod/kustomization.yaml":  "resources: [../base]",
		"other/kustomization.yaml": "resources: [a.yaml]",
		"other/a.yaml":             settings,
		"chart/Chart.yaml":         "{apiVersion: v2, name: a, version: 1.0.0}",
		"chart/templates/a.yaml":   settings,
	})
	w, err := NewWorkspace(&Config{}, Request{Paths: []string{filepath.Join(top, "base")}}).newFixWorkspace(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for whole, want := range map[bool]string{false: "prod", true: "other prod chart"} {
		units, err := w.BuildCheckout([]string{w.Identify(filepath.Join(top, "base/a.yaml"))}, whole, nil)
		var built []string
		for _, u := range units {
			if len(u.Sources) > 0 {
				built = append(built, u.Name)
			}
		}
		if got := strings.Join(built, " "); err != nil || got != want {
			t.Errorf("whole is %t: built %q, want %q; %v", whole, got, want, err)
		}
	}
}
