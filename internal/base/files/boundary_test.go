package files

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// enterWorkspace makes and enters a folder with the checkouts repo and other, and the plain folders loose and far.
func enterWorkspace(t *testing.T) {
	t.Chdir(t.TempDir())
	shell(t, `
		mkdir -p repo/app repo/base other loose far/deep cache/charts
		touch repo/app/f repo/base/f other/f loose/f far/f far/deep/f cache/f cache/charts/f
		for name in repo other; do git -C $name init -q; git -C $name add -A; git -C $name commit -qm first; done
		cd repo
		git worktree add -q app/branch; git clone -q ../other app/clone
		git -c protocol.file.allow=always submodule -q add ../other app/module
		git config -f .gitmodules submodule.claimed.path app/clone
		ln -s ../base/f app/in; ln -s ../../far/f app/out; ln -s ../../far app/away; ln -s ../../far/new app/dangling
		ln -s ../.git/config app/git; ln -s .. base/up
		cd ..
		ln -s ../far/f loose/out; ln -s deep/f far/below; ln -s ../other/f far/beside`)
}

// access is "write", "read", "outside" or "git".
func access(from Files, path string) string {
	_, err := from.Read(path)
	refusal, isRefused := errors.AsType[*OutsideError](err)
	switch {
	case isRefused && refusal.InGit:
		return "git"
	case isRefused:
		return "outside"
	case err != nil:
		return err.Error()
	case from.CheckWrite(path) == nil:
		return "write"
	}
	return "read"
}

func TestBoundary(t *testing.T) {
	enterWorkspace(t)
	for _, c := range []struct {
		name, working string
		boundary      Boundary
		want          map[string]string
	}{
		{"a folder of a checkout", "repo", Boundary{Paths: []string{"app"}}, map[string]string{
			"app/f": "write", "app/module/f": "write", "base/f": "read", "app/in": "read",
			"../far/f": "outside", "../far/absent": "outside", "../other/f": "outside",
			"app/out": "outside", "app/away/f": "outside", "app/dangling": "outside", "app/away/../other/f": "outside",
			"app/branch/app/f": "outside", "app/clone/f": "outside",
			".git/config": "git", ".GIT/config": "git", "app/git": "git", "app/module/.git": "git",
		}},
		{"the working folder opens nothing", ".", Boundary{Paths: []string{"repo"}}, map[string]string{
			"far/f": "outside",
		}},
		{"readable folders", "repo", Boundary{Paths: []string{"app"}, Readable: []string{".."}}, map[string]string{
			"../other/f": "read", "app/out": "read", "app/branch/app/f": "read",
			".git/config": "git", "../other/.git/config": "git",
		}},
		{"several paths", "repo", Boundary{Paths: []string{"app", "../far/deep", "app/clone"}}, map[string]string{
			"app/away/deep/f": "write", "../far/f": "outside", "app/clone/f": "write",
		}},
		{"named files", "repo", Boundary{
			Paths: []string{"app/in", "app/out", "app/git", ".git/HEAD"},
			Named: []string{"../other/f"},
		}, map[string]string{
			"app/in": "write", "app/out": "read", "app/git": "git", ".git/HEAD": "write",
			"../other/f": "write", "../other/absent": "outside",
		}},
		{"the cache", "repo", Boundary{
			Paths: []string{"."},
			Cache: []string{"../cache/charts", "app/away"},
		}, map[string]string{
			"../cache/charts/f": "read", "../cache/f": "outside", "app/away/f": "outside",
		}},
		{"a link in the place of the cache", "repo", Boundary{
			Paths: []string{"."},
			Cache: []string{"base/up"},
		}, map[string]string{
			"app/f": "write", "app/clone/f": "outside",
		}},
		{"no checkout", "loose", Boundary{Paths: []string{"."}}, map[string]string{
			"f": "write", "../far/f": "read", "../far/below": "read",
			"out": "outside", "../far/beside": "outside", "../repo/.git/config": "git",
		}},
		{"no checkout, from above", ".", Boundary{Paths: []string{"loose"}}, map[string]string{"loose/out": "read"}},
		{"a folder of checkouts", ".", Boundary{Paths: []string{"."}}, map[string]string{
			"other/f": "write", "../elsewhere": "outside",
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(c.working)
			from := Confine(Disk(nil), c.boundary)
			for path, want := range c.want {
				if got := access(from, path); got != want {
					t.Errorf("%s: got %s, want %s", path, got, want)
				}
				// Builders resolve a path first, and then ask for the result.
				if got := access(from, from.RealPath(path)); want == "outside" && (got == "read" || got == "write") {
					t.Errorf("%s can be read by its real path", path)
				}
			}
		})
	}
}

func TestGitsFolderUnderAnotherName(t *testing.T) {
	t.Chdir(t.TempDir())
	shell(t, "git init -q --separate-git-dir records")
	if got := access(Confine(Disk(nil), Boundary{Paths: []string{"."}}), "records/config"); got != "git" {
		t.Errorf("got %s, want git", got)
	}
}

// The system follows links whose real path is too long for it to spell, so no check of that path can be trusted.
func TestLinksThroughTooLongAPath(t *testing.T) {
	enterWorkspace(t)
	shell(t, fmt.Sprintf(`
		cd repo; far=$PWD/../far; way=.
		for level in $(seq 20); do mkdir $way/%[1]s; ln -s %[1]s $way/s; way=$way/s; done
		ln -s $far $way/out`, strings.Repeat("d", 250)))
	path := "repo/" + strings.Repeat("s/", 20) + "out/f"
	if got := access(Confine(Disk(nil), Boundary{Paths: []string{"repo"}}), path); got == "read" || got == "write" {
		t.Error("a file outside the checkout was read")
	}
}

func TestCheckOutput(t *testing.T) {
	enterWorkspace(t)
	for working, outputs := range map[string]map[string]bool{
		"repo": {
			"new": true, "../far/new": true, "../far/below": true,
			"app/in": false, "app/dangling": false, "app/away/new": false, "app/git": false,
		},
		"loose": {"new": true, "../far/beside": true, "out": false},
	} {
		t.Run(working, func(t *testing.T) {
			t.Chdir(working)
			for output, allowed := range outputs {
				if err := CheckOutput([]string{"."}, output); (err == nil) != allowed {
					t.Errorf("%s: got %v", output, err)
				}
			}
		})
	}
}

func TestNothingIsWrittenThroughALinkFromAbove(t *testing.T) {
	enterWorkspace(t)
	shell(t, "git -C repo add app/out")
	for output, paths := range map[string][]string{"repo/app/out": nil, "loose/out": {"loose"}} {
		if CheckOutput(paths, output) == nil {
			t.Errorf("%s is allowed as an output of %v", output, paths)
		}
	}
	if got := access(Confine(Disk(nil), Boundary{Paths: []string{"repo/app/out"}}), "repo/app/out"); got != "read" {
		t.Errorf("a committed link that is named: got %s, want read", got)
	}
	if err := CheckOutput(nil, "repo/app/away/new"); err != nil {
		t.Errorf("the user's own link, in a checkout that the run does not read: %v", err)
	}
}

func TestSubmoduleIsReadAtItsCommit(t *testing.T) {
	enterWorkspace(t)
	t.Chdir("repo")
	shell(t, `
		move() { (cd app/module; echo $1 >f; git commit -qam $1); git add .gitmodules app/module; git commit -qm $1; }
		move old; move new`)
	wantText(t, openRevision(t, "HEAD~1", "."), "app/module/f", "old")
	shell(t, "git rm -qf app/module")
	wantText(t, openRevision(t, "HEAD", "."), "app/module/f", "new")
}
