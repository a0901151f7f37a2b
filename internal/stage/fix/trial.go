package fix

import (
	"slices"
	"sort"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// All offers are tried in one run, and usually all hold. If not, further runs narrow down the
// ones to blame. Their number is bounded, so that the cost does not grow with the square of the input.
const (
	mostRuns = 12
	// From this run on, all suspects are dropped at once.
	lastPatientRun = 8
)

// trial compares runs with the first.
type trial struct {
	workspace Workspace
	// before has the findings of the first run.
	before map[position]bool
	// blamed has the offer that was dropped for each added finding of the latest run.
	blamed map[position]*offer
}

// addition is a finding that the first run did not have.
type addition struct {
	settle.Occurrence
	at position
}

func newTrial(workspace Workspace, first []settle.Occurrence) *trial {
	t := &trial{workspace: workspace, before: map[position]bool{}}
	for _, o := range first {
		t.before[t.positionOf(o, nil)] = true
	}
	return t
}

// run gives the offers that hold together, and the run that shows it.
func (t *trial) run(trying []*offer) (held []*offer, remaining Run) {
	var waiting []*offer
	for n := 1; n <= mostRuns && len(trying)+len(waiting) > 0; n++ {
		if len(trying) == 0 {
			trying, waiting = waiting, nil
		}
		var changed []rewrite.File
		shifts := map[string]shifts{}
		for _, file := range byFile(slices.Concat(held, trying)) {
			changed, shifts[file.offers[0].file] = append(changed, file.changed()), shiftsOf(file)
		}
		run, err := t.workspace.Lint(changed)
		if err != nil {
			break // the first run had no such error, so the offers are not safe
		}
		verdicts, cleared := t.judge(run, trying, shifts, n < lastPatientRun)
		waiting = append(waiting, cleared...)
		if len(verdicts) == 0 {
			held, remaining, trying = append(held, trying...), run, nil
		}
		trying = slices.DeleteFunc(trying, func(o *offer) bool {
			if verdicts[o] == postponed {
				waiting = append(waiting, o)
			}
			return verdicts[o] != undecided
		})
	}
	return held, remaining
}

// judge gives no verdict at all if every offer holds. It clears the offers that were dropped for a finding which is still there.
func (t *trial) judge(run Run, trying []*offer, shifts map[string]shifts, patient bool) (_ verdicts, cleared []*offer) {
	after, verdicts := map[position]bool{}, verdicts{}
	var added []addition
	for _, o := range run.Occurrences() {
		at := t.positionOf(o, shifts)
		after[at] = true
		// An error counts although it is exempt, since the server would refuse the object all the same.
		if !t.before[at] && (!o.Exempt || o.Rule().Severity == finding.Error) {
			added = append(added, addition{o, at})
		}
	}
	built := newBuiltObjects(run.Units)
	for _, o := range trying {
		if slices.ContainsFunc(o.occurrences, func(each settle.Occurrence) bool { return after[t.positionOf(each, nil)] }) {
			verdicts[o] = dropped
		}
		if o.fix.Kind == finding.Move && !built.differOnlyInVersion(o.occurrences) {
			verdicts[o] = dropped
		}
		if (o.fix.Kind == finding.Quote || o.fix.Kind == finding.Unquote) && !built.keepTheirSize(o.occurrences) {
			verdicts[o] = dropped
		}
	}
	isCleared := map[*offer]bool{}
	for _, a := range added {
		if o := t.blamed[a.at]; o != nil && !isCleared[o] {
			cleared, isCleared[o] = append(cleared, o), true
		}
	}
	t.blamed = verdicts.blame(added, trying, patient)
	return verdicts, cleared
}

// position is what a finding keeps while the text around it is fixed.
type position struct {
	rule       *finding.Rule
	unit, file string
	offset     int
	// detail tells apart the findings at one offset, such as those about two absent fields.
	detail string
}

// positionOf takes a finding back to the text of the first run. The shifts are by file.
func (t *trial) positionOf(o settle.Occurrence, shifts map[string]shifts) position {
	at := position{rule: o.Rule(), unit: unitOf(o), detail: o.Field()[strings.LastIndexAny(o.Field(), ".]")+1:]}
	if o.Place.Span.Document == nil {
		at.file, at.detail = o.Place.File, o.Message()
		return at
	}
	at.file = t.workspace.Identify(o.Place.File)
	at.offset = shifts[at.file].undo(offsetOf(o.Place))
	return at
}

func unitOf(o settle.Occurrence) string {
	if o.Unit == nil {
		return ""
	}
	return o.Unit.Name
}

// shifts has, for each splice of a file, where it starts in the new text and how far the text after it has moved.
type shifts []struct{ start, moved int }

func shiftsOf(file fileOffers) shifts {
	splices := file.splices()
	all, moved := make(shifts, len(splices)), 0
	for i, splice := range splices {
		all[i].start = splice.From + moved
		moved += len(splice.Text) - (splice.To - splice.From)
		all[i].moved = moved
	}
	return all
}

func (s shifts) undo(offset int) int {
	if i := sort.Search(len(s), func(i int) bool { return s[i].start >= offset }); i > 0 {
		return offset - s[i-1].moved
	}
	return offset
}
