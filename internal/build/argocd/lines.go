package argocd

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// adoptText takes in a tree that was parsed from a text value.
func (o origins) adoptText(text *yaml.Node, tree *yamltext.Tree) *yaml.Node {
	inner := manifest.Data(tree)
	return o.adopt(tree.Root, func(n *yaml.Node) finding.Place {
		return o.placeLine(text, inner.Place(inner.Steps(n)))
	})
}

// placeLine moves a place in a text value to the file that has the value. If that
// has a template of the text, it is the line of the template that looks most alike.
func (o origins) placeLine(text *yaml.Node, inner finding.Place) finding.Place {
	outer := o.placeOf(text)
	if steps := o.Steps(text); len(steps) > 0 { // an ApplicationSet may have filled in that line
		outer = o.Unit.Locate(unit.Field{Span: o.Place(steps).Span, Object: o.Object.Object, Steps: steps, InText: inner.Span})
	}
	if moved := outer.Within(inner); moved.Span != outer.Span || outer.Span.Document == nil {
		return moved
	}
	key, _, isKey := strings.Cut(strings.TrimLeft(inner.Span.Excerpt().Text, " -"), ":")
	typed := blockAt(outer.Span)
	// Of several lines with that key, the nearest to its number is the likeliest.
	best, distance := -1, len(typed)+inner.Span.Line
	for i, line := range typed {
		if away := max(i+1-inner.Span.Line, inner.Span.Line-i-1); isKey && away < distance && strings.HasPrefix(strings.TrimLeft(line, " -"), key+":") {
			best, distance = i, away
		}
	}
	if best >= 0 {
		outer.Span = spanInBlock(outer.Span, typed, best)
	}
	outer.Exact = false
	return outer
}

// placeOffset is the place of the line that has some byte of a text value.
func (o origins) placeOffset(text *yaml.Node, offset int) finding.Place {
	place := o.placeOf(text)
	line := strings.Count(text.Value[:min(offset, len(text.Value))], "\n")
	if typed := blockAt(place.Span); line < len(typed) {
		place.Span, place.Exact = spanInBlock(place.Span, typed, line), false
	}
	return place
}

// blockAt has the lines of the | block whose key a span is. It is empty for a value of any other style.
func blockAt(key yamltext.Span) (block []string) {
	if key.Document == nil {
		return nil
	}
	for line := range strings.Lines(string(key.Document.Body()[key.From:])) {
		isHeader := block == nil
		if _, value, _ := strings.Cut(line, ":"); isHeader && !strings.HasPrefix(strings.TrimSpace(value), "|") {
			return nil
		}
		if !isHeader && strings.TrimSpace(line) != "" && indentationOf(line) < key.Column {
			break
		}
		block = append(block, line)
	}
	return slices.Delete(block, 0, min(1, len(block)))
}

// spanInBlock covers one of the lines that blockAt gave.
func spanInBlock(key yamltext.Span, block []string, line int) yamltext.Span {
	header := strings.IndexByte(string(key.Document.Body()[key.From:]), '\n') + 1
	indentation := indentationOf(block[line])
	from := key.From + header + len(strings.Join(block[:line], "")) + indentation
	return yamltext.Span{
		Document: key.Document, From: from, To: from + len(strings.TrimSpace(block[line])),
		Line: key.Line + 1 + line, Column: indentation + 1,
	}
}

func indentationOf(line string) int {
	return len(line) - len(strings.TrimLeft(line, " "))
}
