package fix

import (
	"slices"
	"sort"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Nothing within a misspelt field is judged, so the faults inside show only in a run that has the field renamed.
// Their fixes become part of the rename, and are kept or dropped with it.

// nest attaches to each rename the fixes for the findings that it has exposed. It reports whether there were any.
func nest(added []settle.Occurrence, trying []*offer, edited editedFiles) (found bool) {
	inFile := map[string]fileOffers{}
	for _, file := range byFile(trying) {
		inFile[file.name()] = file
	}
	for _, inner := range offersIn(added, edited) {
		file, isTried := inFile[inner.file]
		if !isTried {
			continue
		}
		inner.moveBack(file.source, edited.shifts[inner.file])
		if outer := file.renameAround(inner); outer != nil {
			outer.nested = append(outer.nested, inner)
			found = true
		}
	}
	return found
}

// renameAround returns the rename whose field contains the field of inner, or nil.
func (f fileOffers) renameAround(inner *offer) *offer {
	after := sort.Search(len(f.offers), func(i int) bool { return f.offers[i].splices[0].From > inner.splices[0].From })
	if after == 0 {
		return nil
	}
	outer := f.offers[after-1]
	holdsInner := func(o settle.Occurrence) bool {
		rest, isBelow := strings.CutPrefix(inner.occurrences[0].Field(), fieldAfter(o))
		return isBelow && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	isEdited := func(o *offer) bool { return o.splices[0].From == inner.splices[0].From }
	if outer.fix.Kind != finding.Rename || !slices.ContainsFunc(outer.occurrences, holdsInner) ||
		slices.ContainsFunc(outer.withNested(), isEdited) {
		return nil
	}
	return outer
}

// moveBack converts an offer's offsets from the edited text of a trial to the text of the first run.
func (o *offer) moveBack(source *yamltext.Source, moved shifts) {
	o.source = source
	for i, splice := range o.splices {
		o.splices[i].From = moved.undo(splice.From)
		o.splices[i].To = moved.undo(splice.To)
	}
	for i, line := range o.publicLines {
		o.publicLines[i] = [2]int{moved.undo(line[0]), moved.undo(line[1])}
	}
}

// withNested lists the offer and its nested offers.
func (o *offer) withNested() []*offer { return append([]*offer{o}, o.nested...) }

// editedFiles is the workspace with some offers applied.
type editedFiles struct {
	Workspace
	changed []rewrite.File
	// byName and shifts are keyed by the files' canonical names.
	byName map[string]rewrite.File
	shifts map[string]shifts
}

func edit(workspace Workspace, offers []*offer) editedFiles {
	e := editedFiles{Workspace: workspace, byName: map[string]rewrite.File{}, shifts: map[string]shifts{}}
	for _, file := range byFile(offers) {
		changed := file.changed()
		e.changed = append(e.changed, changed)
		e.byName[file.name()] = changed
		e.shifts[file.name()] = shiftsOf(file)
	}
	return e
}

// Editable returns only the changed files, since a nested fix is in the same file as its rename.
func (e editedFiles) Editable(name string) ([]byte, bool) {
	file, isChanged := e.byName[e.Identify(name)]
	if !isChanged {
		return nil, false
	}
	data, err := file.Bytes()
	return data, err == nil
}
