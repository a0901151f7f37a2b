// Package stage has the values that pass between the stages of a run. Package fn
// calls the stages in order: load, units, render, lint, settle, report.
package stage

import (
	"context"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Renderer is the render stage.
type Renderer func(ctx context.Context, input *manifest.Batch) (Rendering, error)

// Rendering is what the render stage returns.
type Rendering struct {
	// Documents are each rendered when they are asked for, so that a tree can be judged and then let go.
	Documents *manifest.Batch
	// Finish renders any that were not asked for, and gives the text of all with rendering's own findings.
	// If the context has ended, those are incomplete.
	Finish func() ([]yamltext.Piece, []finding.Finding)
	Images Images
}

// Linter is the lint stage.
type Linter interface {
	// Judge returns the context's error if that is cancelled before all documents are judged.
	Judge(context.Context, Job) (Judgement, error)
	// Policy is what the same settings ask of the settle stage.
	Policy() Policy
}

// Job is what the lint stage is given.
type Job struct {
	Clusters []*unit.Cluster
	// Existing is already in the cluster, and Previous is the earlier state of the clusters' units.
	Existing, Previous []*unit.Unit
	// Plan asks for the change that each object makes.
	Plan bool
	// MoreRuns says that much of the same text will be judged again, so that all verdicts are worth keeping.
	MoreRuns bool
	// Done is called for each document that has been judged. It may be nil.
	Done func()
}

// Judgement is what the lint stage returns.
type Judgement struct {
	Outcomes []Outcome
	Counts
	KubernetesVersion string
}

// Counts are those of a summary that no severity can change.
type Counts struct{ Objects, StructureOnly, Skipped, UnjudgedValues int }

// Outcome is what there is to say of one object, one unreadable document or one unit.
type Outcome struct {
	// Unit is nil if the outcome concerns the whole run, or if the findings' own text tells the unit.
	Unit     *unit.Unit
	Findings []finding.Finding
	Change   *finding.Change
	// Unchecked says that it was not judged in full, even if no finding says so.
	Unchecked bool
	// CutShort says that checks were left out because of the errors among Findings.
	// If the settings leave none of those an error, it is unchecked, and Notices are reported.
	CutShort bool
	Notices  []finding.Finding
}

// Each makes an outcome of each finding.
func Each(findings ...finding.Finding) (outcomes []Outcome) {
	for _, f := range findings {
		outcomes = append(outcomes, Outcome{Findings: []finding.Finding{f}})
	}
	return outcomes
}
