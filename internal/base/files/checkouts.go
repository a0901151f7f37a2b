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
	return from.CheckoutOf(folder) == folder && from.CheckoutOf(filepath.Dir(folder)) != "" && !isSubmodule(from, folder)
}

func isSubmodule(from Files, top string) bool {
	outer := from.CheckoutOf(filepath.Dir(top))
	inOuter, err := filepath.Rel(outer, top)
	return err == nil && gitrepo.HasSubmodule(outer, filepath.ToSlash(inOuter))
}

// holdsCheckout reports whether a checkout lies anywhere below a folder, as in a workspace of several.
func holdsCheckout(from Files, folder string) bool {
	entries, _ := from.List(folder) // whoever walks the folder reports the error
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == ".git" || entry.IsDir() && holdsCheckout(from, filepath.Join(folder, entry.Name()))
	})
}
