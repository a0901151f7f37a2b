package gitrepo

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// FuzzTreeAt shows that a revision which is accepted means what it means to git.
func FuzzTreeAt(f *testing.F) {
	folder := f.TempDir()
	run := func(program string, args ...string) (string, error) {
		command := exec.Command(program, args...)
		command.Dir = folder
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		output, err := command.Output()
		return strings.TrimSpace(string(output)), err
	}
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			f.Skip("making a repository takes " + program)
		}
	}
	if _, err := run("sh", "-ec", `
		git init -q -b main; git config maintenance.auto false
		git config user.name test; git config user.email test@example.com
		save() { echo $1 >n; git add n; git commit -qm $1; }
		save 1; git tag -am first v1; git checkout -qb side; save side; git checkout -q main; save 2
		git merge -q --no-commit -s ours side; save 3`); err != nil {
		f.Fatal(err)
	}
	repository, err := Find(folder)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"@", "HEAD^2~1", "main~02^0", "v1^{}", "heads/side^{commit}^"} {
		if _, err := repository.TreeAt(seed); err != nil {
			f.Error(err)
		}
		f.Add(seed)
	}
	odds := []string{"HEAD~x", "./HEAD", "heads//main", "main/", "/HEAD", "heads/./main", "HEAD/", "HEAD^{tree}"}
	for _, odd := range odds {
		f.Add(odd)
	}
	f.Fuzz(func(t *testing.T, revision string) {
		tree, err := repository.TreeAt(revision)
		if err != nil {
			return
		}
		want, err := run("git", "rev-parse", "--verify", "--end-of-options", revision+"^{tree}")
		if tree.String() != want {
			t.Fatalf("%q is %s, and to git %q (%v)", revision, tree, want, err)
		}
	})
}
