package stage

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/openapi"
)

// Judgement is what the lint stage returns.
type Judgement struct {
	Outcomes []Outcome
	Counts
	KubernetesVersion string
	// Catalog holds the kinds of the run, including those that its CRDs define.
	Catalog *openapi.Catalog
}

// Add merges in the judgement of other documents, which may have been made for another Kubernetes version.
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

// Counts are the figures of a summary that do not depend on severities.
type Counts struct{ Objects, StructureOnly, Skipped, UnjudgedValues int }

// Add adds other counts to these.
func (c *Counts) Add(more Counts) {
	c.Objects += more.Objects
	c.StructureOnly += more.StructureOnly
	c.Skipped += more.Skipped
	c.UnjudgedValues += more.UnjudgedValues
}

// Outcome holds the findings about one object, one unreadable document or one unit.
type Outcome struct {
	// Unit is nil if the outcome concerns the whole run, or if the unit follows from the findings' source.
	Unit     *unit.Unit
	Findings []finding.Finding
	Change   *finding.Change
	// Unchecked is set if the subject was not judged in full, even if no finding says so.
	Unchecked bool
	// IsCounted is set if the findings only explain something that is already counted as unchecked.
	IsCounted bool
	// CutShort is set if checks were skipped because of the errors among Findings. If the settings downgrade or
	// silence all those errors, the subject counts as unchecked, and Notices are reported.
	CutShort bool
	Notices  []finding.Finding
	// Policy replaces the unit's policy, unless it is nil.
	Policy *Policy
	// Variant is nil unless the findings come from the explore stage.
	Variant *finding.Variant
}

// Each wraps each finding in an outcome of its own.
func Each(findings ...finding.Finding) (outcomes []Outcome) {
	for _, f := range findings {
		outcomes = append(outcomes, Outcome{Findings: []finding.Finding{f}, IsCounted: f.IsCounted()})
	}
	return outcomes
}

// GroupByUnit sorts outcomes by the order of their units, so that the changes of each unit are adjacent.
// The outcomes of any other unit, such as a deleted one, come last.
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

// FieldKey returns the last key of a finding's field, or "" if the field is an item of a list. Unlike the whole path,
// it stays the same when the field is built into another object, or when an item before it is added.
func FieldKey(f finding.Finding) string {
	path := f.Field()
	return path[strings.LastIndexAny(path, ".]")+1:]
}
