//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/slipway-krm/slipway"

// TestGoInstall installs a commit of the working tree as if it came from GitHub. There go.work does not count.
func TestGoInstall(t *testing.T) {
	repository, bin := t.TempDir(), t.TempDir()
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_COUNT": "1",
		"GIT_CONFIG_KEY_0": "url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}
	run(t, "git", "init", "--quiet", "--bare", repository)
	git := func(args ...string) string {
		options := []string{
			"-C", root, "--git-dir", repository, "--work-tree=.",
			"-c", "user.name=test", "-c", "user.email=test@example.com",
		}
		return run(t, "git", append(options, args...)...)
	}
	git("add", "--all")
	git("commit", "--quiet", "--message=The working tree")
	revision := git("rev-parse", "--short=12", "HEAD")

	// The user's module cache serves as the first proxy and stays as it is. With -trimpath the build cache still fits.
	downloads := "file://" + run(t, "go", "env", "GOMODCACHE") + "/cache/download"
	for name, value := range map[string]string{
		"GOPROXY":    downloads + "," + run(t, "go", "env", "GOPROXY"),
		"GOMODCACHE": t.TempDir(),
		"GOPRIVATE":  module,
		"GOBIN":      bin,
	} {
		t.Setenv(name, value)
	}
	run(t, "go", "install", "-modcacherw", "-trimpath", module+"/cmd/slipway@"+revision)
	tryInstalled(t, filepath.Join(bin, "slipway"), revision)
}

// TestEmbedding resolves the imports of a program in another module, which sees no go.work either.
func TestEmbedding(t *testing.T) {
	checkout, err := filepath.Abs(root)
	check(t, err)
	t.Chdir(t.TempDir())
	const imports = "import _ \"" + module + "/lint\"\nimport _ \"" + module + "/render\"\n"
	const program = "package main\n" + imports + "func main() {}\n"
	check(t, os.WriteFile("main.go", []byte(program), 0o666))
	run(t, "go", "mod", "init", "example.com/embedder")
	run(t, "go", "mod", "edit", "-replace="+module+"="+checkout)
	run(t, "go", "mod", "tidy")
	run(t, "go", "list", "-deps", ".")
}

func TestArchive(t *testing.T) {
	dist, unpacked := t.TempDir(), t.TempDir()
	run(t, "make", "-C", root, "dist", "DIST="+dist, "VERSION="+version, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := strings.Join([]string{"slipway", version, runtime.GOOS, runtime.GOARCH}, "_")
	t.Chdir(dist)
	if got, want := run(t, "sha256sum", "--check", "checksums.txt"), name+".tar.gz: OK"; got != want {
		t.Errorf("the checksums give %q, want %q", got, want)
	}
	run(t, "tar", "-xzf", name+".tar.gz", "-C", unpacked)
	t.Chdir(filepath.Join(unpacked, name))
	out := run(t, "./slipway", "render", "--config", "examples/prod.yaml", "examples/shop")
	if !strings.Contains(out, "namespace: prod") {
		t.Errorf("the archive's example is rendered as:\n%s", out)
	}
	tryInstalled(t, filepath.Join(unpacked, name, "slipway"), version)
}

// tryInstalled uses a binary away from the checkout.
func tryInstalled(t *testing.T, binary, want string) {
	t.Chdir(t.TempDir())
	if got := run(t, binary, "version"); !strings.Contains(got, want) {
		t.Errorf("version printed %q, want %q", got, want)
	}
	check(t, os.WriteFile("a.yaml", []byte("{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n"), 0o666))
	const summary = "1 object checked against Kubernetes 1.30"
	if got := run(t, binary, "lint", "--kubernetes-version=1.30", "."); !strings.Contains(got, summary) {
		t.Errorf("lint printed %q, want %q", got, summary)
	}
}
