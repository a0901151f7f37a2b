package fn

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/show"
)

// Units gives the names of those that the request chooses. It builds only what may lead to more units.
func (w *Workspace) Units(ctx context.Context) ([]string, error) {
	in, err := w.readUnits(ctx, toChoose)
	if err != nil {
		return nil, err
	}
	chosen := unit.Deployed(in.units)
	if len(w.request.Units) > 0 {
		chosen, _, err = show.Choose(in.units, w.request.Units)
	}
	return show.Names(chosen), err
}

// readChosen gives an input whose units are those that the request chooses.
func (w *Workspace) readChosen(ctx context.Context) (*input, error) {
	if len(w.request.Units) == 0 {
		return w.readUnits(ctx, toJudge)
	}
	in, err := w.readUnits(ctx, toChoose)
	if err != nil {
		return nil, err
	}
	if in.units, in.unchosen, err = show.Choose(in.units, w.request.Units); err != nil {
		return nil, err
	}
	in.commented = nil // their faults are no unit's
	in.units, err = worklist.Finish(in.listed, in.units)
	return in, err
}

// ofChosen takes findings about the input as a whole. If units were chosen, it keeps those that lie in their files.
func (in *input) ofChosen(findings []finding.Finding) []finding.Finding {
	if in.purpose != toChoose {
		return findings
	}
	owners := unit.Owners(in.units)
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		document := f.Location().Span.Document
		return document == nil || owners[document.Source] == nil
	})
}
