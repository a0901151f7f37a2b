package gitrepo

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Remote is one address of a remote, which may have several.
type Remote struct{ Name, URL string }

// Remotes lists the remotes of a checkout, given its top folder.
func Remotes(checkout string) (remotes []Remote) {
	for _, remote := range settingsIn(commonFolderOf(gitFolderOf(checkout))).Section("remote").Subsections {
		for _, url := range slices.Concat(remote.OptionAll("url"), remote.OptionAll("pushurl")) {
			remotes = append(remotes, Remote{Name: remote.Name, URL: url})
		}
	}
	return remotes
}

// IsPartial reports whether the clone was made with a filter, so that it may have a commit without its files.
func (r *Repository) IsPartial() bool {
	remotes := settingsIn(commonFolderOf(r.gitFolder)).Section("remote").Subsections
	return slices.ContainsFunc(remotes, func(remote *config.Subsection) bool {
		return remote.Option("promisor") == "true"
	})
}
