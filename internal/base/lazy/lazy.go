// Package lazy puts off work that most runs never need, since start-up is most of a small run.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles the expression on first use.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
