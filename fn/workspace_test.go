package fn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

func fleetWorkspace(request Request) *Workspace {
	if request.Paths == nil {
		request.Paths = []string{"."}
	}
	return NewWorkspace(&Config{Lint: lint.Config{Repositories: []string{fleetURL}}}, request)
}

// reportText formats all that a report shows of each finding, with its line's text and its fix.
func reportText(t *testing.T, w *Workspace) string {
	t.Helper()
	found, err := w.LintWithFixes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	for _, format := range []string{"text", "json"} {
		if err := report.Write(&text, found, report.Options{Format: format}); err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

// randomEdit gives a file of the fleet another state, or only moves its lines. A nil text deletes it.
func randomEdit(random *rand.Rand) (path string, text []byte) {
	paths := slices.Sorted(maps.Keys(fleet))
	path = paths[random.IntN(len(paths))]
	state := fleet[path][0] // so that faults do not pile up until nothing builds
	if random.IntN(2) == 0 {
		state = fleet[path][random.IntN(len(fleet[path]))]
	}
	if state == "" {
		return path, nil
	}
	return path, []byte(strings.Repeat("\n", random.IntN(3)) + state)
}

func TestAWarmWorkspaceEqualsAColdRun(t *testing.T) {
	reports := map[string]bool{}
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 1))
		untouched, edited := writeTree(t, soundFleet()), writeTree(t, soundFleet())
		t.Chdir(untouched)
		overlaid := fleetWorkspace(Request{})
		t.Chdir(edited)
		reloaded := fleetWorkspace(Request{})
		for step := range 40 {
			path, text := randomEdit(random)
			t.Chdir(untouched)
			overlaid = overlaid.With(map[string][]byte{path: text})
			withOverlay := reportText(t, overlaid)

			t.Chdir(edited)
			if text == nil {
				_ = os.Remove(path) // it may be absent
			} else {
				put(t, edited, map[string]string{path: string(text)})
			}
			reloaded = reloaded.Reload()
			cold := reportText(t, fleetWorkspace(Request{}))
			for way, warm := range map[string]string{"With": withOverlay, "Reload": reportText(t, reloaded)} {
				if warm != cold {
					t.Fatalf("seed %d, step %d, %s is %q: %s gives\n%s\nand a cold run\n%s",
						seed, step, path, text, way, warm, cold)
				}
			}
			reports[cold] = true
		}
	}
	if len(reports) < 20 {
		t.Errorf("the edits give only %d reports", len(reports))
	}
}

// unitsText describes each unit by its placement and its objects, whatever their order.
func unitsText(t *testing.T, paths []string) string {
	t.Helper()
	in, err := fleetWorkspace(Request{Paths: paths}).read(t.Context(), toJudge)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, u := range in.units {
		lines = append(lines, fmt.Sprintln(u.Name, "in", u.Cluster, u.Namespace, u.Apply, u.Missing, len(u.Findings)))
		for _, o := range u.Objects() {
			lines = append(lines, fmt.Sprintln(u.Name, "has", strings.Fields(string(o.Tree.Document.Body()))))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func TestUnitsDoNotDependOnTheOrderOfFilesOrObjects(t *testing.T) {
	shuffle := func(random *rand.Rand, items []string) []string {
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		return items
	}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		texts := soundFleet()
		for range seed % 6 {
			if path, text := randomEdit(random); text != nil {
				texts[path] = strings.TrimLeft(string(text), "\n")
			}
		}
		t.Chdir(writeTree(t, texts))
		folders := []string{"argo", "chart", "cluster", "loose", "mail", "shop"}
		want := unitsText(t, folders)

		// Nothing names the cluster's files, so their objects may be in any of them.
		var objects []string
		for _, path := range slices.Sorted(maps.Keys(texts)) {
			if filepath.Dir(path) == "cluster" {
				objects = append(objects, strings.Split(texts[path], "---\n")[1:]...)
				delete(texts, path)
			}
		}
		for _, object := range shuffle(random, objects) {
			texts[fmt.Sprintf("cluster/%d.yaml", random.IntN(4))] += "---\n" + object
		}
		t.Chdir(writeTree(t, texts))
		got := unitsText(t, shuffle(random, folders))
		if got != want || !strings.Contains(got, "Kustomization flux-system/shop has") {
			t.Fatalf("seed %d gives\n%s\nand in order\n%s", seed, got, want)
		}
	}
}

func commitAll(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("making a repository takes git")
	}
	const commit = "-c user.name=test -c user.email=test@example.com commit -qm first"
	for _, command := range []string{"init -q -b main", "add -A", commit} {
		git := exec.Command("git", strings.Fields(command)...)
		git.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", command, err, output)
		}
	}
}

// enterOverlays makes and enters a folder with 80 overlays of one base, each with a patch.
func enterOverlays(t *testing.T) {
	t.Helper()
	texts := map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml]",
		"base/web.yaml":           deployment("web", "1"),
	}
	const overlay = "resources: [../../base]\npatches: [{path: patch.yaml}]"
	for i := range 80 {
		texts[fmt.Sprint("overlays/", i, "/kustomization.yaml")] = overlay
		texts[fmt.Sprint("overlays/", i, "/patch.yaml")] = webPatch("replicas: 2")
	}
	t.Chdir(writeTree(t, texts))
}

func TestADiffBuildsOnlyTheChangedOverlayTwice(t *testing.T) {
	enterOverlays(t)
	commitAll(t)
	put(t, ".", map[string]string{"overlays/7/patch.yaml": webPatch("replicas: 3")})
	w := fleetWorkspace(Request{Base: "main"})
	_, changes, err := w.Diff(t.Context())
	changes = slices.DeleteFunc(changes, func(change lint.Change) bool { return len(change.Fields) == 0 })
	if builds := w.memo.Runs("kustomize"); err != nil || len(changes) != 1 || builds != 81 {
		t.Errorf("%d builds give %+v, %v", builds, changes, err)
	}
}

func TestTheTrialOfAFixIsOneBuild(t *testing.T) {
	enterOverlays(t)
	put(t, ".", map[string]string{"overlays/7/patch.yaml": webPatch("pausd: true")})
	w := fleetWorkspace(Request{})
	if _, err := w.Lint(t.Context()); err != nil {
		t.Fatal(err)
	}
	before := w.memo.Runs("kustomize")
	fixed, err := w.Fix(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if builds := w.memo.Runs("kustomize") - before; before != 80 || builds != 1 || fixed.Report.Summary.Fixable != 1 {
		t.Errorf("%d builds and then %d give %+v", before, builds, fixed.Report)
	}
}

func TestAReleaseThatOnlyMovesIsNotRenderedAgain(t *testing.T) {
	t.Chdir(writeTree(t, soundFleet()))
	faulty := release("values: {size: -2}")
	w := fleetWorkspace(Request{}).With(map[string][]byte{"mail/release.yaml": []byte(faulty)})
	first := reportText(t, w)
	before := w.memo.Runs("chart")
	second := reportText(t, w.With(map[string][]byte{"mail/release.yaml": []byte("\n\n" + faulty)}))
	if renders := w.memo.Runs("chart") - before; renders != 0 || before == 0 {
		t.Errorf("%d renderings, and then %d", before, renders)
	}
	if !strings.Contains(first, "release.yaml:10:") || !strings.Contains(second, "release.yaml:12:") {
		t.Errorf("the finding does not move from line 10 to 12:\n%s\n%s", first, second)
	}
}

// countdown is a context that ends once its Err has been called a given number of times.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   *atomic.Int64
}

func (c countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestACancelledCommandFailsAndLeavesNoTrace(t *testing.T) {
	texts := soundFleet()
	texts["shop/prod/patch.yaml"] = webPatch("pausd: true")
	t.Chdir(writeTree(t, texts))
	want := reportText(t, fleetWorkspace(Request{}))
	for checks := int64(0); ; checks += 1 + checks/4 {
		ctx := countdown{left: &atomic.Int64{}}
		ctx.Context, ctx.cancel = context.WithCancel(t.Context())
		ctx.left.Store(checks)
		w := fleetWorkspace(Request{})
		_, err := w.LintWithFixes(ctx)
		if ctx.left.Load() >= 0 && err == nil {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d checks: got %v", checks, err)
		}
		if got := reportText(t, w); got != want {
			t.Fatalf("after %d checks, the next run gives\n%s\nand not\n%s", checks, got, want)
		}
	}
}
