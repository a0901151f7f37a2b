package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// Repository is a checkout, or the input's own folder if it lies in none.
type Repository struct {
	// Tree is its work tree.
	*Tree
	remotes []gitrepo.Remote
	// git gives nil if there is no history that can be read.
	git func() *gitrepo.Repository
	// histories are by the name of the remote.
	histories lazy.Map[string, *history]
}

// NamesOf lists the URLs of the checkout that an input lies in: those that the user gave, and its git remotes.
func NamesOf(input *load.Input) []string {
	urls := slices.Clone(input.Repositories)
	for _, remote := range repositoryAt(input, input.Files.CheckoutOf(input.Root())).remotes {
		urls = append(urls, remote.URL)
	}
	return urls
}

// repositoryAt takes the real path of a checkout's top folder, or "".
func repositoryAt(input *load.Input, checkout string) *Repository {
	type repositoryKey string
	r, _ := load.Once(input, repositoryKey(checkout), func() (*Repository, error) {
		r := &Repository{Tree: &Tree{input: input, top: &top{path: checkout, guesses: guessTops(input)}}}
		if checkout != "" {
			r.remotes = gitrepo.Remotes(checkout)
		}
		r.git = sync.OnceValue(func() *gitrepo.Repository { return openGit(input, checkout) })
		return r, nil
	})
	return r
}

// guessTops lists the folder that was given, and those between that and the working folder.
func guessTops(input *load.Input) []string {
	guesses := []string{input.Root()}
	for folder := input.Root(); folder != filepath.Dir(folder) && files.Holds(input.Files.RealPath("."), filepath.Dir(folder)); {
		folder = filepath.Dir(folder)
		guesses = append(guesses, folder)
	}
	return guesses
}

// openGit opens no history whose work tree is beyond the boundary.
func openGit(input *load.Input, checkout string) *gitrepo.Repository {
	if checkout != "" && files.Outside(input.Files, checkout) != nil {
		return nil
	}
	checkout = cmp.Or(checkout, input.CopyOf)
	if checkout == "" {
		return nil
	}
	if git, err := gitrepo.Find(checkout); err == nil && git.Root == checkout {
		return git
	}
	return nil
}

// givenCheckouts are those that have files of the input. A submodule is at a commit of its own, and counts only if it was named.
func givenCheckouts(input *load.Input) []*Repository {
	type givenKey struct{}
	given, _ := load.Once(input, givenKey{}, func() (given []*Repository, _ error) {
		seen := map[string]bool{"": true}
		for _, f := range input.Listed {
			checkout := input.Files.CheckoutOf(filepath.Dir(f.Real))
			if !seen[checkout] && (input.IsNamed(checkout) || !files.IsSubmodule(input.Files, checkout)) {
				given = append(given, repositoryAt(input, checkout))
			}
			seen[checkout] = true
		}
		return given, nil
	})
	return given
}

var (
	// beforePath is a URL's scheme, user and port, or the user and colon of git's short form for ssh. Some leave that colon out.
	beforePath = lazy.Regexp(`^(?:[a-z+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?|(?:[^/:]*@)?([^/:]*):|[^/:]*@)`)
	// oneSided has the parts that some hosts put into only one of the https and ssh addresses.
	oneSided = []string{"", "v3", "_git", "scm"}
)

// withoutSpelling makes one text of the https and ssh addresses of a repository.
func withoutSpelling(url string) string {
	url, _, _ = strings.Cut(url, "?")
	url = beforePath().ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "$1$2/")
	parts := slices.DeleteFunc(strings.Split(url, "/"), func(part string) bool { return slices.Contains(oneSided, part) })
	return strings.TrimSuffix(strings.TrimPrefix(strings.Join(parts, "/"), "ssh."), ".git")
}

// remoteAt is the name of the remote with a URL, or "".
func (r *Repository) remoteAt(url string) string {
	name := withoutSpelling(url)
	for _, remote := range r.remotes {
		if withoutSpelling(remote.URL) == name {
			return remote.Name
		}
	}
	return ""
}

// isCloneOf is false for an artifact, even if its host serves a repository at the same path.
func (r *Repository) isCloneOf(source Source) bool {
	return source.Kind == cache.GitRepository && r.remoteAt(source.URL) != ""
}

func (r *Repository) historyOf(url string) *history {
	return r.histories.Get(cmp.Or(r.remoteAt(url), usualRemote), func(remote string) *history {
		if r.Top() != r.input.BaseIn {
			return newHistory(r.git(), remote, "")
		}
		return newHistory(r.git(), remote, r.input.Base)
	})
}
