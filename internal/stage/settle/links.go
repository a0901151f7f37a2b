package settle

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// maxOtherUnits bounds the links to further units with the same fault, since a base may have hundreds of overlays.
const maxOtherUnits = 10

// Link fills in End, Way and First in the Display of the findings. Only an editor needs these, so they are separate.
// canOpen reports whether the editor can open a file. Link fails only if the context ends.
func (r Result) Link(ctx context.Context, canOpen func(file string) bool) error {
	repeats := map[fault][]*entry{}
	for _, e := range r.entries {
		if e.severity != finding.Off {
			repeats[e.fault()] = append(repeats[e.fault()], e)
		}
	}
	var flaws flawsByDocument
	parallel.Each(len(r.reported), func(i int) {
		if ctx.Err() != nil {
			return
		}
		e := r.reported[i]
		shown := &r.Findings[i].Display
		own := e.fileRange()
		if r.Findings[i].Line > 0 {
			shown.End = own.End
		}
		shown.Way = linksOf(e.wholeWay(repeats[e.fault()], canOpen), own, canOpen)
		first := e.firstDefinition(&flaws).FileRange()
		if first.Start.Line > 0 && first != e.location.FileRange() && canOpen(first.File) {
			shown.First = new(first)
		}
	})
	return ctx.Err()
}

// fileRange returns the range to underline. It includes the value, unless the fault is in the key or in a substring.
func (e *entry) fileRange() finding.FileRange {
	location := e.location
	if e.FaultyPart() != finding.OfKey && e.NodeLocation().Substring.Value == "" {
		location.Span = location.Span.WithValue()
	}
	return location.FileRange()
}

// wholeWay extends the entry's way with notes on what builds its object, and on the other units in which the same
// text has the same fault.
func (e *entry) wholeWay(repeats []*entry, canOpen func(file string) bool) finding.Way {
	way := slices.Clone(e.location.Way)
	at := len(way)
	if e.isDeployed() {
		at--
	}
	way = slices.Insert(way, at, e.notesToBuilder(canOpen)...)
	seen := map[string]bool{e.unitName(): true}
	for _, other := range repeats {
		if seen[other.unitName()] || len(seen) > maxOtherUnits {
			continue
		}
		seen[other.unitName()] = true
		if note, isBuilt := other.lastNote(); isBuilt {
			note.Text = "also " + note.Text
			way = append(way, note)
		}
	}
	return way
}

// notesToBuilder returns a note for each kustomization entry that leads to the file, and one for the builder.
func (e *entry) notesToBuilder(canOpen func(file string) bool) (way finding.Way) {
	builder, isBuilt := e.builder()
	var listings []finding.Location
	if e.location.Entries != nil {
		listings = e.location.Entries()
	}
	for _, listed := range listings {
		switch {
		case listed.File == e.location.Origin:
			builder = listed.Note(builder.Text)
		case canOpen(listed.File):
			way = append(way, listed.Note("listed at "+listed.String()))
		}
	}
	if isBuilt {
		way = append(way, builder)
	}
	return way
}

// isDeployed reports whether the entry's way ends at the object that deploys its unit.
func (e *entry) isDeployed() bool {
	return e.unit != nil && e.unit.Deployer != nil && len(e.location.Way) > 0
}

// lastNote returns the note that points at the deployer or the builder of the entry's unit.
func (e *entry) lastNote() (_ finding.Note, exists bool) {
	if e.isDeployed() {
		return e.location.Way[len(e.location.Way)-1], true
	}
	return e.builder()
}

// builder returns a note that points at the kustomization or the chart that builds the entry's object.
func (e *entry) builder() (_ finding.Note, exists bool) {
	switch {
	case e.location.Origin != "":
		return finding.Location{File: e.location.Origin}.Note("as built by " + e.location.Origin), true
	case e.madeFrom != "":
		return finding.Location{File: e.madeFrom}.Note("made from " + e.madeFrom), true
	case e.unit != nil && e.unit.IsChart:
		chart := finding.Location{File: filepath.Join(e.unit.Folder, charts.MetadataName)}
		return chart.Note("as rendered in the unit " + e.unit.Name), true
	}
	return finding.Note{}, false
}

// linksOf turns notes into links. A note whose file cannot be opened links to the location of the note before it,
// or else to the finding's own.
func linksOf(way finding.Way, own finding.FileRange, canOpen func(file string) bool) (links []finding.Link) {
	nearest := own
	for _, note := range way {
		if location := note.Location().InWorkTree().FileRange(); location.File != "" && canOpen(location.File) {
			nearest = location
		}
		if nearest.File != "" {
			links = append(links, finding.Link{FileRange: nearest, Note: secret.Masker{}.Mask(note.Text)})
		}
	}
	return links
}

// flawsByDocument caches each document's parse, since one document may have many duplicate keys.
type flawsByDocument = lazy.Map[*yamltext.Document, []yamltext.Flaw]

// firstDefinition locates the first definition, if the entry is about a duplicate. Otherwise it returns zero.
func (e *entry) firstDefinition(known *flawsByDocument) finding.Location {
	if first := e.FirstOccurrence(); first != nil {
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
		return e.unit.Locate(unit.Field{Span: flaws[i].First, FaultyPart: e.FaultyPart()})
	}
	return finding.LocationOf(flaws[i].First)
}
