package yamltext

import (
	"bytes"
	"slices"
	"strings"
)

// Piece is a document as it is to be written. It holds only the edits, so that a large input is not in memory twice.
type Piece struct {
	Document *Document
	// edits are in order.
	edits []edit
}

// Body is the document's body with the edits made.
func (p Piece) Body() []byte {
	body := p.Document.Body()
	if len(p.edits) == 0 {
		return body
	}
	return applyEdits(body, 0, len(body), p.edits)
}

// saved is Body with the line breaks that the source has.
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
// any order. Neighbours keep what stood between them.
func Join(pieces []Piece) []byte { return join(pieces, func(Piece, int) {}) }

// Run is a stretch of a source's text that no edit touched: where it starts
// there, where it starts in the joined text, and its length.
type Run struct{ Old, New, Size int }

// JoinRuns is Join for the pieces of one source, and also lists their runs.
func JoinRuns(pieces []Piece) (text []byte, runs []Run) {
	text = join(pieces, func(piece Piece, at int) {
		from, size := 0, len(piece.Document.Body())
		for _, e := range slices.Concat(piece.edits, []edit{{from: size}}) {
			if e.from > from {
				runs = append(runs, Run{piece.Document.body + from, at, e.from - from})
			}
			at, from = at+max(0, e.from-from)+len(e.text), max(from, e.to)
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

// join tells placed where each body starts.
func join(pieces []Piece, placed func(piece Piece, at int)) (out []byte) {
	// kubectl takes a stream that starts with { for JSON, which has no separators.
	allJSON := !slices.ContainsFunc(pieces, func(p Piece) bool {
		return len(p.Document.lead()) > 0 || len(bytes.TrimSpace(p.Body())) > 0 && !isJSON(p.Body())
	})
	oneSource := !slices.ContainsFunc(pieces, func(p Piece) bool { return p.Document.Source != pieces[0].Document.Source })
	allReturns := !slices.ContainsFunc(pieces, func(p Piece) bool { return !p.Document.Source.endsLinesInReturns() })
	for i, piece := range pieces {
		document := piece.Document
		eol := lineBreakOf(document.Source.Text)
		if allReturns {
			eol = "\r"
		}
		// Among other files, one of carriage returns gets line feeds, since kubectl splits a stream only at those.
		var lead, body []byte
		if allReturns || !document.Source.endsLinesInReturns() {
			lead, body = document.Source.Saved()[document.start:document.body], piece.saved()
		} else {
			lead, body = document.lead(), piece.Body()
		}
		follows := i > 0 && pieces[i-1].Document.Source == document.Source && pieces[i-1].Document.end == document.start
		separated := bytes.HasPrefix(document.Source.Text[document.start:], []byte("---"))
		if !follows {
			out = endLine(out, eol)
		}
		switch {
		case allJSON, follows && (len(lead) > 0 || separated || oneSource):
		case i == 0 && document.start > 0 && !bytes.HasPrefix(document.Source.Text, []byte("---")) && isBare(lead) && !isFlow(piece.Body()):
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

func isBare(lead []byte) bool { return len(bytes.TrimSpace(lead)) == len("---") }
