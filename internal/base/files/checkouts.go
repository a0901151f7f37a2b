package files

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

func (d *disk) CheckoutOf(real string) string {
	return d.checkouts.Get(real, func(real string) string {
		switch parent := filepath.Dir(real); {
		case Exists(d, filepath.Join(real, ".git")):
			d.watch.watchGit(real)
			return real
		case parent == real:
			return ""
		default:
			return d.CheckoutOf(parent)
		}
	})
}

// IsOtherCheckout reports whether a real path is the top of a checkout or a worktree that lies in another, and is no submodule of it.
func IsOtherCheckout(from Files, folder string) bool {
	return from.CheckoutOf(folder) == folder && from.CheckoutOf(filepath.Dir(folder)) != "" && !IsSubmodule(from, folder)
}

// IsSubmodule reports whether the checkout with a top folder is a submodule of the one around it.
func IsSubmodule(from Files, top string) bool {
	outer := from.CheckoutOf(filepath.Dir(top))
	inOuter, err := filepath.Rel(outer, top)
	return err == nil && gitrepo.HasSubmodule(outer, filepath.ToSlash(inOuter))
}

// RevisionedPath gives a path in the checkout whose revisions are meant for some given paths. That is the first of them,
// unless it is in a submodule, and the working folder or another of them is in a checkout around that.
func RevisionedPath(from Files, paths []string) string {
	var tops []string
	for _, path := range append(slices.Clip(paths), ".") {
		tops = append(tops, from.CheckoutOf(from.RealPath(path)))
	}
	chosen := paths[0]
	for top := tops[0]; top != "" && IsSubmodule(from, top); {
		top = from.CheckoutOf(filepath.Dir(top))
		if slices.Contains(tops, top) {
			chosen = top
		}
	}
	return chosen
}

// holdsCheckout reports whether a checkout lies anywhere below a folder, as in a workspace of several.
func holdsCheckout(from Files, folder string) bool {
	entries, _ := from.List(folder) // whoever walks the folder reports the error
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == ".git" || entry.IsDir() && holdsCheckout(from, filepath.Join(folder, entry.Name()))
	})
}
