// Package stage defines the values that pass between the stages of a run. Package fn
// calls the stages in order: load, units, render, explore, lint, settle, fix.
package stage

import (
	"context"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// Renderer is the render stage.
type Renderer func(ctx context.Context, input *manifest.Batch) (Rendering, error)

// Rendering is what the render stage returns.
type Rendering struct {
	// Documents are rendered on demand, so that each tree can be judged and then freed.
	Documents *manifest.Batch
	// Finish renders the documents that nobody asked for. It returns the text of all documents, and the render
	// stage's own findings. Both are incomplete if the context has ended.
	Finish func() ([]yamltext.Piece, []finding.Finding)
	Images Images
}

// Linter is the lint stage.
type Linter interface {
	// Judge returns the context's error if that is cancelled before all documents are judged.
	Judge(context.Context, Job) (Judgement, error)
	// WithUnitJudges calls work, which may judge further units using the job's kinds and existing objects.
	// Each UnitJudge that newJudge returns has a memo of verdicts of its own.
	WithUnitJudges(job Job, work func(newJudge func() UnitJudge) error) error
	// Finder returns a Finder that resolves references as judging the job did. The catalog must be the one from
	// that Judgement. The Finder may be used while other runs are under way.
	Finder(Job, *openapi.Catalog) Finder
	// Kinds returns the catalogs that the job's objects would be judged by, without judging them.
	// It may be called while other runs are under way.
	Kinds(Job) Kinds
	// Sweep forgets old verdicts. A command calls it once at its end, however many jobs it has run.
	Sweep(finished aging.Run)
	// Policy returns the part of the linter's settings that the settle stage applies.
	Policy() Policy
}

// Kinds holds the catalogs of a job.
type Kinds struct {
	// Shared includes the CRDs of all clusters.
	Shared *openapi.Catalog
	// Own has a catalog for each unit, with only the CRDs of the unit's cluster. For that unit, it wins over Shared.
	Own map[*unit.Unit]*openapi.Catalog
}

// UnitJudge judges a unit alone. It is safe for concurrent use, and returns nothing if the context ends.
type UnitJudge func(context.Context, *unit.Unit) []Outcome

// Exploration is the result of the explore stage. It is zero if the run does not explore.
type Exploration struct {
	Findings []Explored
	Summary  *finding.Exploration
}

// Explored is a finding that only a variant of a chart's unit has.
type Explored struct {
	finding.Finding
	// Unit is the rendered variant. It is not one of the run's units.
	Unit    *unit.Unit
	Variant finding.Variant
}

// Job is the input of the lint stage.
type Job struct {
	Clusters []*unit.Cluster
	// Existing holds what is already in the cluster, and Previous the earlier state of the clusters' units.
	Existing, Previous []*unit.Unit
	// Only selects the documents to judge, when other linters judge the rest. The rest still count as present.
	// If it is nil, all documents are judged.
	Only func(*yamltext.Document) bool
	// IsPart is set if another job reports the findings about the whole run, such as deletions.
	IsPart bool
	// Plan asks for the change that applying each object would make.
	Plan bool
	// MoreRuns is set if much of the same text will be judged again, so that all verdicts are worth keeping.
	MoreRuns bool
	// Done is called for each document that has been judged. It may be nil.
	Done func()
}

// Units returns the units of all the job's clusters.
func (j Job) Units() (units []*unit.Unit) {
	for _, cluster := range j.Clusters {
		units = append(units, cluster.Units...)
	}
	return units
}

// Judges reports whether the job is to judge a document.
func (j Job) Judges(document *yamltext.Document) bool { return j.Only == nil || j.Only(document) }
