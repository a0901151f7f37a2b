package yamltext

import (
	"bufio"
	"bytes"
	"io"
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
func Join(pieces []Piece) []byte { return joined(pieces, func(Piece, int) {}) }

// Write is Join into a writer. A stream that is not empty starts with the mark.
func Write(w io.Writer, mark []byte, pieces []Piece) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	join(pieces, func(Piece, int) {}, func(text []byte) {
		// Flush reports an error of these writes.
		_, _ = buffered.Write(mark)
		_, _ = buffered.Write(text)
		mark = nil
	})
	return buffered.Flush()
}

// Run is a stretch of a source's text that no edit touched: where it starts
// there, where it starts in the joined text, and its length.
type Run struct{ Old, New, Size int }

// JoinRuns is Join for the pieces of one source, and also lists their runs.
func JoinRuns(pieces []Piece) (text []byte, runs []Run) {
	text = joined(pieces, func(piece Piece, at int) {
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

func joined(pieces []Piece, placed func(piece Piece, at int)) []byte {
	size := 0
	for _, piece := range pieces {
		size += piece.Document.end - piece.Document.start
		for _, e := range piece.edits {
			size += len(e.text)
		}
	}
	out := make([]byte, 0, size+64)
	join(pieces, placed, func(text []byte) { out = append(out, text...) })
	return out
}

// stream passes text on, and remembers how much it has passed and the last byte.
type stream struct {
	pass func(text []byte)
	size int
	last byte
}

func (s *stream) add(text []byte) {
	if len(text) > 0 {
		s.pass(text)
		s.size, s.last = s.size+len(text), text[len(text)-1]
	}
}

func (s *stream) endLine(eol string) {
	if s.size > 0 && s.last != '\n' && s.last != eol[len(eol)-1] {
		s.add([]byte(eol))
	}
}

// join passes on the stream's text bit by bit, and tells placed where each body starts.
func join(pieces []Piece, placed func(piece Piece, at int), pass func(text []byte)) {
	out := stream{pass: pass}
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
			out.endLine(eol)
		}
		switch {
		case allJSON, follows && (len(lead) > 0 || separated || oneSource):
		case i == 0 && document.start > 0 && !bytes.HasPrefix(document.Source.Text, []byte("---")) && isBare(lead) && !isFlow(piece.Body()):
			lead = nil // the file did not start with a separator, and still does not
		case separated:
		case i > 0, !oneSource && isFlow(piece.Body()):
			out.endLine(eol)
			lead = []byte("---" + eol)
		}
		out.add(lead)
		placed(piece, out.size)
		out.add(body)
	}
}

func isBare(lead []byte) bool { return len(bytes.TrimSpace(lead)) == len("---") }
