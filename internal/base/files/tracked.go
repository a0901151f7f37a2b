package files

import (
	"errors"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

// CheckoutOf is the nearest folder at or above a real path that has a .git, or "".
func CheckoutOf(from Files, folder string) string {
	for ; !Exists(from, filepath.Join(folder, ".git")); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
	return folder
}

func (d *disk) IsTracked(path string) bool {
	folder := d.RealPath(filepath.Dir(path)) // git tracks a link itself, and not its target
	top := CheckoutOf(d, folder)
	inCheckout, err := filepath.Rel(top, filepath.Join(folder, filepath.Base(path)))
	if top == "" || err != nil {
		return false
	}
	return d.indexes.Get(top, gitrepo.IndexOf).Has(filepath.ToSlash(inCheckout))
}

// IsTracked holds for all that the revision has.
func (s *snapshot) IsTracked(path string) bool {
	found := s.locate(path)
	if found.onDisk || errors.Is(found.err, ErrSubmodule) {
		return s.disk.IsTracked(path)
	}
	return found.err == nil
}
