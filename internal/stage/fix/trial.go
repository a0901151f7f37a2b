package fix

import (
	"slices"
	"sort"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// All offers are tried in one run, and usually all are safe. If not, further runs narrow down the ones
// to blame. The number of runs is bounded, so that the cost does not grow with the square of the input.
const (
	maxRuns = 12
	// From this run on, all suspects are dropped at once.
	bisectUntilRun = 8
	// maxNestings bounds the further runs, each of which looks one level deeper into misspelt fields.
	maxNestings = 6
)

// trial lints with offers applied, and compares each result with the first run.
type trial struct {
	workspace Workspace
	checkout  *checkout
	// units and before hold the units and the findings of the first run.
	units      []*unit.Unit
	before     map[findingKey]bool
	nestings   int
	suspicions suspicions
}

func newTrial(workspace Workspace, units []*unit.Unit, first []settle.Occurrence, offers []*offer) *trial {
	t := &trial{
		workspace:  workspace,
		checkout:   newCheckout(workspace, offers),
		units:      units,
		before:     map[findingKey]bool{},
		suspicions: suspicions{cleared: map[findingKey][]*offer{}},
	}
	for _, o := range first {
		t.before[t.keyOf(o, nil)] = true
	}
	return t
}

// run returns the offers that are safe together, and the run that shows it. It fails if the checkout cannot be built.
func (t *trial) run(trying []*offer) (safe []*offer, remaining Run, _ error) {
	var waiting []*offer
	for n := 1; n <= maxRuns && len(trying)+len(waiting) > 0; n++ {
		if len(trying) == 0 {
			trying, waiting = waiting, nil
		}
		a, err := t.attempt(safe, trying)
		if err != nil {
			break // the first run had no such error, so the offers are not safe
		}
		decided := t.dropUseless(a, trying)
		regressions, err := t.regressionsOf(a, len(decided) == 0)
		if err != nil {
			return nil, Run{}, err
		}
		waiting = append(waiting, t.suspicions.wronglyBlamed(regressions)...)
		t.suspicions.blame(decided, regressions, trying, n < bisectUntilRun)
		if len(decided) == 0 {
			safe = a.offers
			remaining = a.Run
			trying = nil
		}
		trying = slices.DeleteFunc(trying, func(o *offer) bool {
			if decided[o] == postponed {
				waiting = append(waiting, o)
			}
			return decided[o] != undecided
		})
	}
	return safe, remaining, nil
}

// attempt is a run with some offers applied.
type attempt struct {
	Run
	offers []*offer
	edited editedFiles
	// found holds all of its findings, and added the ones that the first run did not have.
	found map[findingKey]bool
	added []settle.Occurrence
}

// attempt lints with the offers applied. It repeats that as long as renames expose faults that have a fix too.
func (t *trial) attempt(safe, trying []*offer) (a attempt, err error) {
	a = attempt{offers: slices.Concat(safe, trying), found: map[findingKey]bool{}}
	a.edited = edit(t.workspace, a.offers)
	if a.Run, err = t.workspace.Lint(a.edited.changed); err != nil {
		return a, err
	}
	for _, o := range a.Occurrences() {
		key := t.keyOf(o, a.edited.shifts)
		a.found[key] = true
		// An error counts although it is exempt, since the server would refuse the object all the same.
		if !t.before[key] && (!o.Exempt || o.Rule().Severity == finding.Error) {
			a.added = append(a.added, o)
		}
	}
	if t.nestings < maxNestings && nest(a.added, trying, a.edited) {
		t.nestings++
		return t.attempt(safe, trying)
	}
	return a, nil
}

// dropUseless drops the offers whose finding is still there.
func (t *trial) dropUseless(a attempt, trying []*offer) decisions {
	d := decisions{}
	isStillFound := func(o settle.Occurrence) bool { return a.found[t.keyOf(o, nil)] }
	for _, o := range trying {
		if slices.ContainsFunc(o.occurrences, isStillFound) {
			d[o] = dropped
		}
	}
	return d
}

// regressionsOf lists the new findings and the side effects.
// The rest of the checkout is built only for an attempt that may still be safe.
func (t *trial) regressionsOf(a attempt, mayBeSafe bool) (regressions []regression, err error) {
	for _, o := range a.added {
		regressions = append(regressions, regression{
			key:    t.keyOf(o, a.edited.shifts),
			around: scopesAround(o, withParents(o.Field())...),
		})
	}
	effects := compare(t.units, a.Units, a.offers).sideEffects
	if mayBeSafe && len(regressions)+len(effects) == 0 {
		effects, err = t.checkout.sideEffects(a.edited.changed, a.offers)
	}
	for _, effect := range effects {
		regressions = append(regressions, effect.regression())
	}
	return regressions, err
}

// findingKey identifies a finding across runs, while the text around it is being fixed.
type findingKey struct {
	rule       *finding.Rule
	unit, file string
	offset     int
	// detail tells apart the findings at one offset, such as those about two absent fields.
	detail string
}

// keyOf returns a finding's key in terms of the first run's text. The shifts are keyed by file.
func (t *trial) keyOf(o settle.Occurrence, shifts map[string]shifts) findingKey {
	key := findingKey{rule: o.Rule(), unit: unitOf(o), detail: stage.FieldKey(o.Finding)}
	if o.Location.Span.Document == nil {
		key.file = o.Location.File
		key.detail = o.Message()
		return key
	}
	key.file = t.workspace.Identify(o.Location.File)
	key.offset = shifts[key.file].undo(offsetOf(o.Location))
	return key
}

func unitOf(o settle.Occurrence) string {
	if o.Unit == nil {
		return ""
	}
	return o.Unit.Name
}

// shifts records, for each splice of a file, where it starts in the new text and how far the text after it has moved.
type shifts []struct{ start, moved int }

func shiftsOf(file fileOffers) shifts {
	splices := splicesOf(file.offers...)
	all := make(shifts, len(splices))
	moved := 0
	for i, splice := range splices {
		all[i].start = splice.From + moved
		moved += len(splice.Text) - (splice.To - splice.From)
		all[i].moved = moved
	}
	return all
}

// undo converts an offset in the new text to the offset in the old text.
func (s shifts) undo(offset int) int {
	if i := sort.Search(len(s), func(i int) bool { return s[i].start >= offset }); i > 0 {
		return offset - s[i-1].moved
	}
	return offset
}
