package files

import (
	"fmt"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

func (d *disk) IsTracked(path string) (bool, error) {
	folder := d.RealPath(filepath.Dir(path)) // git tracks a link itself, and not its target
	top := d.CheckoutOf(folder)
	inCheckout, err := filepath.Rel(top, filepath.Join(folder, filepath.Base(path)))
	if top == "" || err != nil {
		return false, nil
	}
	index, err := d.indexes.Get(top, func(top string) (gitrepo.Index, error) { return readIndex.in(d.watch, top) })
	if err != nil {
		const message = "cannot tell whether git tracks %s, which .gitignore matches: %w"
		return false, fmt.Errorf(message, visible.Text(inCheckout), err)
	}
	return index.Has(filepath.ToSlash(inCheckout)), nil
}

// IsTracked is true for everything that the revision has.
func (r *Revision) IsTracked(path string) (bool, error) {
	found := r.locate(path)
	if found.onDisk {
		return r.disk.IsTracked(path)
	}
	return found.err == nil, nil
}
