package fn

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// judgeCalls gives what makes a function fail its build, although the build's own verdict may not show it.
// Under kustomize it lints what it hands back, by its own settings alone, and an overlay comes too late to repair that.
func (in *input) judgeCalls(ctx context.Context, linter *runLinter) (outcomes []stage.Outcome, _ error) {
	for _, u := range in.units {
		for _, call := range u.Calls {
			c, _ := readListed(in.listed, call.Config)
			if c == nil || c.config.Lint.Disabled || linter.config.Lint.Disabled {
				continue
			}
			failing, err := in.judgeCall(ctx, u, call, c)
			if err != nil {
				return nil, err
			}
			failing.Policy = in.policyWith(linter, call.Function) // the user can still turn a rule off
			outcomes = append(outcomes, failing)
		}
	}
	return outcomes, nil
}

func (in *input) judgeCall(ctx context.Context, u *unit.Unit, call unit.Call, c *listedConfig) (stage.Outcome, error) {
	output := call.Output
	if call.IsLast {
		output = unit.Built{Sources: u.Sources, Maps: u.Maps}
	}
	hasOtherSettings := slices.ContainsFunc(in.withLintSettings(u.Functions), func(other *listedConfig) bool { return other != c })
	switch {
	case call.IsLast && u.Missing == unit.TheBuild:
		return stage.Outcome{}, nil
	case c.config.Lint.FailOnEmpty && len(output.Objects()) == 0:
		f := finding.New(finding.KustomizeBuild, "the function has failOnEmpty, and gets no objects")
		return stage.Outcome{Unit: u, Findings: []finding.Finding{f.In(call.Location)}}, nil
	case call.IsLast && !hasOtherSettings:
		return stage.Outcome{}, nil // the unit has had the same verdict
	}
	failing, err := c.linter.failing(ctx, output)
	output = output.Relocate(func(location finding.Location) finding.Location {
		note := "this fails the function at " + call.Location.String() + ", which sees no later change"
		return location.Via(call.Location.Note(note))
	})
	return stage.Outcome{Unit: u.AsOf(output), Findings: failing}, err
}

// failing judges some objects alone, since a function does not know what deploys them. It gives the findings that fail.
func (l *listedLinter) failing(ctx context.Context, objects unit.Built) (findings []finding.Finding, _ error) {
	units := []*unit.Unit{{Built: objects}}
	judgement, err := l.Stage().Judge(ctx, stage.Job{Clusters: unit.Clusters(units), Existing: l.existing, Previous: l.previous})
	if err != nil {
		return nil, err
	}
	settled, err := settle.Settle(ctx, settle.Input{Units: units, Judgement: judgement, Policy: l.Stage().Policy()})
	for _, o := range settled.Occurrences() {
		if o.Reported >= 0 && settled.Findings[o.Reported].Display.Fails {
			findings = append(findings, o.Finding)
		}
	}
	return findings, err
}
