package gitrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestIndexOfReadsEachVersion(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("the repository is made with git")
	}
	top := t.TempDir()
	git := func(args ...string) {
		if output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", top}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v: %s", args, err, output)
		}
	}
	want := Index{"a.yaml", "ab", strings.Repeat("l", 200), "m.yaml"}
	for _, name := range want {
		if err := os.WriteFile(filepath.Join(top, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	git("add", ".")
	git("update-index", "--skip-worktree", "ab") // its entry gets more flags
	for _, version := range []string{"3", "4"} {
		git("update-index", "--index-version", version)
		if got := IndexOf(top); !slices.Equal(got, want) {
			t.Errorf("version %s gives %q", version, got)
		}
		file := filepath.Join(top, ".git", "index")
		whole, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for size := range len(whole) + 1 {
			if err := os.WriteFile(file, whole[:size], 0o666); err != nil {
				t.Fatal(err)
			}
			if got := IndexOf(top); !slices.Equal(got, want[:len(got)]) {
				t.Errorf("%d bytes of version %s give %q", size, version, got)
			}
		}
	}
}

func TestIndexHasFilesAndTheirFolders(t *testing.T) {
	index := Index{"apps.yaml", "apps/a.yaml", "build-notes"}
	for path, want := range map[string]bool{"apps": true, "apps/a.yaml": true, "app": false, "build": false, "z": false} {
		if index.Has(path) != want {
			t.Errorf("Has(%q) is %v", path, !want)
		}
	}
}
