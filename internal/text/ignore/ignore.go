// Package ignore finds the "# slipway:ignore RULE" comments of a file, and the lines that each exempts.
// It goes by indentation and needs no parser, so it also reads templates and broken YAML.
package ignore

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Marker is the text that every ignore comment contains.
const Marker = "slipway:ignore"

// Comment is one ignore comment.
type Comment struct {
	// Patterns are the names of the rules to ignore, in which * matches anything.
	Patterns []string
	// From and To are the comment's offsets in the text.
	From, To int
	// Exempts is the lines that the comment applies to. It is zero if no field follows the comment.
	Exempts Lines
	// InText is set for a comment in a | or > block that need not be YAML, such as a script.
	// Such a comment exempts nothing outside the block.
	InText bool
}

// Lines is a range of lines, which includes both ends. The first line is 1.
type Lines struct{ First, Last int }

// MayBeIn is a quick test that is true for any text with an ignore comment.
func MayBeIn(text []byte) bool { return bytes.Contains(text, []byte(Marker)) }

// Find lists the comments in the order of the text.
func Find(text []byte) []Comment {
	if !MayBeIn(text) {
		return nil
	}
	s := scanner{}
	s.scan(split(string(text)))
	return s.comments
}

var (
	directive = lazy.Regexp(`#\s*` + Marker + `(?:$|[\s:=]+)(.*)`)
	ruleName  = lazy.Regexp(`^[a-z*-]+/[a-z*-]+$`)
)

// patternsIn parses the comma-separated list that follows the marker.
// A word after the list starts a free-form reason, unless it looks like a rule's name.
func patternsIn(rest string) (patterns []string) {
	rest, _, _ = strings.Cut(rest, "#")
	expected := true
	for word := range strings.FieldsSeq(strings.ReplaceAll(rest, ",", " , ")) {
		switch {
		case word == ",":
		case expected || ruleName().MatchString(word):
			patterns = append(patterns, word)
		default:
			return patterns
		}
		expected = word == ","
	}
	return patterns
}

// Index maps each pattern to the lines that are exempt from it, sorted and without overlaps.
type Index map[string][]Lines

// NewIndex indexes the comments of one file.
func NewIndex(comments []Comment) Index {
	index := Index{}
	for _, comment := range comments {
		for _, pattern := range comment.Patterns {
			index[pattern] = append(index[pattern], comment.Exempts)
		}
	}
	for pattern, ranges := range index {
		slices.SortFunc(ranges, func(a, b Lines) int { return a.First - b.First })
		merged := ranges[:1]
		for _, lines := range ranges[1:] {
			if last := &merged[len(merged)-1]; lines.First <= last.Last {
				last.Last = max(last.Last, lines.Last)
			} else {
				merged = append(merged, lines)
			}
		}
		index[pattern] = merged
	}
	return index
}

// Exempts reports whether a line is exempt from any pattern for which covers is true.
func (index Index) Exempts(line int, covers func(pattern string) bool) bool {
	for pattern, ranges := range index {
		i := sort.Search(len(ranges), func(i int) bool { return ranges[i].Last >= line })
		if line > 0 && i < len(ranges) && ranges[i].First <= line && covers(pattern) {
			return true
		}
	}
	return false
}
