package fn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

// analysisText formats the findings with their links, and the summary.
func analysisText(t *testing.T, w *Workspace) string {
	t.Helper()
	analysis, err := w.Analyze(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.MarshalIndent(analysis.Report, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range analysis.Report.Findings {
		text = fmt.Appendln(text, f.Display.Way)
	}
	return string(text)
}

// analyzeBriefly cancels an analysis once it has checked its context a given number of times.
func analyzeBriefly(t *testing.T, w *Workspace, checks int64) {
	t.Helper()
	ctx := countdown{left: &atomic.Int64{}}
	ctx.Context, ctx.cancel = context.WithCancel(t.Context())
	ctx.left.Store(checks)
	if _, err := w.Analyze(ctx); err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func edited(w *Workspace, path, text string) *Workspace {
	return w.With(map[string][]byte{path: []byte(text)})
}

func TestAnalysesAfterEditsAndCancellationsEqualFreshOnes(t *testing.T) {
	t.Chdir(writeTree(t, soundFleet()))
	reports := map[string]bool{}
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 3))
		lasting := fleetWorkspace(Request{})
		unsaved := map[string][]byte{}
		for step := range 30 {
			path, text := randomEdit(random)
			unsaved[path] = text
			for range random.IntN(3) {
				typing := maps.Clone(unsaved)
				typing[path] = text[:random.IntN(len(text)+1)]
				analyzeBriefly(t, lasting.With(typing), random.Int64N(300))
			}
			analyzeBriefly(t, lasting.With(unsaved), random.Int64N(300))
			got := analysisText(t, lasting.With(unsaved))
			want := analysisText(t, fleetWorkspace(Request{}).With(unsaved))
			if got != want {
				t.Fatalf("seed %d, step %d, %s is %q: got\n%s\nwant\n%s", seed, step, path, text, got, want)
			}
			reports[want] = true
		}
	}
	if len(reports) < 20 {
		t.Errorf("the edits give only %d reports", len(reports))
	}
}

func TestNeitherCancellingNorABrokenBaseCostsABuild(t *testing.T) {
	enterOverlays(t)
	w := fleetWorkspace(Request{})
	want := analysisText(t, w)
	for checks := range int64(20) {
		analyzeBriefly(t, w, 10*checks)
	}
	for i := range 20 {
		analysisText(t, edited(w, "base/kustomization.yaml", "resources: [web"+strings.Repeat("s", i)))
	}
	before := w.memo.Runs("kustomize")
	if got := analysisText(t, w); got != want || w.memo.Runs("kustomize") != before {
		t.Errorf("%d more builds give\n%s", w.memo.Runs("kustomize")-before, got)
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // emptying a sync.Pool takes two collections
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestEditsLeaveNothingBehind(t *testing.T) {
	t.Chdir(writeTree(t, soundFleet()))
	w := fleetWorkspace(Request{})
	// Each text is large, so that keeping them would stand out from all else on the heap.
	const rounds, size = 25, 32 << 10
	edit := func(i int) {
		padding := fmt.Sprint(strings.Repeat("a", size), i)
		annotated := func(name string) string { return name + ", annotations: {padding: " + padding + "}" }
		for path, text := range map[string]string{
			"shop/base/web.yaml":           deployment(annotated("web"), "1"),
			"shop/prod/kustomization.yaml": "resources: [../base]\ncommonAnnotations: {a: " + padding + "}",
			"chart/values.yaml":            "size: 1\nmore: " + padding,
			"chart/templates/web.yaml":     deployment(annotated("web"), "{{ .Values.size }}"),
			"cluster/crd.yaml":             ovenCRD("integer, description: " + padding),
			"cluster/policy.yaml":          replicasPolicy(padding),
		} {
			analysisText(t, edited(w, path, text))
		}
	}
	for i := range 5 {
		edit(i)
	}
	before := liveHeap()
	for i := range rounds {
		edit(5 + i)
	}
	if grown := liveHeap() - before; grown > rounds*size {
		t.Errorf("the heap has grown by %d KiB", grown>>10)
	}
	runtime.KeepAlive(w)
}

func replicasPolicy(message string) string {
	rule := "{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}"
	validation := "{expression: 'object.spec.replicas < 2', message: " + message + "}"
	const version = "admissionregistration.k8s.io/v1"
	return object(version, "ValidatingAdmissionPolicy", "few",
		"spec: {matchConstraints: {resourceRules: ["+rule+"]}, validations: ["+validation+"]}") +
		object(version, "ValidatingAdmissionPolicyBinding", "few", "spec: {policyName: few, validationActions: [Deny]}")
}
