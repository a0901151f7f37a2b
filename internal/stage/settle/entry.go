package settle

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// entry is a finding on its way through this stage.
type entry struct {
	finding.Finding
	unit     *unit.Unit
	policy   *stage.Policy
	severity finding.Severity
	// location is where the author can change the faulty text.
	location finding.Location
	// order is the rank of the location's file in the input.
	order int
	// madeFrom is the file that the text came from, according to a host such as kustomize or kpt.
	madeFrom string
	// hostIndex is the object's index in that file, if the host gave one.
	hostIndex int
	// public is set if the location's line may be shown.
	public bool
	// secretWords must be masked in messages.
	secretWords []string
	// passwords must be masked too. The field's own name or text shows them to be passwords.
	passwords []string
	// isBuilt is set if a builder made the text that was judged.
	isBuilt bool
	// isRevised is set if the builder has downgraded the finding to unchecked.
	isRevised bool
	// writtenIn names the object that contains the location, if that is not the object that was judged.
	writtenIn unit.ObjectName
	// names are the spellings by which the field is compared with a baseline's.
	names fieldNames
	home  home
	// variant is nil unless the finding comes from the explore stage.
	variant *finding.Variant
}

func (e *entry) unitName() string {
	if e.unit == nil {
		return ""
	}
	return e.unit.Name
}

// isUnchecked reports whether the finding only says that something could not be checked.
func (e *entry) isUnchecked() bool { return finding.IsUnchecked(e.Rule().Name) }

// findHome sets the entry's home. If the entry has no unit, it gets the one that owns its source.
func (e *entry) findHome(owners map[*yamltext.Source]*unit.Unit) {
	e.home = home{unit: e.unitName()}
	document := e.location.Span.Document
	if document == nil {
		return
	}
	if owner := owners[document.Source]; owner != nil && (e.unit == nil || e.unit == owner) {
		e.unit = owner
		e.home = homeOf(owner, document.Source)
	}
}
