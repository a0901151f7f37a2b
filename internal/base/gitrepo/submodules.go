package gitrepo

import (
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// HasSubmodule reports whether a checkout has set up a submodule at a path, which is relative and has slashes.
// An entry in .gitmodules is not enough, since any commit could add one for an unrelated nested checkout.
func HasSubmodule(checkout, path string) bool {
	active := settingsIn(commonFolderOf(gitFolderOf(checkout))).Section("submodule")
	listed := readSettings(filepath.Join(checkout, ".gitmodules")).Section("submodule")
	return slices.ContainsFunc(listed.Subsections, func(submodule *config.Subsection) bool {
		return submodule.Option("path") == path && active.HasSubsection(submodule.Name)
	})
}

// Submodule opens the submodule in a folder of the checkout, and returns the tree of one of its commits.
// Git keeps the history of a submodule that has since been removed, so the folder need not exist.
func (r *Repository) Submodule(folder string, commit plumbing.Hash) (*Repository, plumbing.Hash, error) {
	gitFolder := gitFolderOf(folder)
	if path, err := filepath.Rel(r.Root, folder); err == nil && !exists(gitFolder) {
		gitFolder = filepath.Join(r.gitFolder, "modules", path)
	}
	submodule, err := openGitFolder(folder, gitFolder)
	if err != nil {
		return nil, plumbing.ZeroHash, err
	}
	found, err := submodule.commit(commit)
	return submodule, found.tree, err
}
