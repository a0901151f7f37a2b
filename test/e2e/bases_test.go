//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of TestTreeOfBases' first tree")
	trees     = flag.Uint64("trees", 12, "how many trees TestTreeOfBases tries")
)

// TestTreeOfBases builds random trees of kustomizations with kustomize's own namespace and images.
// Slipway then takes their place in each kustomization in turn, and in all at once. No byte of the output may differ.
func TestTreeOfBases(t *testing.T) {
	bin, err := filepath.Abs(filepath.Join(root, "bin"))
	check(t, err)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("KUSTOMIZE_PLUGIN_HOME", t.TempDir())
	run(t, "slipway", "install", "kustomize")
	app, err := os.ReadFile("testdata/bases/app.yaml")
	check(t, err)

	for seed := *firstSeed; seed < *firstSeed+*trees; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			layers := newTree(rand.New(rand.NewPCG(seed, 0)), string(app))
			want := build(t, layers, func(*layer) bool { return false })
			compare := func(where string, bySlipway func(*layer) bool) {
				if got := build(t, layers, bySlipway); got != want {
					difference := diff.Diff("kustomize", []byte(want), "slipway", []byte(got))
					t.Errorf("with Slipway in %s:\n%s", where, difference)
				}
			}
			for _, chosen := range layers {
				if len(chosen.settings) > 0 {
					compare(chosen.name, func(l *layer) bool { return l == chosen })
				}
			}
			compare("every kustomization", func(l *layer) bool { return len(l.settings) > 0 })
		})
	}
}

// referenceWarning would be false, since the trees' references all hold once kustomize has resolved them.
var referenceWarning = regexp.MustCompile(`\[(ref/.*|render/reference-stays)\]`)

// build writes the layers, and builds the last. Slipway must build the same in process.
func build(t *testing.T, layers []*layer, bySlipway func(*layer) bool) string {
	t.Helper()
	dir := t.TempDir()
	var kustomizations strings.Builder
	for _, l := range layers {
		check(t, os.Mkdir(filepath.Join(dir, l.name), 0o777))
		files := l.files(bySlipway(l))
		for name, text := range files {
			check(t, os.WriteFile(filepath.Join(dir, l.name, name), []byte(text), 0o666))
		}
		fmt.Fprintf(&kustomizations, "# %s\n%s%s", l.name, files["kustomization.yaml"], files["slipway.yaml"])
	}
	var stderr strings.Builder
	top := filepath.Join(dir, layers[len(layers)-1].name)
	command := exec.Command(find(t, "kustomize"), "build", "--enable-alpha-plugins", "--enable-exec", top)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil || referenceWarning.MatchString(stderr.String()) {
		t.Fatalf("the build is not clean (%v):\n%s\n%s", err, &stderr, &kustomizations)
	}
	if inProcess := run(t, "slipway", "render", "--no-lint", top) + "\n"; inProcess != string(out) {
		difference := diff.Diff("kustomize", out, "slipway", []byte(inProcess))
		t.Errorf("slipway render differs:\n%s\n%s", difference, &kustomizations)
	}
	return string(out)
}
