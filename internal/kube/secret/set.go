package secret

import (
	"slices"
	"strconv"
	"strings"
)

// Set has secret values. It finds them in a time that does not grow with their number. The zero Set is empty.
type Set struct {
	values map[string]member
	// sizes has the lengths of the values by their first bytes, in rising order. It lacks the short values.
	sizes map[string][]int
	// starts says which bytes those start with, which spares most look-ups.
	starts    [256]bool
	hasShort  bool
	hasSpaces bool
	// spared is nil unless a builder knows where the values stand by chance.
	spared func() Fields
}

// member is one spelling of a value, or of a line of it.
type member struct {
	value string
	reach reach
}

// reach says where some text counts as a secret value. Each takes in those before it.
type reach int

const (
	// standingAlone is as a whole text, or between quotes.
	standingAlone reach = iota + 1
	// asWord is without a letter or a digit on either side.
	asWord
	anywhere
)

// NewSet makes a set that finds the values anywhere, unless they are short.
func NewSet(values []string) *Set {
	s := &Set{}
	s.Add(values...)
	return s
}

// Add also takes each line of a value alone, since YAML and templates indent them.
func (s *Set) Add(values ...string) {
	for _, value := range values {
		if len(strings.TrimSpace(value)) < ShortestMasked {
			s.add(value, standingAlone)
		} else {
			s.add(value, anywhere)
		}
	}
}

// AddWords takes values that may be ordinary words, of any length. They are not found within longer words.
func (s *Set) AddWords(words ...string) {
	for _, word := range words {
		s.add(word, asWord)
	}
}

func (s *Set) add(value string, reach reach) {
	if s.values == nil {
		s.values, s.sizes = map[string]member{}, map[string][]int{}
	}
	for _, text := range spellingsOf(value) {
		if text == "" || s.values[text].reach >= reach {
			continue
		}
		s.values[text] = member{value, reach}
		s.hasSpaces = s.hasSpaces || strings.Contains(text, " ")
		if len(text) < ShortestMasked {
			s.hasShort = true
			continue
		}
		start := text[:ShortestMasked]
		s.starts[start[0]] = true
		if at, known := slices.BinarySearch(s.sizes[start], len(text)); !known {
			s.sizes[start] = slices.Insert(s.sizes[start], at, len(text))
		}
	}
}

// spellingsOf gives the forms of a value that no decoding leads back from.
func spellingsOf(value string) []string {
	spellings := append(Lines(value), strings.TrimSpace(value))
	for _, text := range spellings {
		if strings.Contains(text, "  ") || strings.Contains(text, "\t") { // a message has single spaces
			spellings = append(spellings, strings.Join(strings.Fields(text), " "))
		}
	}
	if number, err := strconv.ParseFloat(value, 64); err == nil && number >= 1e6 { // Helm prints it as 1.234567e+06
		spellings = append(spellings, strconv.FormatFloat(number, 'e', -1, 64))
	}
	return spellings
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

// Cases gives a value as it is, in upper case and in lower case, which is what templates most often make of one.
// A short word in another case is more likely a part of some name.
func Cases(value string) []string {
	if len(value) < shortestPassword {
		return []string{value}
	}
	cases := []string{value, strings.ToUpper(value), strings.ToLower(value)}
	slices.Sort(cases)
	return slices.Compact(cases)
}

// Match is a value, and the stretch of some text in which it stands.
type Match struct {
	Value string
	// Text is what was found, without its escapings. It may be one line of the value.
	Text     string
	From, To int
}

// Find lists the values in a text, however they are escaped there.
func (s *Set) Find(text string) (matches []Match) {
	if len(s.values) == 0 {
		return nil
	}
	for _, r := range readingsOf(text, s.hasSpaces) {
		for _, found := range s.in(r.text) {
			spelling, at := r.text[found.from:found.to], r.original(found)
			matches = append(matches, Match{Value: s.values[spelling].value, Text: spelling, From: at.from, To: at.to})
		}
	}
	return matches
}

// IsIn reports whether a text holds any of the values.
func (s *Set) IsIn(text string) bool { return len(s.Find(text)) > 0 }

// in finds the values as they are.
func (s *Set) in(text string) (found []stretch) {
	try := func(at stretch) {
		if at.to <= len(text) && at.isWithin(s.values[text[at.from:at.to]].reach, text) {
			found = append(found, at)
		}
	}
	for at := 0; len(s.sizes) > 0 && at+ShortestMasked <= len(text); at++ {
		if !s.starts[text[at]] {
			continue
		}
		for _, size := range s.sizes[text[at:at+ShortestMasked]] {
			try(stretch{at, at + size})
		}
	}
	for at := 0; s.hasShort && at < len(text); at++ {
		for size := 1; size < ShortestMasked && (at == 0 || !isAlphanumeric(text[at-1])); size++ {
			try(stretch{at, at + size})
		}
	}
	return found
}

// isWithin reports whether a value of that reach counts at this stretch of a text.
func (s stretch) isWithin(reach reach, text string) bool {
	atStart, atEnd := s.from == 0, s.to == len(text)
	switch reach {
	case standingAlone:
		return atStart && strings.TrimSpace(text[s.to:]) == "" || !atStart && !atEnd && text[s.from-1] == '"' && text[s.to] == '"'
	case asWord:
		return (atStart || !isAlphanumeric(text[s.from-1])) && (atEnd || !isAlphanumeric(text[s.to]))
	}
	return reach == anywhere
}
