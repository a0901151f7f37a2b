package main

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var withHosts = flag.Bool("hosts", false, "also run the examples that need kustomize, kpt or helm")

var (
	// needsHost matches the examples that only run with -hosts.
	needsHost = regexp.MustCompile(`(?m)(^|\| )(kustomize|kpt|helm) `)
	// buildsSlipway matches the examples that .ci/run and test/e2e run themselves.
	buildsSlipway = regexp.MustCompile(`(?m)^(make|podman) `)
	// fileName matches the comment by which a block of YAML names its file.
	fileName = regexp.MustCompile(`^# (\S+\.ya?ml)\n`)
	// pipelineStep matches a slipway command in the YAML of a CI pipeline.
	pipelineStep = regexp.MustCompile(`(?m)^[ -]*(?:run: )?(slipway .*)$`)
)

// shellSetup comes before each block of commands. Findings are expected of lint and diff, since the examples have
// mistakes on purpose. The programs that would reach a cluster, a registry or a schema's host are stubs.
const shellSetup = `set -e
slipway() {
	command slipway "$@" && return
	case "$? $1" in "1 lint" | "1 diff") ;; *) echo "slipway $*" >> "$HOME/failed" ;; esac
}
kubectl() { for file in examples/shop/*.yaml; do echo ---; cat "$file"; done; }
crane() { test $# = 3; }
kubeconform() { for file; do :; done; test -s "$file"; }
`

// Kustomize runs its plugin under the name of the kind, Slipway, but testscript knows the program only as slipway.
func init() {
	if filepath.Base(os.Args[0]) == "Slipway" {
		os.Args[0] = "slipway"
	}
}

// TestExamples tries each page's code blocks in order, in a git repository that has a copy of the folder examples.
// Two sorts of example are checked elsewhere: render settings with a diff in package render, and Neovim's in test/e2e.
func TestExamples(t *testing.T) {
	for _, program := range []string{"sh", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	for _, p := range readManual(t) {
		t.Run(p.name(), func(t *testing.T) {
			t.Parallel()
			reader := newReader(t)
			for _, block := range codeBlock.FindAllStringSubmatch(p.text, -1) {
				reader.try(block[1], block[2])
			}
		})
	}
}

// reader follows a page as a user would.
type reader struct {
	*testing.T
	home, checkout string
}

func newReader(t *testing.T) reader {
	r := reader{T: t, home: t.TempDir(), checkout: t.TempDir()}
	examples := os.DirFS(filepath.Join(repositoryRoot, "examples"))
	if err := os.CopyFS(filepath.Join(r.checkout, "examples"), examples); err != nil {
		t.Fatal(err)
	}
	r.run(`git init --quiet --initial-branch=main
git add .
git -c user.name=test -c user.email=test@example.com commit --quiet --message=Examples
git update-ref refs/remotes/origin/main HEAD`)
	return r
}

func (r reader) try(language, code string) {
	switch language {
	case "console":
		r.compare(code)
	case "sh":
		if !buildsSlipway.MatchString(code) && (*withHosts || !needsHost.MatchString(code)) {
			r.run(code)
		}
	case "yaml":
		r.tryYAML(code)
	case "json":
		if !json.Valid([]byte(code)) {
			r.Errorf("this is not JSON:\n%s", code)
		}
	}
}

// compare runs the command after the "$ ", and expects the lines below it as its output.
func (r reader) compare(session string) {
	command, want, _ := strings.Cut(strings.TrimPrefix(session, "$ "), "\n")
	if got, _ := r.shell(command); got != want {
		r.Errorf("%s gives:\n%s", command, got)
	}
}

// tryYAML saves a block that names its file, loads a configuration, and runs a pipeline's slipway commands.
func (r reader) tryYAML(code string) {
	if err := yaml.Unmarshal([]byte(code), new(yaml.Node)); err != nil {
		r.Errorf("%v in:\n%s", err, code)
	}
	if match := fileName.FindStringSubmatch(code); match != nil {
		r.save(filepath.Join(r.checkout, match[1]), code)
	}
	if strings.Contains(code, "kind: Slipway\n") {
		r.save(filepath.Join(r.home, "config.yaml"), code)
		r.run(`slipway render --config "$HOME/config.yaml" examples/shop`)
	}
	for _, step := range pipelineStep.FindAllStringSubmatch(code, -1) {
		r.run(`BASE=HEAD RUNNER_TEMP="$HOME"; ` + step[1])
	}
}

func (r reader) save(path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		r.Fatal(err)
	}
}

// run fails the test unless every command succeeds, even a slipway command within a pipe.
func (r reader) run(commands string) {
	output, err := r.shell(shellSetup + commands)
	if err != nil {
		r.Fatalf("%v in:\n%s\n%s", err, commands, output)
	}
	if failed, err := os.ReadFile(filepath.Join(r.home, "failed")); err == nil {
		r.Fatalf("this failed: %s%s", failed, output)
	}
}

// shell runs commands with a home folder of their own, so that no example reads or changes the user's settings.
// The folder examples names nothing remote, so slipway pull has nothing to fetch.
func (r reader) shell(commands string) (string, error) {
	sh := exec.Command("sh", "-c", commands)
	sh.Dir = r.checkout
	sh.Env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "GIT_ALLOW_PROTOCOL=file"}
	output, err := sh.CombinedOutput()
	return string(output), err
}
