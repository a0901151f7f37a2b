package policy

import (
	"cmp"
)

// Answer is a three-valued boolean: Yes, No, or unknown for a reason.
// An unknown operand makes a result unknown only if the other operands do not decide it.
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

// Known returns Yes or No.
func Known(holds bool) Answer { return Answer{holds: holds} }

// Maybe returns an unknown answer.
func Maybe(reason error) Answer { return Answer{Unknown: reason} }

// AnswerOf converts the results of a function that returns an error if it cannot decide.
func AnswerOf(holds bool, unknown error) Answer {
	return Answer{holds: holds && unknown == nil, Unknown: unknown}
}

// Not swaps Yes and No, and leaves an unknown answer as it is.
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

// AnyOf combines the answers for all items with Or. It stops at the first Yes.
func AnyOf[T any](items []T, ask func(T) Answer) Answer {
	result := No
	for _, item := range items {
		if result = result.Or(ask(item)); result == Yes {
			break
		}
	}
	return result
}

// AllOf combines the answers for all items with And. It stops at the first No.
func AllOf[T any](items []T, ask func(T) Answer) Answer {
	return AnyOf(items, func(item T) Answer { return ask(item).Not() }).Not()
}
