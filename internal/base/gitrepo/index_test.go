package gitrepo

import (
	"crypto"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// checkoutWith commits some hundred files, and then runs more commands of git.
func checkoutWith(t *testing.T, format string, commands ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("the repository is made with git")
	}
	top := t.TempDir()
	names := []string{"a.yaml", "ab", strings.Repeat("l", 200), "m.yaml", "new.yaml"}
	for i := range 300 {
		names = append(names, fmt.Sprintf("folder%d/%d.yaml", i/150, i))
	}
	for _, name := range names {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	start := []string{"init --object-format=" + format, "add . :!new.yaml", "commit -m first"}
	for _, command := range append(start, commands...) {
		runGit(t, top, command)
	}
	return top
}

func runGit(t *testing.T, folder, command string) string {
	t.Helper()
	settings := []string{"-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"}
	args := append(settings, strings.Fields(command)...)
	output, err := exec.CommandContext(t.Context(), "git", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v: %s", command, err, output)
	}
	return string(output)
}

func TestIndexOfListsWhatGitDoes(t *testing.T) {
	split := []string{
		"config splitIndex.maxPercentChange 100", "update-index --split-index",
		"add new.yaml", "rm -r --cached ab folder0",
		"update-index --chmod=+x m.yaml", "update-index --skip-worktree a.yaml",
	}
	const version4 = "update-index --index-version 4"
	for name, commands := range map[string][]string{
		"version 2":           nil,
		"intent to add":       {"add --intent-to-add new.yaml"},
		"version 4":           {"update-index --skip-worktree ab", version4},
		"version 4 in blocks": {"config index.threads 4", version4},
		"split":               split,
		"split version 4":     append([]string{version4}, split...),
		"sparse":              {"sparse-checkout set --cone --sparse-index folder1"},
		"linked worktree":     {"worktree add linked", "-C linked rm ab", "-C linked update-index --split-index"},
	} {
		for _, format := range []string{"sha1", "sha256"} {
			t.Run(name+" "+format, func(t *testing.T) {
				t.Parallel()
				top := checkoutWith(t, format, commands...)
				if name == "linked worktree" {
					top = filepath.Join(top, "linked")
				}
				index, err := IndexOf(top)
				got := ""
				for _, entry := range index {
					tag := map[bool]string{false: "H", true: "S"}[entry.SkipsWorkTree]
					got += fmt.Sprintf("%s %06o %s 0\t%s\n", tag, uint32(entry.Mode), entry.Hash, entry.Name)
				}
				want := runGit(t, top, "ls-files --sparse --stage -t")
				want = regexp.MustCompile("[0-9a-f]{64}").ReplaceAllString(want, strings.Repeat("0", 40))
				if err != nil || got != want {
					t.Errorf("got %q, %v; want %q", got, err, want)
				}
			})
		}
	}
}

func TestDamagedIndexIsAnError(t *testing.T) {
	top := checkoutWith(t, "sha1", "rm -r folder0 folder1", "update-index --index-version 4")
	whole, err := os.ReadFile(filepath.Join(top, ".git", "index"))
	if err != nil {
		t.Fatal(err)
	}
	content := whole[:len(whole)-crypto.SHA1.Size()]
	withSkipHash := func(content []byte) []byte { return slices.Concat(content, make([]byte, crypto.SHA1.Size())) }
	if file, err := decodeIndex(withSkipHash(content), crypto.SHA1); err != nil || len(file.entries) != 4 {
		t.Errorf("without a checksum: got %v, %v", file.entries, err)
	}
	extended := slices.Concat(content, []byte("next\x00\x00\x00\x00"))
	if _, err := decodeIndex(withSkipHash(extended), crypto.SHA1); err == nil {
		t.Error("an unknown extension that is not optional is passed over")
	}
	for at := range content {
		changed := slices.Clone(whole)
		changed[at] ^= 0xff
		if _, err := decodeIndex(changed, crypto.SHA1); err == nil {
			t.Errorf("a change of byte %d is not noticed", at)
		}
		// Without a checksum a change may go unnoticed, but must not crash.
		_, _ = decodeIndex(withSkipHash(changed[:len(content)]), crypto.SHA1)
		if file, err := decodeIndex(withSkipHash(content[:at]), crypto.SHA1); err == nil && len(file.entries) != 4 {
			t.Errorf("the first %d bytes give %v", at, file.entries)
		}
	}
}

func TestSplitIndexNeedsItsSharedFile(t *testing.T) {
	top := checkoutWith(t, "sha1", "update-index --split-index")
	shared, _ := filepath.Glob(filepath.Join(top, ".git", "sharedindex.*"))
	if err := os.Remove(shared[0]); err != nil {
		t.Fatal(err)
	}
	if got, err := IndexOf(top); err == nil {
		t.Errorf("got %v", got)
	}
}

func TestIndexHasFilesAndTheirFolders(t *testing.T) {
	var index Index
	for _, path := range []string{"apps.yaml", "apps/a.yaml", "build-notes", "sparse/"} {
		index = append(index, IndexEntry{Entry: Entry{Name: path}})
	}
	for path, want := range map[string]bool{
		"apps": true, "apps/a.yaml": true, "sparse": true, "sparse/deep/a.yaml": true,
		"app": false, "apps/b.yaml": false, "build": false, "sparse2": false, "z": false,
	} {
		if index.Has(path) != want {
			t.Errorf("Has(%q) is %v", path, !want)
		}
	}
}
