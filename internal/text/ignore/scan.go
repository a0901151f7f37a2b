package ignore

import (
	"slices"
	"strings"
)

// scanner makes one pass over the lines of a file, or of a block scalar in it.
type scanner struct {
	lexer
	comments []Comment
	// nested is set if the lines are those of a block scalar.
	nested bool
	// waiting contains the indexes of the comments whose field has not begun yet.
	waiting []int
	// open contains the fields that have begun and not ended, the outermost first.
	open []field
	// last is the number of the latest line with content.
	last int
}

// field is a key or a list item with ignore comments above it.
type field struct {
	line
	comments []int
}

// contains reports whether a later line is within the field. A list's items may have the same indentation as its key.
func (f field) contains(l line) bool {
	return l.depth() > f.depth() || l.depth() == f.depth() && l.isItem() && !f.isItem()
}

func (s *scanner) scan(lines []line) {
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if l.isSeparator() {
			s.endDocument()
			continue
		}
		if l.content == "" {
			continue
		}
		continues := s.inAction
		found := s.read(l)
		if found.comment != 0 && !continues && !l.isSilent() {
			s.enter(l)
		}
		if found.comment >= 0 {
			s.addComment(l, found.comment)
		}
		if found.startsBlock {
			block := blockAt(lines[i+1:], found.column)
			s.scanBlock(block, found.key)
			i += len(block)
		}
	}
	s.endDocument()
}

// enter handles a line with content, which may end some fields and begin a new one.
func (s *scanner) enter(l line) {
	for len(s.open) > 0 && !s.open[len(s.open)-1].contains(l) {
		s.closeField()
	}
	if s.waiting != nil {
		s.open = append(s.open, field{l, s.waiting})
		s.waiting = nil
	}
	s.last = l.number
}

func (s *scanner) closeField() {
	f := s.open[len(s.open)-1]
	for _, i := range f.comments {
		s.comments[i].Exempts = Lines{f.number, s.last}
	}
	s.open = s.open[:len(s.open)-1]
}

func (s *scanner) endDocument() {
	for len(s.open) > 0 {
		s.closeField()
	}
	s.lexer = lexer{}
	s.waiting = nil
}

// addComment records the comment at an offset of the line's content, if it is an ignore comment.
func (s *scanner) addComment(l line, at int) {
	text := l.content[at:]
	match := directive().FindStringSubmatchIndex(text)
	// A line that was commented out may still end in the comment that it had.
	if match == nil || at == 0 && strings.Trim(text[:match[0]], "#") != "" {
		return
	}
	comment := Comment{
		Patterns: patternsIn(text[match[2]:]),
		From:     l.offset + at + match[0],
		To:       l.offset + len(l.content),
	}
	if at == 0 {
		s.waiting = append(s.waiting, len(s.comments))
	} else {
		comment.Exempts = Lines{l.number, l.number}
	}
	s.comments = append(s.comments, comment)
}

// blockAt returns the leading lines that belong to a block scalar whose key is at column.
func blockAt(lines []line, column int) []line {
	size, indent := 0, 0
	for i, l := range lines {
		if l.content == "" || l.isSilent() {
			continue
		}
		if l.depth() <= column || l.isComment() && l.indent < indent {
			break
		}
		if size == 0 {
			indent = l.depth()
		}
		size = i + 1
	}
	return lines[:size]
}

// scanBlock reads a block scalar as YAML, since findings may be in an inline patch or in a chart's values.
func (s *scanner) scanBlock(block []line, key string) {
	if len(block) == 0 {
		return
	}
	s.last = block[len(block)-1].number
	if s.nested || !slices.ContainsFunc(block, func(l line) bool { return strings.Contains(l.content, Marker) }) {
		return
	}
	inner := scanner{nested: true}
	inner.scan(block)
	for _, comment := range inner.comments {
		comment.InText = key != "patch" && key != "values"
		s.comments = append(s.comments, comment)
	}
}
