package pattern

import (
	"errors"
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Verdict is what Kyverno makes of an object.
type Verdict int

// Skip says that the pattern's conditions leave the object out.
const (
	Pass Verdict = iota
	Skip
	Fail
)

// Result is a verdict. Only a failure has a Field, a Path or a Doubt.
type Result struct {
	Verdict Verdict
	// Field is the first faulty field, as in spec.containers[0].image. Path is the same as /spec/containers/0/image/.
	Field, Path string
	// Caveat says why Kyverno may answer otherwise.
	Caveat string
	// IsError says that Kyverno gives an error for this failure, since it has met the key of some anchor nowhere.
	IsError bool
	// NotRun says why the match was given up. The verdict is then Skip.
	NotRun error
}

// MaxSteps ends a match. A step is about one comparison of two characters.
const MaxSteps = 1 << 30

const stepsPerValue = 64

var errTooLong = errors.New("its pattern takes too many steps")

// Match judges an object as JSON has it.
func (p *Pattern) Match(object any) Result {
	m := matcher{at: make(path, 0, 12), hasMet: map[string]bool{}}
	switch result := m.match(p, object); {
	case m.steps > MaxSteps:
		return Result{Verdict: Skip, NotRun: errTooLong}
	case result == passed:
		return Result{}
	case result == failed && m.restsOnPlaceholder:
		return Result{Verdict: Skip, NotRun: policy.ErrOpaque}
	case result == failed:
		return Result{
			Verdict: Fail,
			Field:   m.fault.field(),
			Path:    m.fault.slashed(),
			Caveat:  m.doubt,
			IsError: !m.isNegated && slices.Contains(slices.Collect(maps.Values(m.hasMet)), false),
		}
	}
	return Result{Verdict: Skip}
}
