package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest is the name that a pattern comes nearest to, however far that is. There must be one.
// The pattern may have a * for anything, and may lack the start and the end of the name.
func Closest(pattern string, names []string) string {
	type candidate struct {
		name                    string
		inParts, atEnd, asWhole int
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

// distanceWithin is the least number of edits after which a part stands somewhere in a text.
func distanceWithin(part, text string) int {
	// endingAt has the distance of the part so far from the best stretch of the text that ends at each offset.
	endingAt := make([]int, len(text)+1)
	for i := range len(part) {
		diagonal := endingAt[0]
		endingAt[0]++
		for j := range len(text) {
			if part[i] != text[j] {
				diagonal++
			}
			diagonal, endingAt[j+1] = endingAt[j+1], min(diagonal, endingAt[j+1]+1, endingAt[j]+1)
		}
	}
	return slices.Min(endingAt)
}
