package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Typo returns the candidate that name is certainly a misspelling of, or "". It is stricter than Nearest,
// for callers whose candidates may be incomplete and who report a match as an error.
func Typo(name string, candidates []string) string {
	near := typosOf(name, candidates)
	if nearest := Nearest(name, near); nearest != "" || len(near) == 0 {
		return nearest
	}
	return near[0]
}

// OnlyTypo is like Typo, but returns "" if name could be a misspelling of several candidates.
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

// minLengthForTwoTypos is the length from which a name is still unmistakable with two typos.
const minLengthForTwoTypos = 9

func isTypo(written, meant string) bool {
	a, b := differingParts(written, meant)
	longer := max(len(a), len(b))
	switch {
	case longer == 0:
		return written != ""
	case len(meant) < 3:
		return false
	case digitsOf(written) != digitsOf(meant):
		return false // http3 is the successor of http2
	case longer == 1:
		return true
	case longer == 2:
		// Only a swap is a typo. Any other change of two letters may make a real word, as from min to max.
		return len(a) == len(b) && sameLetters(a, b)
	}
	return len(meant) >= minLengthForTwoTypos && levenshtein.ComputeDistance(a, b) <= 2
}

// differingParts cuts off the prefix and the suffix that two names share.
func differingParts(a, b string) (string, string) {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return trimCommonSuffix(a, b)
}

func trimCommonSuffix(a, b string) (string, string) {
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
