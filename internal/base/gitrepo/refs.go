package gitrepo

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// CurrentBranch returns the branch that is checked out, or "" if HEAD is detached.
func (r *Repository) CurrentBranch() string { return r.targetOf("HEAD", "refs/heads/") }

// DefaultBranch returns the branch that a remote's HEAD named when it was cloned, or "" if git has no record of it.
func (r *Repository) DefaultBranch(remote string) string {
	branches := "refs/remotes/" + remote + "/"
	return r.targetOf(branches+"HEAD", branches)
}

// targetOf returns the name that a symbolic ref points to, without prefix. It returns "" for any other ref.
func (r *Repository) targetOf(name, prefix string) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	ref, err := r.stores[0].Reference(plumbing.ReferenceName(name))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(ref.Target().String(), prefix)
}

// Tags lists the names of the tags, sorted. It is empty if git's refs cannot be read.
func (r *Repository) Tags() (tags []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	refs, err := r.stores[0].IterReferences()
	if err != nil {
		return nil
	}
	_ = refs.ForEach(func(ref *plumbing.Reference) error { // it fails only if this function does
		if tag, isTag := strings.CutPrefix(ref.Name().String(), "refs/tags/"); isTag {
			tags = append(tags, tag)
		}
		return nil
	})
	slices.Sort(tags)
	return tags
}
