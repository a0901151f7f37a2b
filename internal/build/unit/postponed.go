package unit

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Texts are all the inputs of a build, such as a chart's files and its values. They show which kinds it cannot produce.
type Texts [][]byte

// HasWord reports whether any of the texts contains the whole word.
func (t Texts) HasWord(word string) bool {
	return slices.ContainsFunc(t, func(text []byte) bool { return yamltext.HasWord(text, word) })
}

// Contains reports whether any of the texts contains the substring.
func (t Texts) Contains(substring string) bool {
	return slices.ContainsFunc(t, func(text []byte) bool { return bytes.Contains(text, []byte(substring)) })
}

// restOfKey matches what follows the group in a label such as argoproj.io/instance, and not in argoproj.io/v1alpha1.
var restOfKey = lazy.Regexp(`^/([a-uw-z]|v[a-z])`)

// mayProduce reports whether a build of the texts may produce a kind.
// It looks for the kind and its group separately, since a template may take each from another file.
func (t Texts) mayProduce(kind schema.GroupKind) bool {
	namesGroup := func(text []byte) bool {
		for {
			_, rest, found := bytes.Cut(text, []byte(kind.Group))
			if !found || !restOfKey().Match(rest) {
				return found
			}
			text = rest
		}
	}
	if kind.Group == "" {
		return t.HasWord(kind.Kind)
	}
	// A template may capitalize a key of its values.
	hasAsKey := func(text []byte) bool {
		return bytes.Contains(bytes.ToLower(text), []byte(strings.ToLower(kind.Kind)+":"))
	}
	return slices.ContainsFunc(t, namesGroup) && (t.HasWord(kind.Kind) || slices.ContainsFunc(t, hasAsKey))
}

// IsPostponed reports whether some of the build is yet to be made, so that nothing but its Reads is complete.
func (b Built) IsPostponed() bool { return len(b.Postponed) > 0 }

// MayHave is false only if the finished unit has no object of a kind.
func (u *Unit) MayHave(kind schema.GroupKind) bool {
	return u.Postponed.mayProduce(kind) || len(u.Documents().Find(kind)) > 0
}

// WithFinisher returns the postponed unit with the function that builds it in full.
func (u *Unit) WithFinisher(build func() (*Unit, error)) *Unit {
	return &Unit{Built: u.Built, Placement: u.Placement, finish: sync.OnceValues(build)}
}

// Finished returns the unit itself, unless it is postponed. Then it builds the unit as a run without a focus would.
func (u *Unit) Finished() (*Unit, error) {
	if u.finish == nil {
		return u, nil
	}
	return u.finish()
}

// FinishedIfPossible is like Finished, but returns the postponed unit on an error. It is for callers that only
// consult the unit: the error is reported where the unit is built for its own sake.
func (u *Unit) FinishedIfPossible() *Unit {
	if finished, err := u.Finished(); err == nil {
		return finished
	}
	return u
}
