package yamltext

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// Document is one YAML document of a source. It consists of a lead, which is its "---" line
// if it has one, and a body. A source's documents cover all of its text.
type Document struct {
	Source *Source

	// start, body and end are offsets in the source's text. The lead lies between start and body.
	start, body, end int
	// line and column are where the body starts in the source, counted from 0.
	line, column int32
}

// Body returns the document's text after its separator line.
func (d *Document) Body() []byte { return d.Source.Text[d.body:d.end] }

// Start returns the offset in the source's text at which the document starts, with its separator line.
func (d *Document) Start() int { return d.start }

// Offset returns the offset in the source's text at which the body starts.
func (d *Document) Offset() int { return d.body }

func (d *Document) lead() []byte { return d.Source.Text[d.start:d.body] }

// Documents splits the source. YAML forbids "---" and "..." at the start of a line even within a
// scalar, so this needs no parser, and a fault in one document cannot reach the next.
// Consecutive empty documents are merged into one, so that any number of them costs little.
func (s *Source) Documents() []*Document {
	var documents []*Document
	current := Document{Source: s}
	offset := 0
	number := int32(0)
	afterEmpty := false
	endCurrent := func() {
		current.end = offset
		empty := isEmptyDocument(s.Text[current.start:offset])
		if empty && afterEmpty {
			documents[len(documents)-1].end = offset
		} else {
			documents = appendValues(documents, current)
		}
		afterEmpty = empty
	}
	for line := range bytes.Lines(s.Text) {
		if rest, ok := cutMarker(line); ok {
			if offset > 0 {
				endCurrent()
			}
			current = Document{Source: s, start: offset, body: offset, line: number}
			if isComment(rest) {
				current.body = offset + len(line)
				current.line = number + 1
			}
			// Files that were joined with cat keep their byte-order marks.
			if bytes.HasPrefix(s.Text[current.body:], byteOrderMark) {
				current.body += len(byteOrderMark)
			}
		}
		offset += len(line)
		number++
	}
	endCurrent()
	return documents
}

func startsLikeMarker(text []byte) bool {
	return len(text) >= 3 && (string(text[:3]) == "---" || string(text[:3]) == "...")
}

// cutMarker reports whether line starts with the marker "---" or "...", and returns what follows the marker.
func cutMarker(line []byte) (rest []byte, ok bool) {
	if !startsLikeMarker(line) {
		return nil, false
	}
	next, _ := utf8.DecodeRune(line[3:])
	return line[3:], len(line) == 3 || isSpace(line[3]) || isUnusualBreak(next)
}

// appendValues adds d, or one document for each value if d is a JSON stream.
func appendValues(documents []*Document, d Document) []*Document {
	for {
		cut := firstValueEnd(d.Body())
		if cut < 0 {
			return append(documents, &d)
		}
		first := d
		first.end = d.body + cut
		documents = append(documents, &first)
		text := first.Body()
		if lines := bytes.Count(text, []byte("\n")); lines > 0 {
			d.line += int32(lines)
			d.column = 0
		}
		d.column += int32(utf8.RuneCount(text[bytes.LastIndexByte(text, '\n')+1:]))
		d.start, d.body = first.end, first.end
	}
}

// firstValueEnd returns the offset at which a second JSON object starts, or -1 if there is none.
func firstValueEnd(text []byte) int {
	start := skipSpace(text, 0)
	if !bytes.HasPrefix(text[start:], []byte("{")) {
		return -1
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.Decode(&struct{}{}) != nil {
		// Assume that a broken value ends at the next line that opens an object.
		if next := bytes.Index(text[start:], []byte("\n{\"")); next >= 0 {
			return start + next + 1
		}
		return -1
	}
	if next := skipSpace(text, int(decoder.InputOffset())); next < len(text) && text[next] == '{' {
		return next
	}
	return -1
}

// Mentions reports whether the document's text contains word, as HasWord defines it.
func (d *Document) Mentions(word string) bool { return HasWord(d.Body(), word) }

// HasWord reports whether text contains word, or word+"List", with no letter directly before or after it.
func HasWord(text []byte, word string) bool {
	if word == "" {
		return false
	}
	for {
		i := bytes.Index(text, []byte(word))
		if i < 0 {
			return false
		}
		after := text[i+len(word):]
		// A list of a kind, such as NamespaceList, need not name its items' kind.
		rest := bytes.TrimPrefix(after, []byte("List"))
		startsWord := i == 0 || !isLetter(text[i-1])
		if startsWord && (len(rest) == 0 || !isLetter(rest[0])) {
			return true
		}
		text = after
	}
}
