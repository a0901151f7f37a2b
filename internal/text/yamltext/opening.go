package yamltext

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// Opening says how a document is separated from the previous one. kubectl does not accept all that YAML allows.
type Opening int

const (
	// Usual is a document at the start of the source, after a line with only "---", or within a JSON stream.
	Usual Opening = iota
	// AfterEndMarker is a document after "...", with no "---".
	AfterEndMarker
	// OnStartMarker is a document that starts on the same line as "---".
	OnStartMarker
	// AfterDirective is a document after a line such as "%YAML 1.2" and then "---".
	AfterDirective
	// BesideLoneReturn is a document whose "---" has a lone carriage return before or after it.
	// kubectl and kustomize look for that marker only between line feeds.
	BesideLoneReturn
)

// Opening says how the document starts.
func (d *Document) Opening() Opening {
	line, _, _ := bytes.Cut(d.Source.Text[d.start:d.end], []byte("\n"))
	_, isMarker := cutMarker(line)
	switch {
	case !isMarker:
		return Usual
	case line[0] == '.':
		return AfterEndMarker
	case d.body == d.start:
		return OnStartMarker
	case d.start > 0 && d.Source.Saved()[d.start-1] == '\r':
		if isEmptyDocument(d.Source.Text[:d.start]) {
			return Usual // the first document needs no marker
		}
		return BesideLoneReturn
	case d.sharesLineOfMarker():
		return BesideLoneReturn
	case d.directive() >= 0:
		return AfterDirective
	}
	return Usual
}

// OpeningSpan returns the line that decides the Opening: the directive if there is one, or else the marker.
func (d *Document) OpeningSpan() Span {
	from := d.start
	if d.Opening() == AfterDirective {
		from = d.directive()
	}
	// The line is no part of the body, so it gets a document of its own.
	text := d.Source.Text
	end := LineEnd(text, from)
	line := int(d.line) - bytes.Count(text[from:d.body], []byte("\n"))
	alone := &Document{Source: d.Source, start: from, body: from, end: end, line: int32(line)}
	return Span{Document: alone, To: end - from, Line: line + 1, Column: 1}
}

// sharesLineOfMarker reports whether kubectl would read the start of the body as part of the "---" line.
func (d *Document) sharesLineOfMarker() bool {
	saved := d.Source.Saved()
	if saved[d.body-1] != '\r' {
		return false
	}
	line, _, _ := bytes.Cut(saved[d.start+len("---"):], []byte("\n"))
	rest := bytes.TrimSpace(line)
	return len(rest) > 0 && (d.start > 0 || rest[0] != '#') // a first line with a comment is passed on whole
}

// directive returns the offset of the directives before the document, if kubectl would read them
// as a document of their own. Otherwise it returns -1.
func (d *Document) directive() int {
	before := d.Source.Text[:d.start]
	first, previousLine := finalDirectives(before)
	if previousLine != nil && !bytes.HasPrefix(previousLine, []byte("---")) {
		return -1 // kubectl reads no further than the end of the previous document
	}
	return first
}

// finalDirectives returns the offset of the directives at the end of text, or -1 if there are none.
// It also returns the last line that has a marker or content.
func finalDirectives(text []byte) (first int, previousLine []byte) {
	first = -1
	for end := len(text); end > 0; {
		start := lineStart(text, end-1)
		switch line := text[start:end]; {
		case isDirective(line):
			first = start
		case !isComment(line):
			return first, line
		}
		end = start
	}
	return first, nil
}

// leadingDirective returns the offset of a directive that only comments precede, or -1.
func leadingDirective(text []byte) int {
	at := 0
	for line := range bytes.Lines(text) {
		if isDirective(line) {
			return at
		}
		if !isComment(line) {
			break
		}
		at += len(line)
	}
	return -1
}

func isDirective(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("%YAML")) || bytes.HasPrefix(line, []byte("%TAG"))) && !hidesContent(line)
}

// isComment reports whether line is a comment or blank.
// A comment does not count if content follows it after an unusual line break.
func isComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#' && !hidesContent(line)
}

// unusualBreaks end a line for a YAML parser, but not for an editor or for code that splits a file into documents.
const unusualBreaks = "\u0085\u2028\u2029"

func isUnusualBreak(r rune) bool { return r >= utf8.RuneSelf && strings.ContainsRune(unusualBreaks, r) }

// hidesContent reports whether anything but comments follows an unusual break within line.
func hidesContent(line []byte) bool {
	first := bytes.IndexFunc(line, isUnusualBreak)
	if first < 0 {
		return false
	}
	hidden := bytes.FieldsFunc(line[first:], isUnusualBreak)
	return slices.ContainsFunc(hidden, func(part []byte) bool { return !isComment(part) })
}
