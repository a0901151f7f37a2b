package exploring

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// chart is a chart that is being explored.
type chart struct {
	helm.OwnChart
	ctx   context.Context
	judge stage.UnitJudge
	tried func()
	// hasUnit is set if the run also judges the chart on its own, as it does unless a cluster deploys the chart.
	hasUnit bool

	// These hold what the chart has with nothing changed: its findings, their faults' names, and its unchecked kinds.
	defaultFindings  map[wording]bool
	defaultFaults    map[string]bool
	defaultUnchecked []string

	// mutex guards the fields below, which all trials add to.
	mutex sync.Mutex
	// hasRendered is set once any variant has rendered to text that Helm can read.
	hasRendered bool
	// uncheckedKinds are the kinds without a schema that only variants have.
	uncheckedKinds []string
}

// chartResult is the result of exploring one chart.
type chartResult struct {
	faults  []fault
	summary finding.Exploration
}

// search explores the chart, and returns one fault for each cause.
func (c *chart) search() (chartResult, error) {
	searched, ok := c.Explorable()
	if !ok {
		return chartResult{summary: finding.Exploration{Unexplored: []string{c.Path()}}}, nil
	}
	onDefaults := c.learnDefaults()
	result, err := explore.Search(c.ctx, searched, c.try)
	if err != nil {
		return chartResult{}, err
	}
	var faults []fault
	if !c.hasUnit { // no other stage reports them
		faults = slices.DeleteFunc(onDefaults, func(f fault) bool { return !f.blamesChart() })
	}
	// The search keeps no rendering, so each variant that is reported is rendered again.
	variantOf := func(f explore.Fault) string { return fmt.Sprintf("%#v", f.Variant) }
	for _, alike := range group.By(result.Faults, variantOf) {
		shown := c.faultsOf(c.run(alike[0].Variant))
		for _, f := range alike {
			hasName := func(s fault) bool { return slices.Contains(s.names(), f.Name) }
			if i := slices.IndexFunc(shown, hasName); i >= 0 {
				faults = append(faults, shown[i])
			}
		}
	}
	for i, f := range faults {
		faults[i] = f.explained(result.Required)
	}
	faults = onePerCause(slices.DeleteFunc(faults, fault.isUserError))
	return chartResult{faults, c.summaryOf(result)}, c.ctx.Err()
}

func (c *chart) summaryOf(result explore.Result) finding.Exploration {
	if !c.hasRendered {
		return finding.Exploration{Unexplored: []string{c.Path()}}
	}
	summary := finding.Exploration{
		Charts:         1,
		Tried:          result.Tried,
		Branches:       result.Branches,
		BranchesTaken:  result.Taken,
		UncheckedKinds: c.uncheckedKinds,
	}
	if result.OutOfSteps {
		summary.Unfinished = []string{c.Path()}
	}
	return summary
}

// repeat returns the earlier faults that the chart still has under the same variants. Their lines may have moved.
func (c *chart) repeat(faults []fault) (repeated []fault) {
	for _, earlier := range faults {
		t := c.run(earlier.trial.Changes)
		findings := t.findings
		if t.Outcome.Failure != nil {
			findings = append(findings, t.FindingOfFailure())
		}
		isSame := func(f finding.Finding) bool { return wordingOf(f) == wordingOf(earlier.Finding) }
		if i := slices.IndexFunc(findings, isSame); i >= 0 {
			earlier.trial = t
			earlier.Finding = findings[i]
			repeated = append(repeated, earlier)
		}
	}
	return repeated
}

// trial is a variant that has been rendered and judged.
type trial struct {
	*helm.Variant
	// findings holds the findings of the build and of the objects, but not the failure of a template.
	findings []finding.Finding
	// uncheckedKinds are the kinds of its objects that have no schema.
	uncheckedKinds []string
}

func (c *chart) run(changes explore.Variant) *trial {
	t := &trial{Variant: c.Render(changes)}
	if len(t.Unit.Sources) > 0 {
		for _, outcome := range c.judge(c.ctx, t.Unit) {
			t.findings = append(t.findings, outcome.Findings...)
		}
	}
	for _, f := range t.findings {
		if f.MissingInput().Remedy == finding.GiveSchemas {
			t.uncheckedKinds = append(t.uncheckedKinds, f.MissingInput().Name)
		}
	}
	t.findings = slices.DeleteFunc(t.findings, isNeverAFault)
	if slices.ContainsFunc(t.findings, isSyntaxError) { // Helm then prints nothing, so it would show no other fault
		t.findings = slices.DeleteFunc(t.findings, func(f finding.Finding) bool { return !isSyntaxError(f) })
	}
	slices.SortStableFunc(t.findings, inOrderOfText)
	t.findings = append(t.findings, t.Unit.Findings...)
	return t
}

func isSyntaxError(f finding.Finding) bool { return f.Rule() == finding.Syntax }

// learnDefaults records and returns the faults that the chart has with nothing changed.
func (c *chart) learnDefaults() []fault {
	unchanged := c.run(explore.Variant{})
	faults := c.newFaultsIn(unchanged)
	c.defaultFindings = map[wording]bool{}
	c.defaultFaults = map[string]bool{}
	for _, f := range faults {
		c.defaultFindings[wordingOf(f.Finding)] = true
		c.defaultFaults[f.name()] = true
	}
	c.defaultUnchecked = unchanged.uncheckedKinds
	return faults
}

// newFaultsIn returns the faults of a trial that the chart does not have with nothing changed.
func (c *chart) newFaultsIn(t *trial) (faults []fault) {
	if blame, hasFailed := t.BlameFailure(); hasFailed {
		faults = append(faults, fault{Finding: renderFailure, Blame: blame, trial: t})
	}
	for _, f := range t.findings {
		if !c.defaultFindings[wordingOf(f)] {
			faults = append(faults, fault{Finding: f, Blame: t.Blame(f), trial: t})
		}
	}
	return faults
}

// faultsOf returns the faults of a trial that are new, and for which the chart may be to blame.
func (c *chart) faultsOf(t *trial) []fault {
	isNoise := func(f fault) bool { return c.defaultFaults[f.name()] || !f.blamesChart() }
	return slices.DeleteFunc(c.newFaultsIn(t), isNoise)
}

// try renders and judges one variant for the search.
func (c *chart) try(changes explore.Variant) explore.Outcome {
	defer c.tried()
	t := c.run(changes)
	c.record(t)
	outcome := t.Outcome
	for _, f := range c.faultsOf(t) {
		for _, name := range f.names() {
			if !slices.Contains(outcome.Faults, name) {
				outcome.Faults = append(outcome.Faults, name)
			}
		}
	}
	return outcome
}

// record records what the summary needs to know about a trial.
func (c *chart) record(t *trial) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if t.Unit.Missing != unit.TheBuild && !slices.ContainsFunc(t.findings, isSyntaxError) {
		c.hasRendered = true
	}
	for _, kind := range t.uncheckedKinds {
		if !slices.Contains(c.defaultUnchecked, kind) && !slices.Contains(c.uncheckedKinds, kind) {
			c.uncheckedKinds = append(c.uncheckedKinds, kind)
		}
	}
}
