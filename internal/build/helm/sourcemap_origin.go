package helm

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// origin says which node wrote a byte of a template's output. It is zero if none did.
type origin struct {
	output *templates.Output
	offset int
	piece  *templates.Piece
	// outer is the action that included the output. It points to a zero origin if the output is a file's own.
	outer *origin
}

// originIn returns the origin of the byte at an offset of an output.
func originIn(output *templates.Output, offset int) origin { return origin{}.into(output, offset) }

// into follows a byte of an included output down through the further includes. Functions
// such as nindent move an include's text, so it is found again by the content of its line.
func (o origin) into(output *templates.Output, offset int) origin {
	if output == nil || len(output.PiecesIn(offset, offset+1)) == 0 {
		return o
	}
	piece := &output.PiecesIn(offset, offset+1)[0]
	inner := origin{output: output, offset: offset, piece: piece, outer: &o}
	return inner.into(findLine(output.Text[piece.From:piece.To], offset-piece.From, piece.Calls))
}

// findLine takes the line of text that has the byte at an offset, and looks for it among some outputs, ignoring
// indentation. It returns the byte's offset there. A line that occurs several times is matched by its count.
func findLine(text string, offset int, among []*templates.Output) (found *templates.Output, foundAt int) {
	if len(among) == 0 {
		return nil, 0
	}
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	wanted := strings.TrimSpace(line)
	inLine := max(0, offset-start-indentationOf(line))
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
				found = output
				foundAt = at + indentationOf(line) + inLine
				earlier--
			}
			at += len(line)
		}
	}
	return found, foundAt
}

func indentationOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// isLiteral reports whether the byte is literal text of a template file.
func (o origin) isLiteral() bool {
	return o.piece != nil && o.piece.Node.IsLiteral() && o.file().Path != ""
}

// isLiteralFor reports whether size bytes from this one on are all literal text of a template file.
func (o origin) isLiteralFor(size int) bool { return o.isLiteral() && o.offset+size <= o.piece.To }

// isAction reports whether an action wrote the byte, perhaps from some text that it gave to tpl.
func (o origin) isAction() bool { return o.piece != nil && !o.isLiteral() }

func (o origin) file() *templates.File {
	if o.piece == nil {
		return nil
	}
	return o.piece.Node.File
}

// offsetInFile returns the offset of the byte if it is literal text, or else the offset of its action.
func (o origin) offsetInFile() int {
	if o.isLiteral() {
		return o.piece.Node.Offset() + o.offset - o.piece.From
	}
	return o.piece.Node.Offset()
}

// writer is the innermost origin that is in a file, and not in some text that tpl was given.
func (o origin) writer() origin {
	for o.piece != nil && o.file().Path == "" {
		o = *o.outer
	}
	return o
}

// reencoded finds a line that is literal text in a named template, although it went through fromYaml and toYaml
// or through a variable. If there is none, it returns o.
func (o origin) reencoded() origin {
	plain := strings.NewReplacer(`"`, "", "'", "", "- ", "", " ", "", "\t", "", "\r", "", "\n", "")
	line, _, _ := strings.Cut(o.output.Text[strings.LastIndexByte(o.output.Text[:o.offset], '\n')+1:], "\n")
	wanted := plain.Replace(line)
	for level := o; level.piece != nil; level = *level.outer {
		// The nearest include before the line is the likeliest.
		for _, piece := range slices.Backward(level.output.Pieces) {
			if piece.From > level.piece.From {
				continue
			}
			for _, call := range callsOf(piece) {
				at := 0
				for candidate := range strings.Lines(call.Text) {
					start := at + len(candidate) - len(strings.TrimLeft(candidate, " -"))
					at += len(candidate)
					if plain.Replace(candidate) == wanted && originIn(call, start).isLiteral() {
						return level.into(call, start)
					}
				}
			}
		}
	}
	return o
}

// callsOf lists all that a piece included, and what those included in turn.
func callsOf(piece templates.Piece) []*templates.Output {
	calls := slices.Clone(piece.Calls)
	for i := 0; i < len(calls); i++ {
		for _, inner := range calls[i].Pieces {
			calls = append(calls, inner.Calls...)
		}
	}
	return calls
}

// addNames adds the keys by which the byte may have been taken from the values.
func (o origin) addNames(names templates.Names) {
	for _, node := range o.actions() {
		names.AddNode(node)
	}
}

// actions lists the actions that may have contributed to the byte, in no fixed order.
func (o origin) actions() []*templates.Node {
	if o.piece == nil {
		return nil
	}
	nodes := map[*templates.Node]bool{}
	for level := o; level.piece != nil; level = *level.outer {
		nodes[level.piece.Node] = true
	}
	for _, call := range callsOf(*o.piece) {
		for _, piece := range call.Pieces {
			nodes[piece.Node] = true
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(nodes)), (*templates.Node).IsLiteral)
}
