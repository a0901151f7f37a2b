// Package suggest finds the name that a user probably meant.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that is a likely typo away from name, or "".
func Nearest(name string, candidates []string) string {
	typed := strings.ToLower(strings.TrimSpace(name))
	best, bestDistance := "", typosIn(typed)+1
	for _, candidate := range candidates {
		if candidate == name || abs(len(candidate)-len(typed)) > bestDistance {
			continue
		}
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(typed, lower)
		if distance == 2 && sameLetters(typed, lower) {
			distance = 1 // two letters swapped are one typo
		}
		if distance > bestDistance || distance > typosInOwnWords(typed, lower) || onlyEndAlike(typed, lower) {
			continue
		}
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// typosIn is how many typos still leave a text recognisable.
func typosIn(text string) int { return min(3, max(1, len(text)/3)) }

// typosInOwnWords leaves out the words that two names share, which do not make ci-secret a typo for mail-secret.
func typosInOwnWords(typed, candidate string) int {
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_./", r) }
	words, others := strings.FieldsFunc(typed, isSeparator), strings.FieldsFunc(candidate, isSeparator)
	if len(words) != len(others) {
		return typosIn(typed)
	}
	var own string
	for i, word := range words {
		if word != others[i] {
			own += word
		}
	}
	return typosIn(cmp.Or(own, typed))
}

// onlyEndAlike reports whether two names start with quite different words, as dbPassword and mqPassword do, or one with a word more.
func onlyEndAlike(a, b string) bool {
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) > 1 && !strings.ContainsAny(a, b)
}

// DidYouMean asks whether the user meant the nearest candidate, or returns "" if none is near.
func DidYouMean(name string, candidates []string) string {
	return Question(Nearest(name, candidates))
}

// Question asks whether the user meant name, or returns "" if there is none.
func Question(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", name)
}

// IsQuestion reports whether some help offers a near name.
func IsQuestion(help string) bool { return strings.Contains(help, "did you mean ") }

// Hint is DidYouMean for the end of an error message.
func Hint(name string, candidates []string) string {
	if question := DidYouMean(name, candidates); question != "" {
		return "; " + question
	}
	return ""
}

func sameLetters(a, b string) bool {
	x, y := []byte(a), []byte(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}

func abs(n int) int { return max(n, -n) }

// OneOf refuses a setting's value unless it is empty or among the allowed ones.
func OneOf[T ~string](setting string, value T, allowed ...string) error {
	if value == "" || slices.Contains(allowed, string(value)) {
		return nil
	}
	last := len(allowed) - 1
	return fmt.Errorf("%s is %q, but must be %s or %s", setting, value, strings.Join(allowed[:last], ", "), allowed[last])
}
