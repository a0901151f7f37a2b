package policy

import (
	"cmp"
	"errors"
)

// Answer is Yes, No, or unknown for a reason. An unknown part counts only where it decides the whole.
type Answer struct {
	holds bool
	// Unknown is nil for Yes and No.
	Unknown error
}

// The zero Answer is No.
var (
	Yes = Answer{holds: true}
	No  = Answer{}
)

// Known gives Yes or No.
func Known(holds bool) Answer { return Answer{holds: holds} }

// Maybe gives an unknown answer.
func Maybe(reason error) Answer { return Answer{Unknown: reason} }

// AnswerOf takes the results of a function that fails if it cannot tell.
func AnswerOf(holds bool, unknown error) Answer {
	return Answer{holds: holds && unknown == nil, Unknown: unknown}
}

// Not leaves an unknown answer as it is.
func (a Answer) Not() Answer { return AnswerOf(!a.holds, a.Unknown) }

// And is No if either is, even if the other is unknown.
func (a Answer) And(b Answer) Answer {
	if a == No || b == No {
		return No
	}
	return AnswerOf(true, cmp.Or(a.Unknown, b.Unknown))
}

// Or is Yes if either is, even if the other is unknown.
func (a Answer) Or(b Answer) Answer { return a.Not().And(b.Not()).Not() }

// AnyOf stops at the first Yes.
func AnyOf[T any](items []T, ask func(T) Answer) Answer {
	result := No
	for _, item := range items {
		if result = result.Or(ask(item)); result == Yes {
			break
		}
	}
	return result
}

// AllOf stops at the first No.
func AllOf[T any](items []T, ask func(T) Answer) Answer {
	return AnyOf(items, func(item T) Answer { return ask(item).Not() }).Not()
}

var errOpenPolicy = errors.New("it leaves its own namespace open")

// InOwnNamespace says whether a request goes to the namespace of a namespaced policy, which is empty if it is open.
// If both leave theirs open, they are taken to land in the same.
func (r *Request) InOwnNamespace(own string) Answer {
	switch {
	case r.Namespace == "":
		return No
	case own == "" && r.NamespaceKnown:
		return Maybe(errOpenPolicy)
	case own != "" && !r.NamespaceKnown:
		return Maybe(ErrOpenNamespace)
	}
	return Known(own == "" || own == r.Namespace)
}
