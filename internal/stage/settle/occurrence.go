package settle

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Occurrence is a placed finding in one object. A report has one finding for all the occurrences of a fault, or none.
type Occurrence struct {
	finding.Finding
	// Unit is nil for a finding about the whole run.
	Unit  *unit.Unit
	Place finding.Place
	// Public says that the place's line may be shown, and Exempt that the finding is turned off there.
	Public, Exempt bool
	// Reported is its index in the result's Findings, or -1.
	Reported int
}

// Occurrences lists all that the stages found, for the fix stage.
func (r Result) Occurrences() []Occurrence {
	indices := map[*entry]int{}
	for i, e := range r.reported {
		indices[e] = i + 1
	}
	all := make([]Occurrence, len(r.entries))
	for i, e := range r.entries {
		all[i] = Occurrence{Finding: e.Finding, Unit: e.unit, Place: e.place, Public: e.public, Exempt: e.severity == finding.Off, Reported: indices[e] - 1}
	}
	return all
}

// OffersFixes reports whether a rule offers a fix for any finding of the report.
func (r Result) OffersFixes() bool {
	for _, e := range r.reported {
		if e.Fix().Kind != finding.NoFix && e.place.Exact {
			return true
		}
	}
	return false
}
