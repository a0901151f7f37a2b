package unit

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Review holds checks of a build that run only when its unit is linted, so that no other command pays for them.
// Any field may be nil.
type Review struct {
	// Findings returns the findings that hold whatever other builds do.
	Findings func() []finding.Finding
	Reader   Reader
	// Changing lists the fields of a chart's release that differ from one rendering to the next.
	Changing func() []ChangingField
	// Compare returns findings for the changing fields that the release's controller compares.
	Compare func([]ChangingField) []finding.Finding
	// Define is not a check. The language server calls it to find where a variable is set.
	Define Definer

	// moves are the functions that Built.Relocate has applied to the build's locations.
	moves []func(finding.Location) finding.Location
}

// Reader is a build that is given values, such as a chart's release. It is safe for concurrent use.
type Reader interface {
	// Unread lists the values that do nothing in this build.
	Unread() []UnreadValue
	// Reads reports whether the build is given a value, and may use it.
	Reads(Value) bool
}

// Value identifies a chart's value or a setting by where it is written, which is the same for all builds that share it.
type Value struct {
	Key string
	// File is a real path. It is empty for a value from the command line.
	File         string
	Line, Column int
	// Origin tells apart the values that have no line of their own.
	Origin string
	// InObject means that the release has the value from an object, which another chart may have written.
	InObject bool
	// IsSetting means that this is a Setting, and not a chart's value.
	IsSetting bool
}

// UnreadValue is a value that one build does not read.
type UnreadValue struct {
	Value
	// IsNearMiss means that the build reads a key of nearly the same name.
	IsNearMiss bool
	// Finding may be slow, and may return the zero Finding. others are the other units of the build's cluster.
	Finding func(others []*Unit) finding.Finding
}

// ChangingField is a field of a release's object that differs from one rendering to the next.
type ChangingField struct {
	Kind string
	Path yamlnode.Path
	// Text is what the field holds in the build.
	Text string
	// Finding may be slow.
	Finding func() finding.Finding
}

func (r Review) relocate(move func(finding.Location) finding.Location) Review {
	r.moves = append(slices.Clip(r.moves), move)
	return r
}

func (r Review) moved(f finding.Finding) finding.Finding {
	for _, move := range r.moves {
		f = f.Moved(move)
	}
	return f
}

// reviewRun is a review with what it has found.
type reviewRun struct {
	Review
	// unit is the index of the review's unit in the run.
	unit     int
	findings []finding.Finding
	unread   []UnreadValue
}

func (r *reviewRun) run() {
	var findings []finding.Finding
	if r.Findings != nil {
		findings = r.Findings()
	}
	if r.Changing != nil && r.Compare != nil {
		findings = slices.Concat(findings, r.Compare(r.Changing()))
	}
	for _, f := range findings {
		r.findings = append(r.findings, r.moved(f))
	}
	if r.Reader != nil {
		r.unread = r.Reader.Unread()
	}
}

// RunReviews runs the reviews of a run's units, and returns the findings of each unit.
// A value that several builds share is reported only if none of them reads it.
func RunReviews(ctx context.Context, units []*Unit) ([][]finding.Finding, error) {
	var all []*reviewRun
	for i, u := range units {
		for _, review := range u.Reviews {
			all = append(all, &reviewRun{Review: review, unit: i})
		}
	}
	parallel.Each(len(all), func(i int) {
		if ctx.Err() == nil {
			all[i].run()
		}
	})
	unread := readByNone(ctx, units, all)
	findings := make([][]finding.Finding, len(units))
	for _, r := range all {
		findings[r.unit] = append(findings[r.unit], r.findings...)
		for _, value := range r.unread {
			if f, isUnread := unread[value.Value]; isUnread {
				findings[r.unit] = append(findings[r.unit], f)
			}
		}
	}
	return findings, ctx.Err()
}

// readByNone returns one finding for each value that no build reads. It prefers a near miss, which says more.
func readByNone(ctx context.Context, units []*Unit, all []*reviewRun) map[Value]finding.Finding {
	type candidate struct {
		UnreadValue
		review *reviewRun
	}
	var candidates []candidate
	indices := map[Value]int{}
	for _, r := range all {
		for _, value := range r.unread {
			if i, isKnown := indices[value.Value]; !isKnown {
				indices[value.Value] = len(candidates)
				candidates = append(candidates, candidate{value, r})
			} else if value.IsNearMiss && !candidates[i].IsNearMiss {
				candidates[i] = candidate{value, r}
			}
		}
	}
	findings := parallel.Map(candidates, func(c candidate) finding.Finding {
		reads := func(r *reviewRun) bool { return r.Reader != nil && r.Reader.Reads(c.Value) }
		if ctx.Err() != nil || slices.ContainsFunc(all, reads) {
			return finding.Finding{}
		}
		own := units[c.review.unit]
		isUnrelated := func(u *Unit) bool { return u == own || u.Cluster == "" || u.Cluster != own.Cluster }
		others := slices.DeleteFunc(slices.Clone(units), isUnrelated)
		return c.review.moved(c.Finding(others))
	})
	byValue := map[Value]finding.Finding{}
	for i, f := range findings {
		if f.Rule() != nil {
			byValue[candidates[i].Value] = f
		}
	}
	return byValue
}
