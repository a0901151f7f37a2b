package pull

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/cache"
)

// newRepository has a commit for each ref, whose one file names it. The last is HEAD.
func newRepository(t *testing.T, refs ...string) (url string, commits map[string]string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	folder := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "config"))
	run := func(args ...string) string {
		identity := []string{"-c", "user.name=a", "-c", "user.email=a@example.com"}
		out, err := git(t.Context(), folder, "file", append(identity, args...)...)
		check(t, err)
		return strings.TrimSpace(string(out))
	}
	run("init", "--initial-branch=trunk")
	commits = map[string]string{}
	for _, ref := range refs {
		check(t, os.WriteFile(filepath.Join(folder, "ref"), []byte(ref), 0o666))
		run("add", ".")
		run("commit", "--message=next")
		if tag, isTag := strings.CutPrefix(ref, "refs/tags/"); isTag {
			run("tag", "--message=release", tag)
		} else {
			run("update-ref", ref, "HEAD")
		}
		commits[ref] = run("rev-parse", "HEAD")
	}
	return "file://" + filepath.ToSlash(folder), commits
}

func TestRepositoryComesAtTheRefNamed(t *testing.T) {
	url, commits := newRepository(t,
		"refs/tags/v1.2.0", "refs/tags/v1.10.0", "refs/tags/v2.0.0",
		"refs/heads/v1.10.0", "refs/heads/release/1", "refs/pull/7/head", "HEAD")
	for item, want := range map[cache.Item]string{
		cache.Git(url, ""):                              "HEAD",
		cache.Git(url, "HEAD"):                          "HEAD",
		cache.Git(url, "release/1"):                     "refs/heads/release/1",
		cache.Git(url, "v1.2.0"):                        "refs/tags/v1.2.0",
		cache.Git(url, "refs/heads/v1.10.0"):            "refs/heads/v1.10.0",
		cache.Git(url, "refs/pull/7/head"):              "refs/pull/7/head",
		cache.Git(url, commits["refs/tags/v1.2.0"]):     "refs/tags/v1.2.0",
		cache.Git(url, commits["refs/tags/v2.0.0"][:8]): "refs/tags/v2.0.0",
		cache.GitRange(url, "1.x"):                      "refs/tags/v1.10.0",
	} {
		wantFiles(t, item, "ref="+want)
	}
}

func TestEachSpellingOfAnAddressGoesToGit(t *testing.T) {
	url, _ := newRepository(t, "HEAD")
	spellings := []string{"https://127.0.0.1:0/a.git", "ssh://git@127.0.0.1:0/a", "git@localhost:team/a.git"}
	for _, spelling := range spellings {
		_, err := git(t.Context(), t.TempDir(), "file", "config", "--global", "url."+url+".insteadOf", spelling)
		check(t, err)
		wantFiles(t, cache.Git(spelling, ""), "ref=HEAD")
	}
}

func TestFailedCloneNamesItsCause(t *testing.T) {
	url, _ := newRepository(t, "refs/tags/v1.0.0")
	for item, want := range map[cache.Item]string{
		cache.Git(url, "v2"):                                "couldn't find remote ref v2",
		cache.Git(url, "0123abcd"):                          "has no such commit",
		cache.Git(url, "--help"):                            "not the name of a branch",
		cache.GitRange(url, "2.x"):                          "no tag matches",
		cache.GitRange(url, "--help"):                       "not a semver range",
		cache.GitRange(url+"/absent?sig=sesame", "1.x"):     "does not appear to be a git repository",
		cache.Git("--help", ""):                             "not a repository's URL",
		cache.Git(strings.TrimPrefix(url, "file://"), "v1"): "not a repository's URL",
	} {
		wantFailure(t, item, want)
	}
}
