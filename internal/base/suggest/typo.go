package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Typo returns the candidate that name can only be a misspelling of, or "". It is
// stricter than Nearest, for where the candidates may be incomplete and the answer makes an error.
func Typo(name string, candidates []string) string {
	near := typosOf(name, candidates)
	if nearest := Nearest(name, near); nearest != "" || len(near) == 0 {
		return nearest
	}
	return near[0]
}

// OnlyTypo is Typo, but gives "" if name could be a misspelling of several candidates.
func OnlyTypo(name string, candidates []string) string {
	if near := typosOf(name, candidates); len(near) == 1 {
		return near[0]
	}
	return ""
}

func typosOf(name string, candidates []string) (near []string) {
	for _, candidate := range candidates {
		if candidate == name {
			return nil
		}
		if isTypo(lettersOf(name), lettersOf(candidate)) {
			near = append(near, candidate)
		}
	}
	return near
}

// lettersOf drops what differs between the styles of writing a name: case, hyphens and underscores.
func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// shortestWithTwoTypos is the length from which two typos still leave no doubt about the name.
const shortestWithTwoTypos = 9

func isTypo(typed, meant string) bool {
	a, b := differingParts(typed, meant)
	longer := max(len(a), len(b))
	switch {
	case longer == 0:
		return typed != ""
	case len(meant) < 3:
		return false
	case digitsOf(typed) != digitsOf(meant):
		return false // http3 is the successor of http2
	case longer == 1:
		return true
	case longer == 2:
		return len(a) == len(b) && sameLetters(a, b) // any other change of two letters makes a word, as from min to max
	}
	return len(meant) >= shortestWithTwoTypos && levenshtein.ComputeDistance(a, b) <= 2
}

// differingParts cuts off the start and the end that two names share.
func differingParts(a, b string) (string, string) {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

func digitsOf(name string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, name)
}
