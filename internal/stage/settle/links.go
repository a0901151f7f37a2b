package settle

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
)

// maxOtherUnits bounds the links to further units with the same fault, since a base may have hundreds of overlays.
const maxOtherUnits = 10

// Link fills in the End, Way and First in the Display of the findings, which only an editor pays for.
// canOpen tells the files that an editor can open. It fails only if the context ends.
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
		e, shown := r.reported[i], &r.Findings[i].Display
		own := e.location()
		if r.Findings[i].Line > 0 {
			shown.End = own.End
		}
		shown.Way = linksOf(e.wholeWay(repeats[e.fault()], canOpen), own, canOpen)
		first := e.first(&flaws).Location()
		if first.Start.Line > 0 && first != e.place.Location() && canOpen(first.File) {
			shown.First = new(first)
		}
	})
	return ctx.Err()
}

// location has the value too, unless the fault is the key's.
func (e *entry) location() finding.Location {
	place := e.place
	if e.Fault() != finding.OfKey && e.Site().Part.Value == "" {
		place.Span = place.Span.WithValue()
	}
	return place.Location()
}

// wholeWay goes on to what builds the entry's object, and to the other units in which the same text has the fault.
func (e *entry) wholeWay(repeats []*entry, canOpen func(file string) bool) finding.Way {
	way := slices.Clone(e.place.Way)
	at := len(way)
	if e.isDeployed() {
		at--
	}
	way = slices.Insert(way, at, e.stepsToBuilder(canOpen)...)
	seen := map[string]bool{e.unitName(): true}
	for _, other := range repeats {
		if seen[other.unitName()] || len(seen) > maxOtherUnits {
			continue
		}
		seen[other.unitName()] = true
		if step, isBuilt := other.lastStep(); isBuilt {
			step.Note = "also " + step.Note
			way = append(way, step)
		}
	}
	return way
}

// stepsToBuilder pass through the entries by which kustomizations include the entry's file.
func (e *entry) stepsToBuilder(canOpen func(file string) bool) (way finding.Way) {
	builder, isBuilt := e.builder()
	var entries []finding.Place
	if e.place.Entries != nil {
		entries = e.place.Entries()
	}
	for _, listed := range entries {
		switch {
		case listed.File == e.place.Origin:
			builder = listed.Step(builder.Note)
		case canOpen(listed.File):
			way = append(way, listed.Step("listed at "+listed.String()))
		}
	}
	if isBuilt {
		way = append(way, builder)
	}
	return way
}

// isDeployed reports whether the entry's way ends at the object that deploys its unit.
func (e *entry) isDeployed() bool {
	return e.unit != nil && e.unit.Deployer != nil && len(e.place.Way) > 0
}

// lastStep leads to what makes the entry's unit.
func (e *entry) lastStep() (_ finding.Step, exists bool) {
	if e.isDeployed() {
		return e.place.Way[len(e.place.Way)-1], true
	}
	return e.builder()
}

// builder leads to the kustomization or the chart that builds the entry's object.
func (e *entry) builder() (_ finding.Step, exists bool) {
	switch {
	case e.place.Origin != "":
		return finding.Place{File: e.place.Origin}.Step("as built by " + e.place.Origin), true
	case e.madeFrom != "":
		return finding.Place{File: e.madeFrom}.Step("made from " + e.madeFrom), true
	case e.unit != nil && e.unit.IsChart:
		chart := finding.Place{File: filepath.Join(e.unit.Folder, charts.MetadataName)}
		return chart.Step("as rendered in the unit " + e.unit.Name), true
	}
	return finding.Step{}, false
}

// linksOf gives a step that cannot be opened the location of the step before it, or else the finding's own.
func linksOf(way finding.Way, own finding.Location, canOpen func(file string) bool) (links []finding.Link) {
	nearest := own
	for _, step := range way {
		if location := step.Place().InWorkTree().Location(); location.File != "" && canOpen(location.File) {
			nearest = location
		}
		if nearest.File != "" {
			links = append(links, finding.Link{Location: nearest, Note: secret.Masker{}.Mask(step.Note)})
		}
	}
	return links
}
