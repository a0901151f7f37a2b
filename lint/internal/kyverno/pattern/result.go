package pattern

import (
	"errors"
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Verdict is Kyverno's verdict on an object.
type Verdict int

// The verdicts. Skip means that the pattern's conditions do not hold for the object.
const (
	Pass Verdict = iota
	Skip
	Fail
)

// Result is a verdict with its details. Only a failure has a Field, a Path or a Caveat.
type Result struct {
	Verdict Verdict
	// Field is the first faulty field, as in spec.containers[0].image. Path is the same as /spec/containers/0/image/.
	Field, Path string
	// Caveat says why Kyverno may answer otherwise.
	Caveat string
	// IsError is true if Kyverno reports this failure as an error, because an anchor's key is nowhere in the object.
	IsError bool
	// NotRun says why the match was given up. The verdict is then Skip.
	NotRun error
}

// MaxSteps is the limit for one match. A step is about one comparison of two characters.
const MaxSteps = 1 << 30

const stepsPerValue = 64

var errTooLong = errors.New("its pattern takes too many steps")

// Match judges an object in its JSON form.
func (p *Pattern) Match(object any) Result {
	m := matcher{at: make(path, 0, 12), anchorKeyFound: map[string]bool{}}
	switch result := m.match(p, object); {
	case m.steps > MaxSteps:
		return Result{Verdict: Skip, NotRun: errTooLong}
	case result == passed:
		return Result{}
	case result == failed && m.dependsOnPlaceholder:
		return Result{Verdict: Skip, NotRun: policy.ErrOpaque}
	case result == failed:
		return Result{
			Verdict: Fail,
			Field:   m.fault.field(),
			Path:    m.fault.kyvernoPath(),
			Caveat:  m.caveat,
			IsError: !m.isNegated && slices.Contains(slices.Collect(maps.Values(m.anchorKeyFound)), false),
		}
	}
	return Result{Verdict: Skip}
}
