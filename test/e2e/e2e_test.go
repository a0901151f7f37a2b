//go:build e2e

// Package e2e runs bin/slipway and its image under the real hosts. A missing host is a failure.
package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
)

const root, version = "../..", "v0.0.0-e2e"

func TestPlugins(t *testing.T) {
	runScripts(t, "testdata/plugins", nil)
}

// TestListed holds Slipway's builds of kustomizations that list it against kustomize's.
func TestListed(t *testing.T) {
	runScripts(t, "testdata/listed", nil)
}

func TestExecFunction(t *testing.T) {
	runScripts(t, "testdata/function", map[string]string{
		"RUNTIME": "exec", "FUNCTION": "slipway",
		"KUSTOMIZE_FUNCTION": "exec: {path: slipway}", "KUSTOMIZE_EXEC": "true",
	})
}

// runScripts gives each scenario the example as shop/, and the files of testdata/common.
func runScripts(t *testing.T, dir string, variables map[string]string) {
	bin, err := filepath.Abs(filepath.Join(root, "bin"))
	check(t, err)
	for _, program := range []string{filepath.Join(bin, "slipway"), "kustomize", "kpt", "helm"} {
		find(t, program)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"expand":  expand,
			"same":    same,
			"refused": refused,
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "my home"))
			env.Setenv("PATH", os.Getenv("PATH"))
			for name, value := range variables {
				env.Setenv(name, value)
			}
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			shop := os.DirFS(filepath.Join(root, "examples", "shop"))
			if err := os.CopyFS(filepath.Join(env.WorkDir, "shop"), shop); err != nil {
				return err
			}
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/common"))
		},
	})
}

// expand replaces the variables in files: expand FILE...
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o666))
	}
}

// same builds kustomizations with kustomize and with Slipway, and compares the bytes: same FOLDER...
func same(ts *testscript.TestScript, _ bool, folders []string) {
	for _, folder := range folders {
		ts.Check(kustomizeWithPlugins(ts, folder))
		want := ts.ReadFile("stdout")
		ts.Check(ts.Exec("slipway", "render", folder))
		if got := ts.ReadFile("stdout"); got != want {
			ts.Fatalf("%s", diff.Diff("kustomize", []byte(want), "slipway", []byte(got)))
		}
	}
}

// refused wants kustomize to fail on a kustomization, and Slipway to find an error in it: refused FOLDER
func refused(ts *testscript.TestScript, _ bool, folder []string) {
	if kustomizeWithPlugins(ts, folder[0]) == nil {
		ts.Fatalf("kustomize builds %s", folder[0])
	}
	if ts.Exec("slipway", "lint", "-o", "short", folder[0]) == nil {
		ts.Fatalf("slipway lint passes %s", folder[0])
	}
}

func kustomizeWithPlugins(ts *testscript.TestScript, folder string) error {
	return ts.Exec("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", "--enable-helm", folder)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("%v; make e2e builds slipway, and .ci/run installs the rest", err)
	}
	return path
}

// run returns the output of a program that must succeed.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(find(t, program), args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
