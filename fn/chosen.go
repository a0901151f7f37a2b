package fn

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/show"
)

// Units returns the names of the units that the request chooses. It builds only what may lead to more units.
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

// readChosen returns an input with only the units that the request chooses.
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
	in.commented = nil // a faulty ignore comment belongs to no unit
	in.units, err = worklist.Finish(in.listed, in.units)
	return in, err
}

// ofChosen filters findings about the input as a whole. If units were chosen, it keeps only those in their files.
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
