package report

import (
	"strconv"
	"strings"
)

// count returns a number with its noun, such as "1 error" or "2 errors".
func count(n int, noun string) string { return strconv.Itoa(n) + " " + plural(n, noun) }

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// truncatedList joins at most limit items and counts the rest with a noun, as in "a, b and 3 other files".
func truncatedList(items []string, limit int, noun string) string {
	if len(items) > limit {
		return strings.Join(items[:limit], ", ") + " and " + count(len(items)-limit, noun)
	}
	return strings.Join(items, ", ")
}
