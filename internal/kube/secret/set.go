package secret

import (
	"slices"
	"strconv"
	"strings"
)

// Set finds secret values in any text, in a time that does not grow with their number.
type Set struct {
	values map[string]bool
	// sizes has the lengths of the values by their first bytes, in rising order.
	sizes map[string][]int
}

// NewSet takes each line of a value alone, since YAML and templates indent them.
func NewSet(values []string) *Set {
	s := &Set{values: map[string]bool{}, sizes: map[string][]int{}}
	for _, value := range values {
		s.values[value] = value != ""
		for _, line := range Lines(value) {
			quoted := strconv.Quote(line)
			s.add(line)
			if escaped := quoted[1 : len(quoted)-1]; escaped != line {
				s.add(escaped)
			}
		}
	}
	return s
}

func (s *Set) add(line string) {
	s.values[line] = true
	start := line[:ShortestMasked]
	if at, known := slices.BinarySearch(s.sizes[start], len(line)); !known {
		s.sizes[start] = slices.Insert(s.sizes[start], at, len(line))
	}
}

// Lines gives those lines of a value that are long enough to be masked, without the space around them.
func Lines(value string) (lines []string) {
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= ShortestMasked {
			lines = append(lines, line)
		}
	}
	return lines
}

// Mask replaces the values in some text. A short value is replaced only if it is the whole text.
func (s *Set) Mask(text string) string {
	if s.values[text] {
		return Masked
	}
	var masked strings.Builder
	done := 0
	for at := 0; at+ShortestMasked <= len(text); at++ {
		size := s.longestAtStart(text[at:])
		if size == 0 {
			continue
		}
		if at >= done { // else it overlaps the value before it
			masked.WriteString(text[done:at] + Masked)
		}
		done = max(done, at+size)
	}
	return masked.String() + text[done:]
}

func (s *Set) longestAtStart(text string) int {
	for _, size := range slices.Backward(s.sizes[text[:ShortestMasked]]) {
		if size <= len(text) && s.values[text[:size]] {
			return size
		}
	}
	return 0
}

// Sets mask the values of all their members.
type Sets []*Set

// Mask applies each set in turn.
func (sets Sets) Mask(text string) string {
	for _, set := range sets {
		text = set.Mask(text)
	}
	return text
}
