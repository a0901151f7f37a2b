package gitops

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// history resolves the refs of one remote in a checkout.
type history struct {
	// git is nil if the checkout's history cannot be read.
	git    *gitrepo.Repository
	remote string
	// defaults are the branches that may be the remote's default one.
	defaults []string
	// base is the revision that the run compares with, if there is one.
	base string

	// detachedAt caches the result of findDetached.
	detachedAt func() []plumbing.Hash
	refs       lazy.Map[cache.Item, ref]
}

// ref is what git has for a source's branch, tag, range or commit.
type ref struct {
	// name is the ref as the source names it or, for a semver range, the highest tag in that range.
	name string
	// tree is zero if git lacks the ref.
	tree plumbing.Hash
	// isBranch is also true for a bare name that git does not have.
	isBranch bool
	// isWorkTree says that the work tree is used in place of the ref. The other fields then do not matter.
	isWorkTree bool
}

func newHistory(git *gitrepo.Repository, remote, base string) *history {
	h := &history{git: git, remote: remote, base: base, defaults: []string{"main", "master"}}
	if git != nil {
		if branch := cmp.Or(git.DefaultBranch(remote), git.DefaultBranch(defaultRemote)); branch != "" {
			h.defaults = []string{branch}
		}
	}
	h.detachedAt = sync.OnceValue(h.findDetached)
	return h
}

const defaultRemote = "origin"

// find resolves a source's ref. An artifact's tag is taken for the git branch or tag that the artifact is made from.
func (h *history) find(item cache.Item) ref {
	if item.Version == "" || item.Version == "HEAD" || item.Kind == cache.OCIArtifact && item.Version == "latest" {
		return ref{isWorkTree: true}
	}
	return h.refs.Get(item, func(item cache.Item) ref {
		found := h.lookUp(item)
		found.isWorkTree = h.getsWorkTreeChanges(found)
		if h.git != nil && h.git.IsPartial() { // a partial clone would have to fetch the files
			found.tree = plumbing.ZeroHash
		}
		return found
	})
}

var commitHash = lazy.Regexp(`^[0-9a-fA-F]{7,40}$`)

func (h *history) lookUp(item cache.Item) ref {
	name := item.ShortVersion()
	if item.IsRange && h.git != nil {
		highest, _ := item.HighestTag(h.git.Tags()) // without one, git lacks the ref
		name = cmp.Or(highest, name)
	}
	tag := ref{name: name, tree: h.firstOf(cache.TagPrefix + name)}
	branch := ref{name: name, tree: h.branch(name), isBranch: true}
	switch {
	case item.IsRange || strings.HasPrefix(item.Version, cache.TagPrefix):
		return tag
	case !branch.tree.IsZero() || strings.HasPrefix(item.Version, cache.BranchPrefix):
		return branch
	case !tag.tree.IsZero():
		return tag
	case strings.HasPrefix(name, "refs/") || commitHash().MatchString(name):
		return ref{name: name, tree: h.firstOf(name)}
	}
	return branch
}

// branch returns the tree of a branch, or zero.
// It prefers the remote's branch, which is what a controller sees, to a local one that may have fallen behind.
func (h *history) branch(name string) plumbing.Hash {
	return h.firstOf(
		"refs/remotes/"+h.remote+"/"+name,
		cache.BranchPrefix+name,
		"refs/remotes/"+defaultRemote+"/"+name,
	)
}

// firstOf returns the tree of the first revision that git has, or zero.
func (h *history) firstOf(revisions ...string) plumbing.Hash {
	if h.git == nil {
		return plumbing.ZeroHash
	}
	for _, revision := range revisions {
		if tree, err := h.git.TreeAt(revision); err == nil {
			return tree
		}
	}
	return plumbing.ZeroHash
}

// getsWorkTreeChanges reports whether a ref is a branch that the work tree's changes will be merged into:
// the default branch, the current branch or the base.
func (h *history) getsWorkTreeChanges(r ref) bool {
	switch {
	case !r.isBranch:
		return false
	case slices.Contains(h.defaults, r.name) || h.git != nil && h.git.CurrentBranch() == r.name:
		return true
	}
	return !r.tree.IsZero() && (r.name == h.baseBranch() || slices.Contains(h.detachedAt(), r.tree))
}

// baseBranch is the base's name without its remote.
func (h *history) baseBranch() string {
	name := h.base
	for _, prefix := range []string{cache.BranchPrefix, "refs/remotes/", h.remote + "/", defaultRemote + "/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

// findDetached returns the trees that identify the branch behind a detached HEAD. CI checks out either a branch's tip
// or a pull request merged into that tip, and may give the base as a hash.
// The default branch's tree is left out, since it does not identify any other branch that points at it.
func (h *history) findDetached() []plumbing.Hash {
	isDefault := func(tree plumbing.Hash) bool {
		return slices.ContainsFunc(h.defaults, func(name string) bool { return h.branch(name) == tree })
	}
	head := h.firstOf("HEAD")
	if h.git.CurrentBranch() != "" || !head.IsZero() && isDefault(head) {
		return nil
	}
	trees := []plumbing.Hash{head}
	if isMerge := !h.firstOf("HEAD^2").IsZero(); isMerge {
		trees = append(trees, h.firstOf("HEAD^1"))
	}
	if commitHash().MatchString(h.base) {
		trees = append(trees, h.firstOf(h.base))
	}
	return slices.DeleteFunc(trees, isDefault)
}
