package files

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

// submoduleAt gives a submodule's top folder at the commit that the revision records.
// If git does not have that commit, the entry stays as it is, and stands for an empty folder.
func (r *Revision) submoduleAt(folder string, recorded entry) entry {
	return r.submodules.Get(folder, func(folder string) entry {
		repository, tree, err := recorded.repository.Submodule(folder, recorded.Hash)
		if err == nil {
			return entry{gitrepo.Entry{Name: recorded.Name, Mode: filemode.Dir, Hash: tree}, repository}
		}
		// A submodule that is not checked out is just as empty today.
		if present, err := r.disk.List(folder); err != nil || len(present) > 0 {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.missing = append(r.missing, folder)
		}
		return recorded
	})
}

// MissingSubmodules lists the real paths of the submodules that were asked for so far, and whose commits git does not have.
func (r *Revision) MissingSubmodules() []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Sorted(slices.Values(r.missing))
}
