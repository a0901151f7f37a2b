package settle

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Occurrence is a located finding in one object. A report has at most one finding for all occurrences of a fault.
type Occurrence struct {
	finding.Finding
	// Unit is nil for a finding about the whole run.
	Unit     *unit.Unit
	Location finding.Location
	// Public is set if the location's line may be shown.
	Public bool
	// Exempt is set if the finding is turned off at that location.
	Exempt bool
	// Reported is its index in the result's Findings, or -1.
	Reported int
}

// Occurrences lists everything that the stages found, reported or not, for the fix stage.
func (r Result) Occurrences() []Occurrence {
	indices := map[*entry]int{}
	for i, e := range r.reported {
		indices[e] = i + 1
	}
	all := make([]Occurrence, len(r.entries))
	for i, e := range r.entries {
		all[i] = e.occurrence(indices[e] - 1)
	}
	return all
}

// Reported returns the occurrence that one of the result's Findings was made from.
func (r Result) Reported(index int) Occurrence { return r.reported[index].occurrence(index) }

func (e *entry) occurrence(reported int) Occurrence {
	return Occurrence{
		Finding:  e.Finding,
		Unit:     e.unit,
		Location: e.location,
		Public:   e.public,
		Exempt:   e.severity == finding.Off,
		Reported: reported,
	}
}

// OffersFixes reports whether a rule offers a fix for any finding of the report.
func (r Result) OffersFixes() bool { return slices.ContainsFunc(r.reported, (*entry).offersFix) }

// OffersFix reports whether a rule offers a fix for one of the result's Findings.
func (r Result) OffersFix(index int) bool { return r.reported[index].offersFix() }

func (e *entry) offersFix() bool { return e.Fix().Kind != finding.NoFix && e.location.Exact }
