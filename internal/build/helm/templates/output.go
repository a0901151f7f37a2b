package templates

import (
	"bytes"
	"cmp"
	"sort"
	"strings"
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Output is what a file, an include or a tpl wrote.
type Output struct {
	Text   string
	Pieces []Piece
	Blanks []Blank
}

// Blank is an action that wrote an empty value or nothing, or the head of an if, a with or a range.
type Blank struct {
	Node *Node
	At   int // its offset in Output.Text
}

// Piece is the part of an output that one node wrote. It is empty for an action that assigns an include to a variable.
type Piece struct {
	Node     *Node
	From, To int
	// Calls are the outputs of the node's include and tpl, as they were before any function changed them.
	Calls []*Output
}

// PiecesIn returns the pieces that overlap the text between two offsets.
func (o *Output) PiecesIn(from, to int) []Piece {
	rest := o.Pieces[sort.Search(len(o.Pieces), func(i int) bool { return o.Pieces[i].To > from }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].From >= to })]
}

// writer makes an Output of what a marked template writes.
type writer struct {
	run    *run
	text   strings.Builder
	pieces []Piece
	blanks []Blank
	// current is the piece of the node whose mark came last.
	current Piece
	// inDocument counts the bytes since the last ---.
	inDocument int
	// final says that noValue is removed. An include keeps it, since its caller's functions see it in Helm too.
	final bool
}

// noValue is what Go's templates write for an absent key, and Helm takes out.
const noValue = "<no value>"

// Write receives either one mark or some output, since package template writes each node on its own.
func (w *writer) Write(text []byte) (int, error) {
	size := len(text)
	if node := w.run.markedBy(text); node != nil {
		w.endPiece(node)
		w.current.Node = node
		if node.syntax.Type() == parse.NodeTemplate {
			w.run.depth++
		}
		if w.run.depth+len(w.run.stack) > MaxDepth {
			return 0, errTooDeep
		}
		return size, w.run.step(node.steps)
	}
	if string(text) == returnMark {
		w.run.depth--
		return size, nil
	}
	if err := w.charge(text); err != nil {
		return 0, err
	}
	if w.final && bytes.Contains(text, []byte(noValue)) {
		text = bytes.ReplaceAll(text, []byte(noValue), nil)
	}
	w.text.Grow(len(text)) // Write alone would grow it in many small steps
	w.text.Write(text)
	return size, nil
}

// charge counts written text toward the limits. Each document also takes steps, since it is costly to check.
func (w *writer) charge(text []byte) error {
	w.inDocument += len(text)
	if last := bytes.LastIndex(text, []byte("---")); last >= 0 {
		w.inDocument = len(text) - last
	}
	if w.inDocument > yamltext.MaxObject {
		return errTooLargeObject
	}
	return cmp.Or(w.run.spend(len(text)), w.run.step(callSteps*bytes.Count(text, []byte("\n---"))))
}

// endPiece closes the current piece. next is the node that comes next, or nil at the end of the text.
func (w *writer) endPiece(next *Node) {
	if trace := w.run.trace; trace != nil {
		trace.pass(w.current.Node, next)
	}
	w.current.To = w.text.Len()
	if w.current.Node != nil && (w.current.To > w.current.From || w.current.Calls != nil) {
		w.pieces = append(w.pieces, w.current)
	}
	if n := w.current.Node; n != nil && (n.isControl() || n.Prints() && isBlank(w.text.String()[w.current.From:])) {
		w.blanks = append(w.blanks, Blank{Node: n, At: w.current.From})
	}
	w.current = Piece{From: w.text.Len()}
}

// isBlank reports whether a text is what an action writes for an empty value, also through quote, toYaml or printf.
func isBlank(text string) bool {
	const longestName = 253
	switch text = strings.Trim(text, " \n\"'"); text {
	case "", noValue, "null", "[]", "{}":
		return true
	}
	return len(text) <= longestName && strings.Contains(text, "(<nil>)")
}

func (w *writer) output() *Output {
	w.endPiece(nil)
	return &Output{Text: w.text.String(), Pieces: w.pieces, Blanks: w.blanks}
}
