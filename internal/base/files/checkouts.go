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

// IsOtherCheckout reports whether a real path is the top of a checkout or a worktree
// that is nested in another checkout, without being its submodule.
func IsOtherCheckout(from Files, folder string) bool {
	isNested := from.CheckoutOf(folder) == folder && from.CheckoutOf(filepath.Dir(folder)) != ""
	return isNested && !IsSubmodule(from, folder)
}

// IsSubmodule reports whether the checkout at top is a submodule of the checkout around it.
func IsSubmodule(from Files, top string) bool {
	outer := from.CheckoutOf(filepath.Dir(top))
	inOuter, err := filepath.Rel(outer, top)
	return err == nil && gitrepo.HasSubmodule(outer, filepath.ToSlash(inOuter))
}

// RevisionedPath returns a path in the checkout to which a revision's name refers, given the user's paths.
// That is the first path. But if that is in a submodule, and another path or the working folder is in a
// checkout around the submodule, it is the outermost such checkout.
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

// containsCheckout reports whether there is a checkout anywhere below a folder, as in a workspace of several.
func containsCheckout(from Files, folder string) bool {
	entries, _ := from.List(folder) // the error is reported when the folder is walked
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == ".git" || entry.IsDir() && containsCheckout(from, filepath.Join(folder, entry.Name()))
	})
}
