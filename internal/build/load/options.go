package load

import (
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Options say how folders are read.
type Options struct {
	// OwnOutput takes only what the paths' own tools would print. A folder that is a kustomization stands for
	// that alone, and a chart is taken once, without its crds/. Nothing that the objects name is followed.
	OwnOutput bool
	// OnDiskOnly keeps a walk from the files that a sparse checkout leaves off the disk.
	OnDiskOnly bool
	// Exclude has patterns as in .gitignore. Omit has files and folders that serve another purpose.
	Exclude, Omit []string
	// StdinName is what findings call stdin. If it is empty, that is "-".
	StdinName string
	// AbsentIsEmpty passes over a path that does not exist, as at a revision before it was added.
	AbsentIsEmpty bool
	// Repositories are URLs that name this checkout, besides its remotes.
	Repositories []string
	// Base is the git revision that the run compares with, in the checkout whose top is BaseIn. The work tree stands for its branch.
	Base, BaseIn string
	// CopyOf is the top of the checkout that the input is an earlier copy of. Its refs serve where the input has no git.
	CopyOf string
	// Unfollowed leaves what Flux and Argo CD objects name unbuilt.
	Unfollowed bool
	// Focus spares the builds that a run does not need. It may be nil.
	Focus *Focus
	// Readable are folders beyond the input's checkout in which it may name files.
	Readable []string
	// Cache has what slipway pull has fetched.
	Cache  cache.Cache
	Charts Charts
	// NewFunction may be nil. Then a kustomization that lists Slipway needs a plugin, like any other.
	NewFunction NewFunction
	// IsContext says that a function consults these objects, so that the functions among them consult none.
	IsContext bool
	// IsEdited says that the run is an editor's. Nearly the same input will be judged again, and a panic in one build
	// must not hide what the others have to say.
	IsEdited bool
	// Memo has the results of earlier builds. It may be nil.
	Memo *snapshot.Memo
}

// Confine holds a tree to the boundary of some paths that the user gave.
func (o Options) Confine(from files.Files, paths []string) files.Files {
	return files.Confine(from, files.Boundary{
		Paths:    paths,
		Named:    o.Charts.Values,
		Readable: o.Readable,
		Cache:    o.Cache.EntryFolders(),
	})
}
