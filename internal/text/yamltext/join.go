package yamltext

import (
	"bytes"
	"slices"
	"strings"
)

// Piece is a document as it is to be written. It holds only the edits, so that a large input is not in memory twice.
type Piece struct {
	Document *Document
	// edits are sorted by offset.
	edits []edit
}

// Body returns the document's body with the edits applied.
func (p Piece) Body() []byte {
	body := p.Document.Body()
	if len(p.edits) == 0 {
		return body
	}
	return applyEdits(body, 0, len(body), p.edits)
}

// saved is like Body, but has the line breaks of the file.
func (p Piece) saved() []byte {
	d := p.Document
	if d.Source.saved == nil {
		return p.Body()
	}
	edits := slices.Clone(p.edits)
	if d.Source.endsLinesInReturns() {
		for i, e := range edits {
			edits[i].text = strings.ReplaceAll(e.text, "\n", "\r")
		}
	}
	return applyEdits(d.Source.saved[d.body:d.end], 0, d.end-d.body, edits)
}

// Join makes one stream of pieces, which may come from several sources and in
// any order. Documents that were neighbours keep their separator.
func Join(pieces []Piece) []byte { return join(pieces, func(Piece, int) {}) }

// Run is a stretch of a source's text that no edit touched: where it starts
// there, where it starts in the joined text, and its length.
type Run struct{ Old, New, Size int }

// JoinRuns is like Join for the pieces of one source, and also lists the runs that are unchanged.
func JoinRuns(pieces []Piece) (text []byte, runs []Run) {
	text = join(pieces, func(piece Piece, at int) {
		from := 0
		end := edit{from: len(piece.Document.Body())}
		for _, e := range slices.Concat(piece.edits, []edit{end}) {
			if e.from > from {
				runs = append(runs, Run{piece.Document.body + from, at, e.from - from})
			}
			at += max(0, e.from-from) + len(e.text)
			from = max(from, e.to)
		}
	})
	return text, runs
}

// endLine adds a line break unless the text is empty or ends in one.
func endLine(text []byte, eol string) []byte {
	if len(text) == 0 || text[len(text)-1] == '\n' || text[len(text)-1] == eol[len(eol)-1] {
		return text
	}
	return append(text, eol...)
}

// join implements Join. It calls placed with the offset at which each body starts in the result.
func join(pieces []Piece, placed func(piece Piece, at int)) (out []byte) {
	all := func(holds func(Piece) bool) bool {
		return !slices.ContainsFunc(pieces, func(p Piece) bool { return !holds(p) })
	}
	// kubectl reads a stream that starts with { as JSON, which has no separators.
	allJSON := all(Piece.fitsJSONStream)
	oneSource := all(func(p Piece) bool { return p.Document.Source == pieces[0].Document.Source })
	allReturns := all(func(p Piece) bool { return p.Document.Source.endsLinesInReturns() })
	for i, piece := range pieces {
		document := piece.Document
		eol := lineBreakOf(document.Source.Text)
		if allReturns {
			eol = "\r"
		}
		// kubectl splits a stream only at line feeds. So a file whose lines end in carriage returns
		// gets line feeds when it is joined with other files.
		var lead, body []byte
		if allReturns || !document.Source.endsLinesInReturns() {
			lead = document.Source.Saved()[document.start:document.body]
			body = piece.saved()
		} else {
			lead = document.lead()
			body = piece.Body()
		}
		follows := i > 0 && document.follows(pieces[i-1].Document)
		separated := bytes.HasPrefix(document.Source.Text[document.start:], []byte("---"))
		if !follows {
			out = endLine(out, eol)
		}
		switch {
		case allJSON, follows && (len(lead) > 0 || separated || oneSource):
		case i == 0 && document.hasNeedlessLead(lead) && !isFlow(piece.Body()):
			lead = nil // the file did not start with a separator, and still does not
		case separated:
		case i > 0, !oneSource && isFlow(piece.Body()):
			out = endLine(out, eol)
			lead = []byte("---" + eol)
		}
		out = append(out, lead...)
		placed(piece, len(out))
		out = append(out, body...)
	}
	return out
}

// fitsJSONStream reports whether the piece has no separator, and is JSON or blank.
func (p Piece) fitsJSONStream() bool {
	return len(p.Document.lead()) == 0 && (len(bytes.TrimSpace(p.Body())) == 0 || isJSON(p.Body()))
}

// follows reports whether d comes directly after previous in the same source.
func (d *Document) follows(previous *Document) bool {
	return previous.Source == d.Source && previous.end == d.start
}

// hasNeedlessLead reports whether lead is a bare "---" that only separated d from an earlier document.
func (d *Document) hasNeedlessLead(lead []byte) bool {
	return d.start > 0 && !bytes.HasPrefix(d.Source.Text, []byte("---")) && len(bytes.TrimSpace(lead)) == len("---")
}

// Splice replaces the bytes between two offsets of a source's text, within the body of one document.
type Splice struct {
	From, To int
	Text     string
}

// Spliced returns a piece for each of the source's documents, with the splices as its edits.
func (s *Source) Spliced(splices []Splice) (pieces []Piece) {
	splices = slices.SortedFunc(slices.Values(splices), func(a, b Splice) int { return a.From - b.From })
	for _, document := range s.Documents() {
		piece := Piece{Document: document}
		for ; len(splices) > 0 && splices[0].To <= document.end; splices = splices[1:] {
			splice := splices[0]
			piece.edits = append(piece.edits, edit{splice.From - document.body, splice.To - document.body, splice.Text})
		}
		pieces = append(pieces, piece)
	}
	return pieces
}
