package crossref

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

func (x *examination) examineTwin() {
	e, twin := x.entry, x.Twin(x.entry)
	switch {
	case twin == nil:
	case twin.File() == e.File():
		x.reportTwin(twin, "the first is earlier in the same input")
	case !x.HasAlternatives(e.Unit()) && !e.IsSample() && (e.IsBuilt() || !e.Unit().Unreached):
		help := "the first is in " + twin.File()
		if twin.IsBuilt() && twin.Unit().Deployer != nil { // its file may be one that a controller makes up
			help = "the first is deployed by " + twin.Unit().Deployer.Resource().String()
		}
		x.reportTwin(twin, help)
	}
}

func (x *examination) reportTwin(twin *index.Entry, help string) {
	p := x.report(duplicate, nameMark, help, "%s %q is defined twice", x.entry.Kind, x.entry.Name)
	if twin.IsEdited() { // its text may have other objects
		return
	}
	// The finding outlives the index, and must not keep that alive.
	owner, document, item := twin.Unit(), twin.Document.Document, twin.Item
	p.first = func() finding.Location {
		object := manifest.Parse(document).Objects[item]
		return owner.Locate(unit.FieldAt(object, object.Steps(object.Get("metadata", "name"))))
	}
}
