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

// Nothing within a misspelt field is judged, so its faults show only in a run that has it renamed.
// Their fixes become part of the rename, and hold or fall with it.

// nest gives each rename the fixes for what it has brought to light. It reports whether there were any.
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
			outer.nested, found = append(outer.nested, inner), true
		}
	}
	return found
}

// renameAround is the offer whose field holds that of another, or nil.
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

// moveBack takes an offer from the text of a trial to that of the first run.
func (o *offer) moveBack(source *yamltext.Source, moved shifts) {
	o.source = source
	for i, splice := range o.splices {
		o.splices[i].From, o.splices[i].To = moved.undo(splice.From), moved.undo(splice.To)
	}
	for i, line := range o.publicLines {
		o.publicLines[i] = [2]int{moved.undo(line[0]), moved.undo(line[1])}
	}
}

// withNested lists the offer and those that are part of it.
func (o *offer) withNested() []*offer { return append([]*offer{o}, o.nested...) }

// editedFiles is the workspace with some offers made.
type editedFiles struct {
	Workspace
	changed []rewrite.File
	// byName and shifts are by the workspace's names.
	byName map[string]rewrite.File
	shifts map[string]shifts
}

func edit(workspace Workspace, offers []*offer) editedFiles {
	e := editedFiles{Workspace: workspace, byName: map[string]rewrite.File{}, shifts: map[string]shifts{}}
	for _, file := range byFile(offers) {
		changed := file.changed()
		e.changed = append(e.changed, changed)
		e.byName[file.name()], e.shifts[file.name()] = changed, shiftsOf(file)
	}
	return e
}

// Editable has only the changed files, since a nested fix is in the file of its rename.
func (e editedFiles) Editable(name string) ([]byte, bool) {
	file, isChanged := e.byName[e.Identify(name)]
	if !isChanged {
		return nil, false
	}
	data, err := file.Bytes()
	return data, err == nil
}
