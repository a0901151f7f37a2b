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

// Texts are all that a build is made from, such as a chart's files and its values. They tell what it cannot give.
type Texts [][]byte

// HasWord reports whether a word stands alone in any of them.
func (t Texts) HasWord(word string) bool {
	return slices.ContainsFunc(t, func(text []byte) bool { return yamltext.HasWord(text, word) })
}

// Contain reports whether some text stands anywhere in them.
func (t Texts) Contain(part string) bool {
	return slices.ContainsFunc(t, func(text []byte) bool { return bytes.Contains(text, []byte(part)) })
}

// restOfKey matches what follows the group in a label such as argoproj.io/instance, and not in argoproj.io/v1alpha1.
var restOfKey = lazy.Regexp(`^/([a-uw-z]|v[a-z])`)

// mayGive looks for a kind and its group apart, since a template may take each from another file.
func (t Texts) mayGive(kind schema.GroupKind) bool {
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
	return u.Postponed.mayGive(kind) || len(u.Documents().Find(kind)) > 0
}

// FinishedBy gives a postponed unit the function that builds it in full.
func (u *Unit) FinishedBy(build func() (*Unit, error)) *Unit {
	return &Unit{Built: u.Built, Placement: u.Placement, finish: sync.OnceValues(build)}
}

// Finished is the unit itself, unless it is postponed. Then it is what a run without a focus would have built.
func (u *Unit) Finished() (*Unit, error) {
	if u.finish == nil {
		return u, nil
	}
	return u.finish()
}

// FinishedIfPossible is Finished for those who only consult a unit. An error is reported where it is built for its own sake.
func (u *Unit) FinishedIfPossible() *Unit {
	if finished, err := u.Finished(); err == nil {
		return finished
	}
	return u
}
