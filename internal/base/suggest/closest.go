package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the name that is nearest to a pattern, however far that is. names must not be empty.
// The pattern may use * as a wildcard, and may leave out the start and the end of the name.
func Closest(pattern string, names []string) string {
	// A candidate has three edit distances from the pattern, in the order of their weight.
	type candidate struct {
		name    string
		inParts int // of the pattern's parts, each from its best match within the name
		atEnd   int // of the last words
		asWhole int
	}
	var candidates []candidate
	for _, name := range names {
		c := candidate{name: name, asWhole: levenshtein.ComputeDistance(pattern, name)}
		for part := range strings.SplitSeq(strings.ToLower(pattern), "*") {
			c.inParts += distanceWithin(part, strings.ToLower(name))
		}
		c.atEnd = levenshtein.ComputeDistance(lastWord(pattern), lastWord(name))
		candidates = append(candidates, c)
	}
	return slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.inParts-b.inParts, a.atEnd-b.atEnd, a.asWhole-b.asWhole)
	}).name
}

func lastWord(text string) string { return text[strings.LastIndexAny(text, " /*")+1:] }

// distanceWithin returns the least number of edits that make part a substring of text.
func distanceWithin(part, text string) int {
	// endingAt[j] is the distance between the part so far and the best substring of text that ends at j.
	endingAt := make([]int, len(text)+1)
	for i := range len(part) {
		diagonal := endingAt[0]
		endingAt[0]++
		for j := range len(text) {
			if part[i] != text[j] {
				diagonal++
			}
			above := endingAt[j+1]
			endingAt[j+1] = min(diagonal, above+1, endingAt[j]+1)
			diagonal = above
		}
	}
	return slices.Min(endingAt)
}
