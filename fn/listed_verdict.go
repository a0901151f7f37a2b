package fn

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/lint"
)

// judgeCalls gives what makes a function fail its build, although the build's own objects may not show it.
// The function lints what it hands back, by its own settings alone, and an overlay comes too late to repair that.
func (in *input) judgeCalls(ctx context.Context, linter *linters) (outcomes []stage.Outcome, _ error) {
	for _, u := range in.units {
		for _, call := range u.Calls {
			c, _ := readListed(in.listed, call.Config)
			if c == nil || c.config.Lint.Disabled || linter.config.Lint.Disabled {
				continue
			}
			if c.config.Lint.FailOnEmpty && isEmpty(u, call) {
				f := finding.New(finding.KustomizeBuild, "the function has failOnEmpty, and gets no objects").In(call.Place)
				outcomes = append(outcomes, stage.Outcome{Unit: u, Findings: []finding.Finding{f}})
			}
			if call.IsLast {
				continue
			}
			own, _, err := linter.groupFor(lint.Config{Readable: in.listed.Readable}, c)
			if err != nil {
				return nil, err
			}
			outcome, err := own.failing(ctx, outputOf(u, call))
			if err != nil {
				return nil, err
			}
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes, nil
}

func isEmpty(u *unit.Unit, call unit.Call) bool {
	if call.IsLast {
		return u.Missing == unit.Nothing && len(u.Objects()) == 0
	}
	return len(call.Output.Objects()) == 0
}

func outputOf(u *unit.Unit, call unit.Call) *unit.Unit {
	return u.Midway(call.Output.Relocate(func(place finding.Place) finding.Place {
		place.Way = append(slices.Clip(place.Way), "this fails the function at "+call.Place.String()+", which sees no later change")
		return place
	}))
}

// failing judges a unit alone, and keeps the findings that fail it.
func (g *unitGroup) failing(ctx context.Context, u *unit.Unit) (stage.Outcome, error) {
	linter := g.linter.Stage()
	units := []*unit.Unit{{Built: u.Built}} // the function does not know what deploys its objects
	outcome := stage.Outcome{Unit: u, Policy: new(linter.Policy())}
	judgement, err := linter.Judge(ctx, stage.Job{Clusters: unit.Clusters(units), Existing: g.existing, Previous: g.previous})
	if err != nil {
		return outcome, err
	}
	settled, err := settle.Settle(ctx, settle.Input{Units: units, Judgement: judgement, Policy: linter.Policy()})
	for _, o := range settled.Occurrences() {
		if o.Reported >= 0 && settled.Findings[o.Reported].Display.Fails {
			outcome.Findings = append(outcome.Findings, o.WithFix(finding.Fix{})) // a fix is tried on whole builds
		}
	}
	return outcome, err
}
