package crossref

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// examineDuplicate reports an object that is defined twice, unless the two look like alternatives.
func (x *examination) examineDuplicate() {
	e := x.entry
	first := x.FirstDefinition(e)
	switch {
	case first == nil:
	case first.File() == e.File():
		x.reportDuplicate(first, "the first is earlier in the same input")
	case !x.HasAlternatives(e.Unit()) && !e.IsSample() && (e.IsBuilt() || !e.Unit().Unreached):
		help := "the first is in " + first.File()
		if first.IsBuilt() && first.Unit().Deployer != nil { // its file may be one that a controller makes up
			help = "the first is deployed by " + first.Unit().Deployer.Resource().String()
		}
		x.reportDuplicate(first, help)
	}
}

func (x *examination) reportDuplicate(first *index.Entry, help string) {
	p := x.report(duplicate, nameMark, help, "%s %q is defined twice", x.entry.Kind, x.entry.Name)
	if first.IsEdited() { // its text may have other objects
		return
	}
	// The finding outlives the index, and must not keep that alive.
	owner := first.Unit()
	document := first.Document.Document
	item := first.Item
	p.first = func() finding.Location {
		object := manifest.Parse(document).Objects[item]
		return owner.Locate(unit.FieldAt(object, object.Steps(object.Get("metadata", "name"))))
	}
}
