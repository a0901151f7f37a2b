package unit

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// MapFunc is a function that serves as a SourceMap.
type MapFunc func(at Field) finding.Place

// Locate implements SourceMap.
func (f MapFunc) Locate(at Field) finding.Place { return f(at) }

// MapOf is the source map of one of the unit's sources, which for a typed file leads to the file itself.
func (u *Unit) MapOf(source *yamltext.Source) SourceMap {
	if sourceMap := u.Maps[source]; sourceMap != nil {
		return sourceMap
	}
	return MapFunc(Field.AsTyped)
}

// Relocate passes each place of the unit, in its findings and from its source maps, through a function.
func (u *Unit) Relocate(move func(finding.Place) finding.Place) {
	moved := map[*yamltext.Source]SourceMap{}
	for _, source := range u.Sources {
		inner := u.MapOf(source)
		moved[source] = MapFunc(func(at Field) finding.Place { return move(inner.Locate(at)) })
	}
	findings := make([]finding.Finding, len(u.Findings))
	for i, f := range u.Findings {
		site := f.Site()
		place := move(site.Place)
		if place.Span.Document != site.Span.Document {
			site = finding.Site{}
		}
		site.Place = place
		findings[i] = f.At(site)
	}
	u.Maps, u.Findings = moved, findings
}
