package yamltext

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// Document is a stretch of a source: a lead, which is its "---" line if it has
// one, and a body. A source's documents cover all of its text.
type Document struct {
	Source *Source

	start, body, end int
	// line and column are the body's distance from the top left of the source.
	line, column int32
}

// Body is the document's text after its separator line.
func (d *Document) Body() []byte { return d.Source.Text[d.body:d.end] }

// Start is where the document, with its separator line, starts in the source's text.
func (d *Document) Start() int { return d.start }

// Offset is where the body starts in the source's text.
func (d *Document) Offset() int { return d.body }

func (d *Document) lead() []byte { return d.Source.Text[d.start:d.body] }

// Documents splits the source. YAML forbids "---" and "..." at the start of a
// line even within a scalar, so this needs no parser, and a fault in one
// document cannot reach the next. Empty documents in a row become one, so that any number costs little.
func (s *Source) Documents() []*Document {
	var documents []*Document
	current := Document{Source: s}
	offset, number := 0, int32(0)
	afterVoid := false
	endCurrent := func() {
		current.end = offset
		void := isVoid(s.Text[current.start:offset])
		if void && afterVoid {
			documents[len(documents)-1].end = offset
		} else {
			documents = appendValues(documents, current)
		}
		afterVoid = void
	}
	for line := range bytes.Lines(s.Text) {
		if rest, ok := cutMarker(line); ok {
			if offset > 0 {
				endCurrent()
			}
			current = Document{Source: s, start: offset, body: offset, line: number}
			if isComment(rest) {
				current.body, current.line = offset+len(line), number+1
			}
			// Files that were joined with cat keep their marks.
			if bytes.HasPrefix(s.Text[current.body:], byteOrderMark) {
				current.body += len(byteOrderMark)
			}
		}
		offset, number = offset+len(line), number+1
	}
	endCurrent()
	return documents
}

func startsLikeMarker(text []byte) bool {
	return len(text) >= 3 && (string(text[:3]) == "---" || string(text[:3]) == "...")
}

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
			d.line, d.column = d.line+int32(lines), 0
		}
		d.column += int32(utf8.RuneCount(text[bytes.LastIndexByte(text, '\n')+1:]))
		d.start, d.body = first.end, first.end
	}
}

// firstValueEnd is where a second JSON object starts, or -1 if none does.
func firstValueEnd(text []byte) int {
	start := skipSpace(text, 0)
	if !bytes.HasPrefix(text[start:], []byte("{")) {
		return -1
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.Decode(&struct{}{}) != nil {
		// A broken value ends where the next line opens one.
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

// Mentions reports whether word stands alone somewhere in the document.
func (d *Document) Mentions(word string) bool { return HasWord(d.Body(), word) }

// HasWord is Mentions for any text.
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
		if rest := bytes.TrimPrefix(after, []byte("List")); (i == 0 || !isLetter(text[i-1])) && (len(rest) == 0 || !isLetter(rest[0])) {
			return true
		}
		text = after
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func skipSpace(text []byte, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}
