package secret

import (
	"slices"
	"strconv"
	"strings"
)

// Set is a set of secret values. The time to search a text does not grow with their number. The zero Set is empty.
type Set struct {
	// values maps each spelling to the value that it comes from.
	values map[string]member
	// sizes maps the first MinMaskedLength bytes of the spellings to their lengths, in ascending order.
	// Shorter spellings are not in it.
	sizes map[string][]int
	// starts says which bytes the keys of sizes start with, which avoids most look-ups.
	starts    [256]bool
	hasShort  bool
	hasSpaces bool
	// exempted returns the fields that contain a value only by coincidence. It is nil unless Exempt was called.
	exempted func() Fields
}

// member is the value that a spelling comes from, and how it is matched.
type member struct {
	value string
	mode  matchMode
}

// matchMode says where some text counts as a secret value. Each mode also matches what the ones before it do.
type matchMode int

const (
	// standingAlone matches the whole text, or the whole text between quotes.
	standingAlone matchMode = iota + 1
	// asWord matches where there is no letter or digit on either side.
	asWord
	anywhere
)

// NewSet returns a set with the values, as Add adds them.
func NewSet(values []string) *Set {
	s := &Set{}
	s.Add(values...)
	return s
}

// Add adds values that are matched anywhere, except that a short value must be a whole string.
// It also adds each line of a value, since YAML and templates indent lines.
func (s *Set) Add(values ...string) {
	for _, value := range values {
		if len(strings.TrimSpace(value)) < MinMaskedLength {
			s.add(value, standingAlone)
		} else {
			s.add(value, anywhere)
		}
	}
}

// AddWords adds values that may be ordinary words, of any length. They are not matched within longer words.
func (s *Set) AddWords(words ...string) {
	for _, word := range words {
		s.add(word, asWord)
	}
}

func (s *Set) add(value string, mode matchMode) {
	if s.values == nil {
		s.values = map[string]member{}
		s.sizes = map[string][]int{}
	}
	for _, text := range spellingsOf(value) {
		if text == "" || s.values[text].mode >= mode {
			continue
		}
		s.values[text] = member{value, mode}
		s.hasSpaces = s.hasSpaces || strings.Contains(text, " ")
		if len(text) < MinMaskedLength {
			s.hasShort = true
			continue
		}
		start := text[:MinMaskedLength]
		s.starts[start[0]] = true
		if at, known := slices.BinarySearch(s.sizes[start], len(text)); !known {
			s.sizes[start] = slices.Insert(s.sizes[start], at, len(text))
		}
	}
}

// spellingsOf returns a value and the forms of it that cannot be decoded back into it, such as its single lines.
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

// Lines returns the lines of a value that are long enough to be masked, with their spaces trimmed.
func Lines(value string) (lines []string) {
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= MinMaskedLength {
			lines = append(lines, line)
		}
	}
	return lines
}

// CaseVariants returns a value as it is, in upper case and in lower case, since templates often change the case.
// A short value is returned only as it is, since in another case it is more likely to be part of some name.
func CaseVariants(value string) []string {
	if len(value) < shortestPassword {
		return []string{value}
	}
	cases := []string{value, strings.ToUpper(value), strings.ToLower(value)}
	slices.Sort(cases)
	return slices.Compact(cases)
}

// Match is an occurrence of a value at the bytes From up to To of a text.
type Match struct {
	Value string
	// Text is what was found, unescaped. It may be one line of the value.
	Text     string
	From, To int
}

// Find lists the values in a text, however they are escaped there.
func (s *Set) Find(text string) (matches []Match) {
	if len(s.values) == 0 {
		return nil
	}
	for _, d := range decodingsOf(text, s.hasSpaces) {
		for _, found := range s.findLiteral(d.text) {
			spelling := d.text[found.from:found.to]
			at := d.original(found)
			matches = append(matches, Match{Value: s.values[spelling].value, Text: spelling, From: at.from, To: at.to})
		}
	}
	return matches
}

// IsIn reports whether a text contains any of the values.
func (s *Set) IsIn(text string) bool { return len(s.Find(text)) > 0 }

// findLiteral finds the values in a text without unescaping it.
func (s *Set) findLiteral(text string) (found []byteRange) {
	try := func(at byteRange) {
		if at.to <= len(text) && at.matches(s.values[text[at.from:at.to]].mode, text) {
			found = append(found, at)
		}
	}
	for at := 0; len(s.sizes) > 0 && at+MinMaskedLength <= len(text); at++ {
		if !s.starts[text[at]] {
			continue
		}
		for _, size := range s.sizes[text[at:at+MinMaskedLength]] {
			try(byteRange{at, at + size})
		}
	}
	for at := 0; s.hasShort && at < len(text); at++ {
		for size := 1; size < MinMaskedLength && (at == 0 || !isAlphanumeric(text[at-1])); size++ {
			try(byteRange{at, at + size})
		}
	}
	return found
}

// matches reports whether a value with the given mode counts at this range of a text.
func (r byteRange) matches(mode matchMode, text string) bool {
	atStart := r.from == 0
	atEnd := r.to == len(text)
	switch mode {
	case standingAlone:
		if atStart {
			return strings.TrimSpace(text[r.to:]) == ""
		}
		return !atEnd && text[r.from-1] == '"' && text[r.to] == '"'
	case asWord:
		return (atStart || !isAlphanumeric(text[r.from-1])) && (atEnd || !isAlphanumeric(text[r.to]))
	}
	return mode == anywhere
}
