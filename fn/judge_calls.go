package fn

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// judgeCalls returns the findings that would make Slipway fail a build in which kustomize runs it as a function.
// The final objects may not show them: the function lints its own output, by its own settings alone,
// so an overlay's later patch comes too late.
func (in *input) judgeCalls(ctx context.Context, linter *runLinter) (outcomes []stage.Outcome, _ error) {
	for _, u := range in.units {
		for _, call := range u.Calls {
			c, _ := readFunctionConfig(in.listed, call.Config)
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

func (in *input) judgeCall(
	ctx context.Context, u *unit.Unit, call unit.Call, c *functionConfig,
) (stage.Outcome, error) {
	output := call.Output
	if call.IsLast {
		output = unit.Built{Sources: u.Sources, Maps: u.Maps}
	}
	isOther := func(other *functionConfig) bool { return other != c }
	hasOtherSettings := slices.ContainsFunc(in.withLintSettings(u.Functions), isOther)
	switch {
	case call.IsLast && u.Missing == unit.TheBuild:
		return stage.Outcome{}, nil
	case c.config.Lint.FailOnEmpty && len(output.Objects()) == 0:
		f := finding.New(finding.KustomizeBuild, "the function has failOnEmpty, and gets no objects")
		return stage.Outcome{Unit: u, Findings: []finding.Finding{f.In(call.Location)}}, nil
	case call.IsLast && !hasOtherSettings:
		return stage.Outcome{}, nil // the unit itself has been judged in the same way
	}
	failing, err := c.linter.failing(ctx, output)
	output = output.Relocate(func(location finding.Location) finding.Location {
		note := "this fails the function at " + call.Location.String() + ", which sees no later change"
		return location.WithNotes(call.Location.Note(note))
	})
	return stage.Outcome{Unit: u.AsOf(output), Findings: failing}, err
}

// failing returns the findings that fail the function. It judges the objects alone,
// since a function does not know what deploys them.
func (l *functionLinter) failing(ctx context.Context, objects unit.Built) (findings []finding.Finding, _ error) {
	units := []*unit.Unit{{Built: objects}}
	job := stage.Job{Clusters: unit.Clusters(units), Existing: l.existing, Previous: l.previous}
	judgement, err := l.Stage().Judge(ctx, job)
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
