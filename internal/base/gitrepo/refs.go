package gitrepo

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// CurrentBranch is empty if HEAD is detached.
func (r *Repository) CurrentBranch() string { return r.targetOf("HEAD", "refs/heads/") }

// DefaultBranch is the one that a remote's HEAD named when it was cloned. It is empty if git has not recorded that.
func (r *Repository) DefaultBranch(remote string) string {
	branches := "refs/remotes/" + remote + "/"
	return r.targetOf(branches+"HEAD", branches)
}

// targetOf is the name that a symbolic ref leads to, less a prefix. It is empty for any other ref.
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

// IsPartial reports whether the clone was made with a filter, so that it may have a commit without its files.
func (r *Repository) IsPartial() bool {
	remotes := settingsIn(commonFolderOf(r.gitFolder)).Section("remote").Subsections
	return slices.ContainsFunc(remotes, func(remote *config.Subsection) bool { return remote.Option("promisor") == "true" })
}
