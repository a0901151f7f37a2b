package settle

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// This file folds many findings with one cause into one, whose message says how many more there are.

// onePerKind keeps only the first of the equal findings about a whole kind, and adds their number to its message.
func onePerKind(entries []*entry) []*entry {
	type statement struct {
		rule     *finding.Rule
		severity finding.Severity
		message  string
	}
	firsts := map[statement]*entry{}
	others := map[*entry]int{}
	entries = slices.DeleteFunc(entries, func(e *entry) bool {
		if !e.Subject().WholeKind {
			return false
		}
		said := statement{e.Rule(), e.severity, e.Message()}
		first, seen := firsts[said]
		if seen {
			others[first]++
		} else {
			firsts[said] = e
		}
		return seen
	})
	for first, n := range others {
		first.Finding = first.WithMessage(fmt.Sprintf("%s (here and in %d more)", first.Message(), n))
	}
	return entries
}

// minFoldedByLine is how many findings of one template line in one object it takes to fold them into one.
const minFoldedByLine = 4

// onePerTemplateLine keeps only the first of many findings in what one template action or loop writes.
func onePerTemplateLine(entries []*entry) []*entry {
	type cause struct {
		fault
		object *yamltext.Document
	}
	written := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return len(e.location.Templates) == 0 })
	causeOf := func(e *entry) cause {
		same := e.fault()
		same.field = ""
		return cause{same, e.Location().Span.Document}
	}
	isFolded := map[*entry]bool{}
	for _, alike := range group.By(written, causeOf) {
		// The absent fields of one mapping share a location too, but each needs a change of its own.
		if len(alike) < minFoldedByLine || alike[0].Location().Span.From == alike[1].Location().Span.From {
			continue
		}
		first := alike[0]
		message := fmt.Sprintf("%s (and %d more that this line writes)", first.Message(), len(alike)-1)
		first.Finding = first.WithMessage(message)
		for _, other := range alike[1:] {
			isFolded[other] = true
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return isFolded[e] })
}

// minFoldedByName is how many findings about one release name or chart version it takes to fold them into one.
// Fewer are folded only if they object to the very same text.
const minFoldedByName = 4

var lengthLimit = lazy.Regexp(`than \d+`)

// onePerNameOrVersion folds the findings of all the fields that a release's name or a chart's version breaks in the
// same way. Such fields mostly come from one named template, and are fixed there. This cannot be left to the
// explore stage, since the count must leave out the findings that are exempt or in the baseline.
func onePerNameOrVersion(entries []*entry) []*entry {
	type cause struct {
		rule                        *finding.Rule
		severity                    finding.Severity
		chart, name, version, limit string
	}
	ofRelease := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return !e.isExplored() || e.variant.ReleaseName == "" && e.variant.ChartVersion == ""
	})
	causeOf := func(e *entry) cause {
		return cause{
			rule:     e.Rule(),
			severity: e.severity,
			chart:    e.variant.Chart,
			name:     e.variant.ReleaseName,
			version:  e.variant.ChartVersion,
			limit:    lengthLimit().FindString(e.Message()),
		}
	}
	isFolded := map[*entry]bool{}
	for _, alike := range group.By(ofRelease, causeOf) {
		if len(alike) >= minFoldedByName {
			foldIntoSimplest(alike, isFolded)
			continue
		}
		for _, same := range group.By(alike, (*entry).invalidValue) {
			if len(same) > 1 && same[0].invalidValue() != "" {
				foldIntoSimplest(same, isFolded)
			}
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return isFolded[e] })
}

// foldIntoSimplest keeps the entry whose variant changes the fewest values, and marks the others as folded.
func foldIntoSimplest(alike []*entry, isFolded map[*entry]bool) {
	simplest := slices.MinFunc(alike, func(a, b *entry) int { return bySize(*a.variant, *b.variant) })
	message := fmt.Sprintf("%s (and %d more of the same cause)", simplest.Message(), len(alike)-1)
	simplest.Finding = simplest.WithMessage(message)
	for _, e := range alike {
		isFolded[e] = e != simplest
	}
}

// quotedValue matches a whole value only, and not the start of one that the message has cut short.
var quotedValue = lazy.Regexp(`Invalid value: "[^"]+":`)

func (e *entry) invalidValue() string { return quotedValue().FindString(e.Message()) }
