package settle

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// flawsByDocument parses each document once, since it may have many keys twice.
type flawsByDocument = lazy.Map[*yamltext.Document, []yamltext.Flaw]

// first is the place of what the entry's text repeats. It is zero if the fault is no repeat.
func (e *entry) first(known *flawsByDocument) finding.Location {
	if first := e.First(); first != nil {
		return first()
	}
	second := e.Location().Span
	if e.Rule().Name != finding.DuplicateKey.Name || second.Document == nil {
		return finding.Location{}
	}
	flaws := known.Get(second.Document, func(d *yamltext.Document) []yamltext.Flaw { return d.Parse().Flaws })
	i := slices.IndexFunc(flaws, func(flaw yamltext.Flaw) bool {
		return flaw.Kind == yamltext.DuplicateKey && flaw.Span.From == second.From
	})
	switch {
	case i < 0:
		return finding.Location{}
	case e.isBuilt:
		return e.unit.Locate(unit.Field{Span: flaws[i].First, Fault: e.Fault()})
	}
	return finding.LocationOf(flaws[i].First)
}
