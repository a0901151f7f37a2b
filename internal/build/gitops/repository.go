package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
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
	// git returns nil if there is no history that can be read.
	git func() *gitrepo.Repository
	// histories is keyed by the name of the remote.
	histories lazy.Map[string, *history]
}

// CheckoutURLs lists the URLs of the checkout that an input lies in: those that the user gave, and its git remotes.
func CheckoutURLs(input *load.Input) []string {
	urls := slices.Clone(input.Repositories)
	for _, remote := range repositoryAt(input, input.Files.CheckoutOf(input.Root())).remotes {
		urls = append(urls, remote.URL)
	}
	return urls
}

// repositoryAt returns the checkout whose top folder has a real path. The path is "" for an input outside any checkout.
func repositoryAt(input *load.Input, checkout string) *Repository {
	type repositoryKey string
	r, _ := load.Once(input, repositoryKey(checkout), func() (*Repository, error) {
		r := &Repository{Tree: &Tree{input: input, top: &topFolder{path: checkout, guesses: guessTops(input)}}}
		if checkout != "" {
			r.remotes = gitrepo.Remotes(checkout)
		}
		r.git = sync.OnceValue(func() *gitrepo.Repository { return openGit(input, checkout) })
		return r, nil
	})
	return r
}

// guessTops lists the folders that may be the top folder if there is no git checkout:
// the input's root, and its ancestors up to the working folder.
func guessTops(input *load.Input) []string {
	guesses := []string{input.Root()}
	for folder := input.Root(); folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		if !files.Contains(input.Files.RealPath("."), folder) {
			break
		}
		guesses = append(guesses, folder)
	}
	return guesses
}

// openGit opens a checkout's history. It returns nil if there is none, or if the run may not read the whole work tree.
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

// givenCheckouts lists the checkouts that contain files of the input.
// A submodule is at a commit of its own, so it counts only if the user has named it.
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

// remoteAt returns the name of the remote that has a URL, or "".
func (r *Repository) remoteAt(url string) string {
	name := normalizeURL(url)
	for _, remote := range r.remotes {
		if normalizeURL(remote.URL) == name {
			return remote.Name
		}
	}
	return ""
}

// isCloneOf reports whether a source is one of the checkout's remotes.
// It is false for an artifact, even if its host serves a git repository at the same path.
func (r *Repository) isCloneOf(source Source) bool {
	return source.Kind == cache.GitRepository && r.remoteAt(source.URL) != ""
}

func (r *Repository) historyOf(url string) *history {
	return r.histories.Get(cmp.Or(r.remoteAt(url), defaultRemote), func(remote string) *history {
		if r.Top() != r.input.BaseCheckout {
			return newHistory(r.git(), remote, "")
		}
		return newHistory(r.git(), remote, r.input.Base)
	})
}
