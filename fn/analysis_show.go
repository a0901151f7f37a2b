package fn

import (
	"context"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/lint"
)

// Show returns the objects of the units that read a file, as Workspace.Show does when it is given their names.
func (a *Analysis) Show(ctx context.Context, file string) (*lint.Report, []byte, error) {
	all := a.input
	real := all.listed.Files.RealPath(file)
	readers := unit.ReadersOf(all.units, all.listed.Files, real)
	chosen := unit.Deployed(readers)
	switch {
	case len(readers) == 0:
		return nil, nil, fmt.Errorf("no unit reads %s, so it deploys nothing", all.listed.PathOf(real))
	case len(chosen) == 0:
		return nil, nil, fmt.Errorf("no unit that is deployed reads %s", all.listed.PathOf(real))
	}
	linter, err := a.workspace.linterForShow()
	if err != nil {
		return nil, nil, err
	}
	isChosen := func(u *unit.Unit) bool { return slices.Contains(chosen, u) }
	others := slices.DeleteFunc(slices.Clone(all.units), isChosen)
	in := &input{listed: all.listed, reader: all.reader, units: chosen, unchosen: others, purpose: toChoose}
	return in.show(ctx, linter)
}
