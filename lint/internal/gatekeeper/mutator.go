package gatekeeper

import (
	"errors"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// mutator is what tells whether one of Gatekeeper's mutations may change an object.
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

// allContainers is a step of a location. One that names a container adds it, if it is not there.
var allContainers = lazy.Regexp(`\[\s*name\s*:\s*\*\s*]`)

// keys gives those that the mutator may set.
func (m *mutator) keys() policy.Keys {
	path := allContainers().ReplaceAllString(m.Location, ".0")
	if strings.ContainsAny(path, `["'`) && !strings.HasPrefix(path, "metadata.") {
		return policy.AnyKey
	}
	return policy.KeysOfPointer(strings.ReplaceAll(path, ".", "/"))
}

func (in *installation) mutatorFor(m *mutator) func(*policy.Request) policy.Result {
	return func(r *policy.Request) policy.Result {
		if m.mayChange(review{Request: r}) && in.mutating.takes(r) != policy.No {
			return policy.Result{NotRun: errMutation, MaySet: m.keys()}
		}
		return policy.Result{}
	}
}
