package policy

import (
	"errors"
	"testing"
)

func TestAnswer(t *testing.T) {
	maybe := Maybe(errors.New("it is not known"))
	for _, test := range []struct{ a, b, and, or Answer }{
		{Yes, Yes, Yes, Yes},
		{Yes, No, No, Yes},
		{No, No, No, No},
		{Yes, maybe, maybe, Yes},
		{No, maybe, No, maybe},
		{maybe, maybe.Not(), maybe, maybe},
	} {
		same := func(a Answer) Answer { return a }
		for _, pair := range [][]Answer{{test.a, test.b}, {test.b, test.a}} {
			if all, some := AllOf(pair, same), AnyOf(pair, same); all != test.and || some != test.or {
				t.Errorf("%v: all is %v, and any is %v", pair, all, some)
			}
		}
	}
}
