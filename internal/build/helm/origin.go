package helm

import (
	"iter"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// origin says which nodes wrote a byte of a template's output.
type origin struct {
	// pieces starts with that of the output itself. Each later one is of a template that the one before it included.
	pieces []*templates.Piece
	// outputs has the output of each piece, and offset is the byte's in the last.
	outputs []*templates.Output
	offset  int
}

// trace follows a byte down through the includes. Functions such as nindent
// move an include's text, so it is found again by the content of its line.
func trace(output *templates.Output, offset int) (o origin) {
	for output != nil {
		piece := output.PieceAt(offset)
		if piece == nil {
			break
		}
		o = origin{pieces: append(o.pieces, piece), outputs: append(o.outputs, output), offset: offset}
		output, offset = findLine(output.Text[piece.From:piece.To], offset-piece.From, piece.Calls)
	}
	return o
}

// findLine looks among some outputs for the line of text that holds a byte, and gives the byte's offset there.
func findLine(text string, offset int, among []*templates.Output) (found *templates.Output, foundAt int) {
	if len(among) == 0 {
		return nil, 0
	}
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	wanted, inLine := strings.TrimSpace(line), max(0, offset-start-indentationOf(line))
	earlier := 0
	for line := range strings.Lines(text[:start]) {
		if strings.TrimSpace(line) == wanted {
			earlier++
		}
	}
	for _, output := range among {
		at := 0
		for line := range strings.Lines(output.Text) {
			if strings.TrimSpace(line) == wanted && earlier >= 0 {
				found, foundAt, earlier = output, at+indentationOf(line)+inLine, earlier-1
			}
			at += len(line)
		}
	}
	return found, foundAt
}

func indentationOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (o origin) piece() *templates.Piece {
	if len(o.pieces) == 0 {
		return nil
	}
	return o.pieces[len(o.pieces)-1]
}

// isLiteral reports whether a file spells the byte out.
func (o origin) isLiteral() bool {
	return o.piece() != nil && o.piece().Node.IsLiteral() && o.piece().Node.File.Path != ""
}

// writer is the innermost piece that is of a file, and not of some text that tpl was given.
func (o origin) writer() *templates.Piece {
	for _, piece := range slices.Backward(o.pieces) {
		if piece.Node.File.Path != "" {
			return piece
		}
	}
	return nil
}

// reencoded finds a line that a named template spells out, although it went through fromYaml and toYaml or a variable.
func (o origin) reencoded() (_ origin, found bool) {
	plain := strings.NewReplacer(`"`, "", "'", "", "- ", "", " ", "", "\t", "", "\r", "", "\n", "")
	text := o.outputs[len(o.outputs)-1].Text
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:o.offset], '\n')+1:], "\n")
	wanted := plain.Replace(line)
	for level, output := range slices.Backward(o.outputs) {
		// The nearest include before the line is the likeliest.
		for _, piece := range slices.Backward(output.Pieces) {
			if piece.From > o.pieces[level].From {
				continue
			}
			for call := range callsOf(piece) {
				at := 0
				for candidate := range strings.Lines(call.Text) {
					start := at + len(candidate) - len(strings.TrimLeft(candidate, " -"))
					at += len(candidate)
					if plain.Replace(candidate) != wanted {
						continue
					}
					if inner := trace(call, start); inner.isLiteral() {
						inner.pieces = slices.Concat(o.pieces[:level+1], inner.pieces)
						inner.outputs = slices.Concat(o.outputs[:level+1], inner.outputs)
						return inner, true
					}
				}
			}
		}
	}
	return o, false
}

// callsOf gives all that a piece included, and what those included in turn.
func callsOf(piece templates.Piece) iter.Seq[*templates.Output] {
	return func(yield func(*templates.Output) bool) {
		for waiting := slices.Clone(piece.Calls); len(waiting) > 0 && yield(waiting[0]); waiting = waiting[1:] {
			for _, inner := range waiting[0].Pieces {
				waiting = append(waiting, inner.Calls...)
			}
		}
	}
}

// addNames adds the keys by which the byte may have been taken from the values.
func (o origin) addNames(names templates.Names) {
	nodes := map[*templates.Node]bool{}
	for _, piece := range o.pieces {
		nodes[piece.Node] = true
	}
	if o.piece() != nil {
		for call := range callsOf(*o.piece()) {
			for _, piece := range call.Pieces {
				nodes[piece.Node] = true
			}
		}
	}
	for node := range nodes {
		if !node.IsLiteral() {
			names.AddNode(node)
		}
	}
}
