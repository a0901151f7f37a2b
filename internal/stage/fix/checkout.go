package fix

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
)

// checkout compares the units of the whole checkout with and without fixes,
// since an overlay that the user did not name may read a fixed file too.
type checkout struct {
	workspace Workspace
	// files lists the files that any offer edits.
	files []string
	// whole is set once a fix has been seen to affect units that read none of the files. Then all units are built.
	whole bool
	// before holds the units without any fix, once isBuilt is set.
	before  []*unit.Unit
	isBuilt bool
}

func newCheckout(workspace Workspace, offers []*offer) *checkout {
	c := &checkout{workspace: workspace}
	for _, file := range byFile(offers) {
		c.files = append(c.files, file.name())
	}
	return c
}

func (c *checkout) sideEffects(changed []rewrite.File, offers []*offer) (_ []sideEffect, err error) {
	if !c.isBuilt {
		if c.before, err = c.workspace.BuildCheckout(c.files, c.whole, nil); err != nil {
			return nil, err
		}
		c.isBuilt = true
	}
	after, err := c.workspace.BuildCheckout(c.files, c.whole, changed)
	if err != nil {
		return nil, err
	}
	compared := compare(c.before, after, offers)
	if compared.changesProvider && !c.whole {
		c.whole = true
		c.isBuilt = false
		return c.sideEffects(changed, offers)
	}
	return compared.sideEffects, nil
}
