package fix

import (
	"slices"
	"sort"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// All offers are tried in one run, and usually all hold. If not, further runs narrow down the
// ones to blame. Their number is bounded, so that the cost does not grow with the square of the input.
const (
	maxRuns = 12
	// From this run on, all suspects are dropped at once.
	lastPatientRun = 8
	// maxNestings bounds the further runs, each of which looks one level deeper into misspelt fields.
	maxNestings = 6
)

// trial compares runs with the first.
type trial struct {
	workspace Workspace
	checkout  *checkout
	// units and before have the units and the findings of the first run.
	units      []*unit.Unit
	before     map[position]bool
	nestings   int
	suspicions suspicions
}

func newTrial(workspace Workspace, units []*unit.Unit, first []settle.Occurrence, offers []*offer) *trial {
	t := &trial{
		workspace:  workspace,
		checkout:   newCheckout(workspace, offers),
		units:      units,
		before:     map[position]bool{},
		suspicions: suspicions{cleared: map[position][]*offer{}},
	}
	for _, o := range first {
		t.before[t.positionOf(o, nil)] = true
	}
	return t
}

// run gives the offers that hold together, and the run that shows it. It fails if the checkout cannot be built.
func (t *trial) run(trying []*offer) (held []*offer, remaining Run, _ error) {
	var waiting []*offer
	for n := 1; n <= maxRuns && len(trying)+len(waiting) > 0; n++ {
		if len(trying) == 0 {
			trying, waiting = waiting, nil
		}
		a, err := t.attempt(held, trying)
		if err != nil {
			break // the first run had no such error, so the offers are not safe
		}
		verdicts := t.dropUseless(a, trying)
		harms, err := t.harmsOf(a, len(verdicts) == 0)
		if err != nil {
			return nil, Run{}, err
		}
		waiting = append(waiting, t.suspicions.clear(harms)...)
		t.suspicions.blame(verdicts, harms, trying, n < lastPatientRun)
		if len(verdicts) == 0 {
			held, remaining, trying = a.offers, a.Run, nil
		}
		trying = slices.DeleteFunc(trying, func(o *offer) bool {
			if verdicts[o] == postponed {
				waiting = append(waiting, o)
			}
			return verdicts[o] != undecided
		})
	}
	return held, remaining, nil
}

// attempt is a run with some offers made.
type attempt struct {
	Run
	offers []*offer
	edited editedFiles
	// found has all of its findings, and added those that the first run did not have.
	found map[position]bool
	added []settle.Occurrence
}

// attempt lints with the offers made, and again while renames bring faults to light that have a fix too.
func (t *trial) attempt(held, trying []*offer) (a attempt, err error) {
	a = attempt{offers: slices.Concat(held, trying), found: map[position]bool{}}
	a.edited = edit(t.workspace, a.offers)
	if a.Run, err = t.workspace.Lint(a.edited.changed); err != nil {
		return a, err
	}
	for _, o := range a.Occurrences() {
		at := t.positionOf(o, a.edited.shifts)
		a.found[at] = true
		// An error counts although it is exempt, since the server would refuse the object all the same.
		if !t.before[at] && (!o.Exempt || o.Rule().Severity == finding.Error) {
			a.added = append(a.added, o)
		}
	}
	if t.nestings < maxNestings && nest(a.added, trying, a.edited) {
		t.nestings++
		return t.attempt(held, trying)
	}
	return a, nil
}

// dropUseless drops the offers whose finding is still there.
func (t *trial) dropUseless(a attempt, trying []*offer) verdicts {
	v := verdicts{}
	for _, o := range trying {
		if slices.ContainsFunc(o.occurrences, func(each settle.Occurrence) bool { return a.found[t.positionOf(each, nil)] }) {
			v[o] = dropped
		}
	}
	return v
}

// harmsOf lists the new findings and the side effects.
// The rest of the checkout is built only for an attempt that may still hold.
func (t *trial) harmsOf(a attempt, mayHold bool) (harms []harm, err error) {
	for _, o := range a.added {
		harms = append(harms, harm{t.positionOf(o, a.edited.shifts), scopesAround(o, withParents(o.Field())...)})
	}
	effects := compare(t.units, a.Units, a.offers).sideEffects
	if mayHold && len(harms)+len(effects) == 0 {
		effects, err = t.checkout.sideEffects(a.edited.changed, a.offers)
	}
	for _, effect := range effects {
		harms = append(harms, effect.harm())
	}
	return harms, err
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
	if o.Location.Span.Document == nil {
		at.file, at.detail = o.Location.File, o.Message()
		return at
	}
	at.file = t.workspace.Identify(o.Location.File)
	at.offset = shifts[at.file].undo(offsetOf(o.Location))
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
	splices := splicesOf(file.offers...)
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
