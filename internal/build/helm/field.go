package helm

import (
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// field is a node of a printed document, or only some of its text.
type field struct {
	unit.Field
	*document
	// inPrinted is set for a field within a string that contains YAML.
	// It converts an offset in that YAML to one in the printed text.
	inPrinted func(offset int) int
	// isInQuotes says that this string is quoted, so that every offset converts to its start.
	isInQuotes bool
}

func (r *rendering) fieldAt(at unit.Field) field {
	offset := at.Span.Document.Offset() + at.Span.From
	after := sort.Search(len(r.documents), func(i int) bool { return r.documents[i].header > offset })
	return field{Field: at, document: r.documents[max(0, after-1)]}
}

// originAt returns the origin of the byte at an offset in the body of the field's YAML document.
func (f field) originAt(offset int) origin { return originIn(f.output, f.inOutput(offset)) }

// inOutput converts an offset in the body of the field's YAML document to one in the template's output.
func (f field) inOutput(offset int) int {
	inPrinted := f.Span.Document.Offset() + offset
	if f.inPrinted != nil {
		inPrinted = f.inPrinted(offset)
	}
	return f.from + min(max(0, inPrinted-f.at), len(strings.TrimRight(f.text, " \r\n"))-1)
}

// originOf returns the origin of a node's first byte after any quote. A node that an edit added has none.
func (f field) originOf(n *yaml.Node) origin {
	if n.Line == 0 {
		return origin{}
	}
	span := f.Object.Tree.SpanOf(n)
	if n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 {
		span.From++
	}
	return f.originAt(span.From)
}

// node returns the field's value, or nil for text that does not parse.
func (f field) node() *yaml.Node {
	if f.Object == nil {
		return nil
	}
	if len(f.Steps) == 0 {
		return f.Object.Node
	}
	return f.Steps[len(f.Steps)-1].Node()
}

// extent returns the offsets in the output between which a field's key and value were written.
// For text that does not parse, it returns those of the line.
func (f field) extent() (from, to int) {
	text := f.output.Text
	start := f.from + f.Span.Document.Offset() - f.at
	within := func(offset int) int { return min(max(0, start+offset), len(text)) }
	if len(f.Steps) == 0 || f.node().Line == 0 {
		return lineAround(text, within(f.Span.From))
	}
	label := f.Object.Tree.SpanOf(f.Steps[len(f.Steps)-1].Label())
	from = within(label.From)
	to = within(max(label.To, f.Object.Tree.SpanOf(f.node()).To))
	gap := " "
	if isBlank(f.node()) {
		gap = " :\r\n"
	}
	return from, len(text) - len(strings.TrimLeft(text[to:], gap))
}

func lineAround(text string, offset int) (from, to int) {
	rest, _, _ := strings.Cut(text[offset:], "\n")
	return strings.LastIndexByte(text[:offset], '\n') + 1, offset + len(rest)
}

// names returns the names in the actions that wrote a field.
func (f field) names() templates.Names {
	names := templates.Names{}
	from, to := f.extent()
	for offset := from; offset < min(to, from+maxTraced); offset++ {
		originIn(f.output, offset).addNames(names)
	}
	for _, nodes := range blanksIn(f.output, from, to, nil) {
		if nodes.prints() {
			names.AddNode(nodes[0])
		}
	}
	return names
}
