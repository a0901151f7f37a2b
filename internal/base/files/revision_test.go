package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// shell runs a script in the working folder, and returns its output. The test is skipped without git.
func shell(t *testing.T, script string) string {
	t.Helper()
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("making a repository takes " + program)
		}
	}
	command := exec.Command("sh", "-ec", script)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// enterHistory makes and enters a checkout whose app/n holds 1, 2 and 3 in turn. The third commit merges a branch.
func enterHistory(t *testing.T) {
	t.Chdir(t.TempDir())
	shell(t, `
		git init -q -b main repo; cd repo; mkdir app
		save() { echo $1 >app/n; git add -A; git commit -qm $1; }
		save 1; git tag light; git tag -am first v1
		git checkout -qb side; save side; git checkout -q main
		save 2; git update-ref refs/remotes/origin/main HEAD
		git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
		git merge -q --no-commit -s ours side; save 3
		git config uploadpack.allowFilter true
		echo edited >app/n`)
	t.Chdir("repo")
}

func openRevision(t *testing.T, revision, near string) *Revision {
	t.Helper()
	past, err := AtRevision(revision, near)
	if err != nil {
		t.Fatal(err)
	}
	return past
}

func wantText(t *testing.T, from Files, path, want string) {
	t.Helper()
	data, err := from.Read(path)
	if err != nil || strings.TrimSpace(string(data)) != want {
		t.Errorf("%s holds %.40q (%v), want %.40q", path, data, err, want)
	}
}

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestRevisionSpellings(t *testing.T) {
	enterHistory(t)
	hash := shell(t, "git fetch -q . side; git rev-parse HEAD~1")
	spellings := map[string]string{
		"HEAD": "3", "@": "3", "main": "3", "refs/heads/main": "3", "HEAD^0": "3", "HEAD~0": "3",
		"HEAD~": "2", "HEAD^": "2", "origin/main": "2", "origin": "2",
		hash: "2", hash[:7]: "2", strings.ToUpper(hash[:8]): "2",
		"HEAD~2": "1", "HEAD^^": "1", "HEAD^2~1": "1", "light": "1", "v1": "1", "v1^{commit}": "1", "v1^{}": "1",
		"HEAD^2": "side", "FETCH_HEAD": "side",
	}
	for _, packing := range []string{
		"true",
		"git maintenance run --quiet --task=loose-objects; git prune-packed",
		"git gc -q --prune=now",
	} {
		shell(t, packing)
		for revision, want := range spellings {
			t.Run(revision, func(t *testing.T) { wantText(t, openRevision(t, revision, "gone/too"), "app/n", want) })
		}
	}
}

func TestUnknownRevisions(t *testing.T) {
	enterHistory(t)
	for revision, want := range map[string]string{
		"absent": "no such branch", "config": "no such branch", "abcdef123": "no such branch",
		shell(t, "git rev-parse HEAD:app/n"): "no such branch",

		"HEAD~3": "does not go back", "HEAD^3": "does not go back", "HEAD~99999999999999999999": "does not go back",
		"": "rev-parse", "HEAD@{1}": "rev-parse", "main..side": "rev-parse", "HEAD~x": "rev-parse",
	} {
		_, err := AtRevision(revision, ".")
		wantMessage(t, err, fmt.Sprintf("unknown revision %q", revision))
		wantMessage(t, err, want)
	}
}

func TestUnreadableRepositories(t *testing.T) {
	t.Chdir(t.TempDir())
	shell(t, `git init -q --object-format=sha256 long; mkdir moved; echo 'gitdir: ../gone' >moved/.git`)
	for near, want := range map[string]string{"/": "not in a git repository", "long": "SHA-256", "moved": "not there"} {
		_, err := AtRevision("HEAD", near)
		wantMessage(t, err, want)
	}
}

func TestKindsOfCheckout(t *testing.T) {
	enterHistory(t)
	shell(t, `
		git worktree add -q ../linked side; git clone -q --shared . ../borrower; git gc -q
		git clone -q --filter=blob:none "file://$PWD" ../partial`)
	wantText(t, openRevision(t, "HEAD", "../linked"), "../linked/app/n", "side")
	wantText(t, openRevision(t, "main~1", "../linked"), "../linked/app/n", "2")
	wantText(t, openRevision(t, "HEAD~1", "../borrower"), "../borrower/app/n", "2")

	wantText(t, openRevision(t, "HEAD", "../partial"), "../partial/app/n", "3")
	partial := openRevision(t, "HEAD~1", "../partial")
	if !IsFile(partial, "../partial/app/n") {
		t.Error("a file that was not fetched counts as absent")
	}
	_, err := partial.Read("../partial/app/n")
	wantMessage(t, err, "partial clone")
	wantMessage(t, err, "git diff --stat REVISION")
	shell(t, "cd ../partial; git diff --stat HEAD~1")
	wantText(t, openRevision(t, "HEAD~1", "../partial"), "../partial/app/n", "2")
}

func TestAdviceForAShallowCloneWorks(t *testing.T) {
	enterHistory(t)
	hash := shell(t, "git rev-parse HEAD~1")
	for revision, want := range map[string]string{
		"HEAD~1": "2", "origin/side": "side", "side": "side", "v1": "1", hash: "2", hash[:7]: "2",
	} {
		shell(t, `rm -rf ../shallow; git clone -q --depth=1 "file://$PWD" ../shallow`)
		wantText(t, openRevision(t, "HEAD", "../shallow"), "../shallow/app/n", "3")
		_, err := AtRevision(revision, "../shallow")
		wantMessage(t, err, "shallow clone")
		command := strings.Split(err.Error(), "`")[1]
		if revision == "v1" {
			command = strings.Split(err.Error(), "`")[3]
		}
		shell(t, "cd ../shallow; "+command)
		wantText(t, openRevision(t, revision, "../shallow"), "../shallow/app/n", want)
	}
}

func TestPathsInARevision(t *testing.T) {
	enterHistory(t)
	shell(t, `
		echo outside >../outside; ln -s repo ../alias
		mkdir app/deep; echo 4 >app/n; echo deep >app/deep/n; touch app/deep.yaml
		ln -s app/deep link; ln -s ../outside out; ln -s loop loop; ln -s "$PWD/app/n" absolute
		git add -A; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; git commit -qm 4
		rm -r app link out; mkdir new; touch new/n`)
	t.Chdir("../alias/new")
	past := openRevision(t, "HEAD", ".")
	for path, want := range map[string]string{
		"../app/n": "4", "../link/n": "deep", "../link/../n": "4", "../absolute": "4", "../../alias/app/n": "4",
		"../out": "outside", "../../outside": "outside", past.RealPath("../app/n"): "4",
	} {
		wantText(t, past, path, want)
	}
	for path, want := range map[string]error{
		".": fs.ErrNotExist, "n": fs.ErrNotExist, "../app/n/below": fs.ErrNotExist, "../../absent": fs.ErrNotExist,
		"../module/n": fs.ErrNotExist, "../app": ErrNotRegular,
	} {
		if _, err := past.Read(path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
	_, err := past.Read("../loop")
	wantMessage(t, err, "links")
	_, err = past.ReadNamed(Stdin)
	wantMessage(t, err, "stdin")
	entries, err := past.List("../module")
	if missing := past.Gaps(MissingSubmodule); len(entries) > 0 || err != nil || len(missing) != 1 {
		t.Errorf("a submodule that git lacks has %v (%v), and the missing ones are %v", entries, err, missing)
	}
	if entries, err := past.List("../app"); fmt.Sprint(entries) != "[d deep/ - deep.yaml - n]" {
		t.Errorf("listed %v, %v", entries, err)
	}
	if got, want := past.RealPath("../link/n"), filepath.Join(Disk(nil).RealPath(".."), "app/deep/n"); got != want {
		t.Errorf("the real path is %s, want %s", got, want)
	}
}

func TestRevisionKeepsToTheLimit(t *testing.T) {
	enterHistory(t)
	past := openRevision(t, "HEAD", ".")
	past.disk.spent = MaxInput - 1
	if _, err := past.Read("app/n"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want %v", err, ErrTooLarge)
	}
}

func TestDeltasAreReadConcurrently(t *testing.T) {
	enterHistory(t)
	shared := shell(t, `seq 9000 >shared; for i in $(seq 0 15); do (cat shared; echo $i) >f$i; done
		git add -A; git commit -qm many; git gc -q; cat shared`)
	past := openRevision(t, "HEAD", ".")
	var readers sync.WaitGroup
	for i := range 16 {
		readers.Go(func() { wantText(t, past, fmt.Sprint("f", i), fmt.Sprint(shared, "\n", i)) })
	}
	readers.Wait()
}

func TestRevisionWithFoldersThatRepeatOneAnother(t *testing.T) {
	enterHistory(t)
	commit := shell(t, `
		tree=$(git rev-parse HEAD:app)
		for level in $(seq 40); do
			tree=$(printf '040000 tree %s\ta\n040000 tree %s\tb\n' $tree $tree | git mktree)
		done
		git commit-tree -m many $tree`)
	_, err := openRevision(t, commit, ".").List(".")
	wantMessage(t, err, "limit of 1000000 files")
}

func TestRevisionWaitsForNoPipe(t *testing.T) {
	enterHistory(t)
	shell(t, "rm .git/config; mkfifo .git/config .git/packed-refs app/.git")
	wantText(t, openRevision(t, "HEAD", "app"), "app/n", "3")
	if _, err := AtRevision("absent", "app"); err == nil {
		t.Error("an absent revision was found")
	}
}
