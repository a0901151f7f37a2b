package fix

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
)

// checkout compares the units of the whole checkout, since an overlay that the user did not name may read a fixed file too.
type checkout struct {
	workspace Workspace
	// files are those that any offer edits.
	files []string
	// whole says that the units which do not read them are built too, since a fix has been seen to reach those.
	whole bool
	// before has the units without any fix, once isBuilt is set.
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
	if compared.changesGiver && !c.whole {
		c.whole, c.isBuilt = true, false
		return c.sideEffects(changed, offers)
	}
	return compared.sideEffects, nil
}
