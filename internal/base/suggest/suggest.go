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
	written := strings.ToLower(strings.TrimSpace(name))
	best := ""
	bestDistance := maxTypos(written) + 1
	for _, candidate := range candidates {
		if candidate == name || abs(len(candidate)-len(written)) > bestDistance {
			continue
		}
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(written, lower)
		if distance == 2 && sameLetters(written, lower) {
			distance = 1 // two letters swapped are one typo
		}
		if distance > bestDistance || distance > maxTyposInDifferingWords(written, lower) {
			continue
		}
		if shareOnlySuffix(written, lower) {
			continue
		}
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// maxTypos returns how many typos a text can have and still be recognizable.
func maxTypos(text string) int { return min(3, max(1, len(text)/3)) }

// maxTyposInDifferingWords is like maxTypos, but counts only the words in which two names differ.
// A long shared word must not make ci-secret a typo for mail-secret.
func maxTyposInDifferingWords(written, candidate string) int {
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_./", r) }
	words := strings.FieldsFunc(written, isSeparator)
	others := strings.FieldsFunc(candidate, isSeparator)
	if len(words) != len(others) {
		return maxTypos(written)
	}
	var own string
	for i, word := range words {
		if word != others[i] {
			own += word
		}
	}
	return maxTypos(cmp.Or(own, written))
}

// shareOnlySuffix reports whether two names share only their end: they start with unrelated words,
// as dbPassword and mqPassword do, or one of them has an extra word in front.
func shareOnlySuffix(a, b string) bool {
	a, b = trimCommonSuffix(a, b)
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

// IsQuestion reports whether a help text suggests a similar name.
func IsQuestion(help string) bool { return strings.Contains(help, "did you mean ") }

// Hint is DidYouMean with a separator in front, for the end of an error message.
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

// OneOf returns an error unless a setting's value is empty or among the allowed values.
func OneOf[T ~string](setting string, value T, allowed ...string) error {
	if value == "" || slices.Contains(allowed, string(value)) {
		return nil
	}
	last := len(allowed) - 1
	others := strings.Join(allowed[:last], ", ")
	return fmt.Errorf("%s is %q, but must be %s or %s", setting, value, others, allowed[last])
}
