package classic

import "cmp"

// answer is yes, no, or unknown for a reason. An unknown part counts only where it decides the whole.
type answer struct {
	holds   bool
	unknown error
}

var (
	yes = answer{holds: true}
	no  = answer{}
)

func known(holds bool) answer { return answer{holds: holds} }

func maybe(reason error) answer { return answer{unknown: reason} }

func (a answer) not() answer {
	if a.unknown != nil {
		return a
	}
	return known(!a.holds)
}

func (a answer) and(b answer) answer {
	if a == no || b == no {
		return no
	}
	return answer{holds: a.holds && b.holds, unknown: cmp.Or(a.unknown, b.unknown)}
}

func (a answer) or(b answer) answer { return a.not().and(b.not()).not() }

// anyOf stops at the first yes.
func anyOf[T any](items []T, ask func(T) answer) answer {
	result := no
	for _, item := range items {
		if result = result.or(ask(item)); result == yes {
			break
		}
	}
	return result
}

// allOf stops at the first no.
func allOf[T any](items []T, ask func(T) answer) answer {
	return anyOf(items, func(item T) answer { return ask(item).not() }).not()
}
