package files

import (
	"fmt"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// checkoutIndex is a checkout's index, or why that cannot be read.
type checkoutIndex struct {
	paths gitrepo.Index
	err   error
}

func readIndex(top string) checkoutIndex {
	paths, err := gitrepo.IndexOf(top)
	return checkoutIndex{paths, err}
}

func (d *disk) IsTracked(path string) (bool, error) {
	folder := d.RealPath(filepath.Dir(path)) // git tracks a link itself, and not its target
	top := d.CheckoutOf(folder)
	inCheckout, err := filepath.Rel(top, filepath.Join(folder, filepath.Base(path)))
	if top == "" || err != nil {
		return false, nil
	}
	index := d.indexes.Get(top, readIndex)
	if index.err != nil {
		const message = "cannot tell whether git tracks %s, which .gitignore matches: %w"
		return false, fmt.Errorf(message, visible.Text(inCheckout), index.err)
	}
	return index.paths.Has(filepath.ToSlash(inCheckout)), nil
}

// IsTracked holds for all that the revision has.
func (r *Revision) IsTracked(path string) (bool, error) {
	found := r.locate(path)
	if found.onDisk {
		return r.disk.IsTracked(path)
	}
	return found.err == nil, nil
}
