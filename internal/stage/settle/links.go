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
		own := e.fileRange()
		if r.Findings[i].Line > 0 {
			shown.End = own.End
		}
		shown.Way = linksOf(e.wholeWay(repeats[e.fault()], canOpen), own, canOpen)
		first := e.first(&flaws).FileRange()
		if first.Start.Line > 0 && first != e.location.FileRange() && canOpen(first.File) {
			shown.First = new(first)
		}
	})
	return ctx.Err()
}

// fileRange has the value too, unless the fault is the key's.
func (e *entry) fileRange() finding.FileRange {
	location := e.location
	if e.Fault() != finding.OfKey && e.NodeLocation().Substring.Value == "" {
		location.Span = location.Span.WithValue()
	}
	return location.FileRange()
}

// wholeWay goes on to what builds the entry's object, and to the other units in which the same text has the fault.
func (e *entry) wholeWay(repeats []*entry, canOpen func(file string) bool) finding.Way {
	way := slices.Clone(e.location.Way)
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
			step.Text = "also " + step.Text
			way = append(way, step)
		}
	}
	return way
}

// stepsToBuilder pass through the entries by which kustomizations include the entry's file.
func (e *entry) stepsToBuilder(canOpen func(file string) bool) (way finding.Way) {
	builder, isBuilt := e.builder()
	var entries []finding.Location
	if e.location.Entries != nil {
		entries = e.location.Entries()
	}
	for _, listed := range entries {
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

// lastStep leads to what makes the entry's unit.
func (e *entry) lastStep() (_ finding.Note, exists bool) {
	if e.isDeployed() {
		return e.location.Way[len(e.location.Way)-1], true
	}
	return e.builder()
}

// builder leads to the kustomization or the chart that builds the entry's object.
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

// linksOf gives a step that cannot be opened the location of the step before it, or else the finding's own.
func linksOf(way finding.Way, own finding.FileRange, canOpen func(file string) bool) (links []finding.Link) {
	nearest := own
	for _, step := range way {
		if location := step.Location().InWorkTree().FileRange(); location.File != "" && canOpen(location.File) {
			nearest = location
		}
		if nearest.File != "" {
			links = append(links, finding.Link{FileRange: nearest, Note: secret.Masker{}.Mask(step.Text)})
		}
	}
	return links
}
