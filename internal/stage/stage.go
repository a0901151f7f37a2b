// Package stage has the values that pass between the stages of a run. Package fn
// calls the stages in order: load, units, render, lint, settle, report.
package stage

import (
	"context"
	"slices"
	"strings"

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
	// Beside calls work, which may judge other units with the kinds and the existing objects of a job.
	// Each judge that it makes remembers its own verdicts.
	Beside(job Job, work func(newJudge func() UnitJudge) error) error
	// Finder finds objects as the judgement of a job did, whose catalog it takes. It may be used during other runs.
	Finder(Job, *openapi.Catalog) Finder
	// Kinds gives those that a job's objects are judged by, and judges nothing. It may be used during other runs.
	Kinds(Job) Kinds
	// Sweep forgets old verdicts. A command calls it once it has finished, however often it has judged.
	Sweep(finished aging.Run)
	// Policy is what the same settings ask of the settle stage.
	Policy() Policy
}

// Kinds has the catalogs of a job.
type Kinds struct {
	// Shared has the CRDs of all clusters. Own has, for each unit, only those of its cluster, which win there.
	Shared *openapi.Catalog
	Own    map[*unit.Unit]*openapi.Catalog
}

// UnitJudge judges a unit alone. It is safe for concurrent use, and gives nothing if the context ends.
type UnitJudge func(context.Context, *unit.Unit) []Outcome

// Exploration is what exploring returns. It is zero if the run does not explore.
type Exploration struct {
	Findings []Explored
	Summary  *finding.Exploration
}

// Explored is a finding that only a variant of a chart's unit has.
type Explored struct {
	finding.Finding
	// Unit is the variant's rendering, which is none of the run's units.
	Unit    *unit.Unit
	Variant finding.Variant
}

// Job is what the lint stage is given.
type Job struct {
	Clusters []*unit.Cluster
	// Existing is already in the cluster, and Previous is the earlier state of the clusters' units.
	Existing, Previous []*unit.Unit
	// Only chooses the documents to judge, where other linters judge the rest. Those still count as present. It may be nil.
	Only func(*yamltext.Document) bool
	// IsPart says that another job reports what concerns the whole run, such as deletions.
	IsPart bool
	// Plan asks for the change that each object makes.
	Plan bool
	// MoreRuns says that much of the same text will be judged again, so that all verdicts are worth keeping.
	MoreRuns bool
	// Done is called for each document that has been judged. It may be nil.
	Done func()
}

// Units are those of all clusters.
func (j Job) Units() (units []*unit.Unit) {
	for _, cluster := range j.Clusters {
		units = append(units, cluster.Units...)
	}
	return units
}

// Judges reports whether a document is among those to judge.
func (j Job) Judges(document *yamltext.Document) bool { return j.Only == nil || j.Only(document) }

// Judgement is what the lint stage returns.
type Judgement struct {
	Outcomes []Outcome
	Counts
	KubernetesVersion string
	// Catalog has the kinds of the run, with those of its CRDs.
	Catalog *openapi.Catalog
}

// Add takes in the judgement of other documents, which may be by another release.
func (j *Judgement) Add(other Judgement) {
	switch {
	case j.Objects == 0:
		j.KubernetesVersion = other.KubernetesVersion
	case other.Objects > 0 && !strings.Contains(j.KubernetesVersion, other.KubernetesVersion):
		j.KubernetesVersion += " and " + other.KubernetesVersion
	}
	j.Outcomes = append(j.Outcomes, other.Outcomes...)
	j.Counts.Add(other.Counts)
}

// Counts are those of a summary that no severity can change.
type Counts struct{ Objects, StructureOnly, Skipped, UnjudgedValues int }

// Add adds other counts to these.
func (c *Counts) Add(more Counts) {
	c.Objects += more.Objects
	c.StructureOnly += more.StructureOnly
	c.Skipped += more.Skipped
	c.UnjudgedValues += more.UnjudgedValues
}

// Outcome is what there is to say of one object, one unreadable document or one unit.
type Outcome struct {
	// Unit is nil if the outcome concerns the whole run, or if the findings' own text tells the unit.
	Unit     *unit.Unit
	Findings []finding.Finding
	Change   *finding.Change
	// Unchecked says that it was not judged in full, even if no finding says so.
	Unchecked bool
	// IsCounted says that the findings only explain what is counted as unchecked already.
	IsCounted bool
	// CutShort says that checks were left out because of the errors among Findings.
	// If the settings leave none of those an error, it is unchecked, and Notices are reported.
	CutShort bool
	Notices  []finding.Finding
	// Policy holds in place of the unit's, unless it is nil.
	Policy *Policy
	// Variant is nil unless exploring has made the findings.
	Variant *finding.Variant
}

// Each makes an outcome of each finding.
func Each(findings ...finding.Finding) (outcomes []Outcome) {
	for _, f := range findings {
		outcomes = append(outcomes, Outcome{Findings: []finding.Finding{f}, IsCounted: f.IsCounted()})
	}
	return outcomes
}

// GroupByUnit orders outcomes so that the changes of each unit stand together.
func GroupByUnit(outcomes []Outcome, units []*unit.Unit) {
	ranks := map[string]int{}
	for i, u := range units {
		ranks[u.Name] = i
	}
	rank := func(o Outcome) int {
		name := ""
		if o.Change != nil {
			name = o.Change.Unit
		} else if o.Unit != nil {
			name = o.Unit.Name
		}
		if i, isCurrent := ranks[name]; isCurrent {
			return i
		}
		return len(units)
	}
	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return rank(a) - rank(b) })
}
