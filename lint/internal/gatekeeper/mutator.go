package gatekeeper

import (
	"errors"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// mutator has the fields of a Gatekeeper mutator that decide which objects and keys it may change.
type mutator struct {
	// ApplyTo is absent from an AssignMetadata, which applies to all kinds.
	ApplyTo  applyTo `json:"applyTo"`
	Match    match   `json:"match"`
	Location string  `json:"location"`
}

var mutatorOf = check.PerText(specOf[mutator])

var errMutation = errors.New("mutations by Gatekeeper are not run")

func (m *mutator) mayChange(r review) bool {
	return (m.ApplyTo == nil || m.ApplyTo.has(r.Kind)) && m.Match.matches(r) != policy.No
}

// allContainers matches the step [name: *] in a mutator's location. A step that names one container would add that
// container if it is absent.
var allContainers = lazy.Regexp(`\[\s*name\s*:\s*\*\s*]`)

// keys returns the keys that the mutator may set.
func (m *mutator) keys() policy.Keys {
	path := allContainers().ReplaceAllString(m.Location, ".0")
	if strings.ContainsAny(path, `["'`) && !strings.HasPrefix(path, "metadata.") {
		return policy.AnyKey
	}
	return policy.KeysOfPointer(strings.ReplaceAll(path, ".", "/"))
}

func (in *installation) mutatorFor(m *mutator) func(*policy.Request) policy.Result {
	return func(r *policy.Request) policy.Result {
		if m.mayChange(review{Request: r}) && in.mutating.receives(r) != policy.No {
			return policy.Result{NotRun: errMutation, MaySet: m.keys()}
		}
		return policy.Result{}
	}
}
