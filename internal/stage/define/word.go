package define

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/cursor"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// word is the text at a cursor.
type word struct {
	unit.Use
	input  *load.Input
	source *yamltext.Source
	// text is the value that has the cursor, if one has. literals are the parts of it that no build fills in.
	text     string
	literals []string
}

// wordAt gives nil beyond the text or the boundary.
func wordAt(input *load.Input, at assist.Cursor) *word {
	real := input.Files.RealPath(at.File)
	source, err := yamltext.NewFile(input.PathOf(real), real, at.Text)
	if err != nil || files.Outside(input.Files, at.File) != nil {
		return nil
	}
	lines := slices.Collect(bytes.Lines(source.Text))
	if at.Line < 1 || at.Line > len(lines) {
		return nil
	}
	line := []rune(strings.TrimRight(string(lines[at.Line-1]), "\r\n"))
	start := len(bytes.Join(lines[:at.Line-1], nil))
	w := &word{input: input, source: source, Use: unit.Use{
		File:     real,
		Document: source.Spans()(start, start).Document,
		Line:     string(line),
		Offset:   len(string(line[:min(max(0, at.Column-1), len(line))])),
	}}
	spot := cursor.At(withBlocksOpened(lines, at.Line-1), at.Position)
	if spot == nil {
		return w
	}
	w.Root, w.Steps = spot.Root, spot.Steps
	if !spot.IsKey && len(spot.Steps) > 0 {
		w.text = w.withoutAlias(spot.Steps[len(spot.Steps)-1].Node().Value)
		w.literals = filledIn().Split(w.text, -1)
	}
	return w
}

var (
	blockHeader = lazy.Regexp(`[:-] +([|>][-+\d]*)\s*(?:#.*\s*)?$`)
	// filledIn reaches from the first variable or action of a text to the last.
	filledIn = lazy.Regexp(`(\$\{|\{\{|<<).*(\}|>>)`)
)

// withBlocksOpened blanks the headers of the | blocks around a line, so that an inline patch reads as part of its file.
func withBlocksOpened(lines [][]byte, index int) []byte {
	lines = slices.Clone(lines)
	indentationOf := func(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
	depth := indentationOf(lines[index])
	for i, line := range slices.Backward(lines[:index]) {
		if len(bytes.TrimSpace(line)) == 0 || indentationOf(line) >= depth {
			continue
		}
		depth = indentationOf(line)
		if header := blockHeader().FindSubmatchIndex(line); header != nil {
			lines[i] = slices.Concat(line[:header[2]], []byte("\n"))
		}
	}
	return bytes.Join(lines, nil)
}

// withoutAlias gives the word that an alias stands for, and any other text back.
func (w *word) withoutAlias(text string) string {
	name, isAlias := strings.CutPrefix(text, "*")
	if !isAlias {
		return text
	}
	anchor := regexp.MustCompile(`&` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + ` +["']?((?:\$\{.*?\}|[^\s"',\]}])+)`)
	if match := anchor.FindSubmatch(w.Document.Body()); match != nil {
		return string(match[1])
	}
	return text
}

func (w *word) isValue() bool { return w.text != "" }

// mayBeIn reports whether a built text may have been made from the word. It spares most questions to a source map.
func (w *word) mayBeIn(built string) bool {
	return !slices.ContainsFunc(w.literals, func(literal string) bool { return !strings.Contains(built, literal) })
}

// isAt reports whether the word has a part in the field with a place: as its value, as its key's, or as its template.
func (w *word) isAt(place finding.Place) bool {
	isInTemplate := func(span yamltext.Span) bool { return span.Document != nil && w.has(span.Document.Source.Name, span) }
	return w.has(place.File, place.Span) || slices.ContainsFunc(place.Templates, isInTemplate) ||
		place.Key != nil && w.isAt(*place.Key) || place.Twin != nil && w.isAt(*place.Twin)
}

// has reports whether a span starts at the word's key or within the word. Either may have a quote before it.
func (w *word) has(file string, span yamltext.Span) bool {
	step := w.Steps[len(w.Steps)-1]
	startsIn := func(n *yaml.Node) bool {
		return span.Line == n.Line && span.Column >= n.Column-1 && span.Column <= n.Column+utf8.RuneCountInString(n.Value)
	}
	return (startsIn(step.Label()) || startsIn(step.Node())) && w.input.Files.RealPath(file) == w.File
}
