package load

import (
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Options say how the input is listed and built.
type Options struct {
	// OwnOutput takes only what the paths' own tools would print. A folder with a kustomization means that
	// kustomization alone, and a chart is rendered once, without its crds/. Nothing that the objects name is followed.
	OwnOutput bool
	// OnDiskOnly makes a walk skip the files that a sparse checkout leaves off the disk.
	OnDiskOnly bool
	// Exclude has patterns as in .gitignore.
	Exclude []string
	// Omit has files and folders that serve another purpose in the run, and so are not listed.
	Omit []string
	// StdinName is what findings call stdin. If it is empty, that is "-".
	StdinName string
	// AbsentIsEmpty skips a path that does not exist, as at a revision before it was added.
	AbsentIsEmpty bool
	// Repositories are URLs that name this checkout, besides its remotes.
	Repositories []string
	// Base is the git revision that the run compares with. A source that names its branch gets the work tree.
	Base string
	// BaseCheckout is the top of the checkout that has the Base.
	BaseCheckout string
	// CopyOf is the top of the checkout that the input is an earlier copy of.
	// Its refs are used where the input has no git repository.
	CopyOf string
	// NoFollow means that nothing is built from what Flux and Argo CD objects name.
	NoFollow bool
	// Focus avoids the builds that a run does not need. It may be nil.
	Focus *Focus
	// Readable are folders outside the input's checkout in which the input may name files.
	Readable []string
	// Cache has what slipway pull has fetched.
	Cache  cache.Cache
	Charts ChartOptions
	// NewFunction may be nil. Then a kustomization that lists Slipway needs a plugin, like any other.
	NewFunction NewFunction
	// IsContext means that a function consults these objects. Any functions among them then consult nothing in turn.
	IsContext bool
	// ForEditor means that the run is for an editor. Nearly the same input will be judged again,
	// and a panic in one build must not hide the findings of the others.
	ForEditor bool
	// Memo has the results of earlier builds. It may be nil.
	Memo *snapshot.Memo
}

// Confine restricts reading to the boundary around the paths that the user gave.
func (o Options) Confine(from files.Files, paths []string) files.Files {
	return files.Confine(from, files.Boundary{
		Paths:    paths,
		Named:    o.Charts.Values,
		Readable: o.Readable,
		Cache:    o.Cache.EntryFolders(),
	})
}

// ChartOptions are the settings with which charts are rendered.
type ChartOptions struct {
	KubernetesVersion string
	// Definitions are files and folders outside the input whose CRDs count as installed.
	// They are read from DefinedIn, since they may be beyond the input's own boundary.
	Definitions []string
	DefinedIn   files.Files

	// The remaining settings are only for a chart that is judged alone.
	Namespace   string
	ReleaseName string
	// Values are files, as for Helm's --values.
	Values []string
	// Set is as for Helm's --set.
	Set []string
}

// HasValues reports whether the user has given any values.
func (c ChartOptions) HasValues() bool { return len(c.Values)+len(c.Set) > 0 }
