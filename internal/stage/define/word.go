package define

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/cursor"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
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
		Number:   at.Line,
		Line:     string(line),
		Offset:   len(string(line[:min(max(0, at.Column-1), len(line))])),
	}}
	token := cursor.At(source.Text, at.Position)
	if token == nil {
		return w
	}
	w.Root, w.Steps = token.Root, token.Steps
	if !token.IsKey && len(token.Steps) > 0 {
		w.text = w.withoutAlias(token.Steps[len(token.Steps)-1].Node().Value)
		w.literals = filledIn().Split(w.text, -1)
	}
	return w
}

// mended is the word in a text that parses, if its document is half typed or a template.
// What can be read of that document becomes one line of JSON, and the file's other documents stay on their lines.
func (w *word) mended() *word {
	if !w.Document.Parse().IsBroken() {
		return w
	}
	root := yamlnode.Copy(w.Root)
	yamlnode.Each(root, func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && n.Tag == "" {
			n.Tag = yamlnode.StringTag
		}
	})
	text, start, body := w.source.Text, w.Document.Offset(), w.Document.Body()
	lineBreaks := bytes.Repeat([]byte("\n"), bytes.Count(body, []byte("\n")))
	text = slices.Concat(text[:start], yamlnode.AppendJSON(nil, root), lineBreaks, text[start+len(body):])
	source, err := yamltext.NewFile(w.source.Name, w.File, text)
	if err != nil {
		return w
	}
	mended := *w
	mended.source, mended.Document = source, source.Spans()(start, start).Document
	mended.Steps = yamlnode.PathOf(w.Steps).From(mended.Document.Parse().Root)
	if len(mended.Steps) != len(w.Steps) {
		return w
	}
	return &mended
}

var (
	anchoredWord = lazy.Regexp(`&(\S+) +["']?((?:\$\{.*?\}|[^\s"',\]}])+)`)
	// filledIn reaches from the first variable or action of a text to the last.
	filledIn = lazy.Regexp(`(\$\{|\{\{|<<).*(\}|>>)`)
)

// withoutAlias gives the word that an alias stands for, and any other text back.
func (w *word) withoutAlias(text string) string {
	name, isAlias := strings.CutPrefix(text, "*")
	if !isAlias {
		return text
	}
	for _, match := range anchoredWord().FindAllSubmatch(w.Document.Body(), -1) {
		if string(match[1]) == name {
			return string(match[2])
		}
	}
	return text
}

func (w *word) isValue() bool { return w.text != "" }

// mayBeVariable is true on a line with one of the signs that any builder's variables start with.
func (w *word) mayBeVariable() bool { return strings.ContainsAny(w.Line, "{<") }

// maxShortWord is the length up to which a word is in many names by chance, as v1 is in hashes.
const maxShortWord = 3

func isSeparator(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// mayBeInDocument is a quicker and looser mayBeIn.
func (w *word) mayBeInDocument(built *yamltext.Document) bool {
	lacks := func(literal string) bool { return !bytes.Contains(built.Body(), []byte(literal)) }
	return !slices.ContainsFunc(w.literals, lacks)
}

// mayBeIn reports whether a built text may have been made from the word. It spares most questions to a source map.
func (w *word) mayBeIn(built string) bool {
	isFixed := len(w.literals) == 1
	switch {
	case isFixed && strings.TrimFunc(w.text, unicode.IsDigit) == "":
		return slices.Contains(strings.FieldsFunc(built, isSeparator), w.text)
	case isFixed && len(w.text) <= maxShortWord:
		isAtEnd := strings.HasPrefix(built, w.text) || strings.HasSuffix(built, w.text)
		return isAtEnd || slices.Contains(strings.FieldsFunc(built, isSeparator), w.text)
	}
	return !slices.ContainsFunc(w.literals, func(literal string) bool { return !strings.Contains(built, literal) })
}

// isAt reports whether the word has a part in the field with a place: as its value, as its key's, or as its template.
func (w *word) isAt(location finding.Location) bool {
	isInTemplate := func(span yamltext.Span) bool {
		return span.Document != nil && w.has(span.Document.Source.Name, span)
	}
	return w.has(location.File, location.Span) || slices.ContainsFunc(location.Templates, isInTemplate) ||
		location.Key != nil && w.isAt(*location.Key) || location.Twin != nil && w.isAt(*location.Twin)
}

// has reports whether a span starts at the word's key or within the word. Either may have a quote before it.
func (w *word) has(file string, span yamltext.Span) bool {
	step := w.Steps[len(w.Steps)-1]
	startsIn := func(n *yaml.Node) bool {
		end := n.Column + utf8.RuneCountInString(n.Value)
		return span.Line == n.Line && span.Column >= n.Column-1 && span.Column <= end
	}
	return (startsIn(step.Label()) || startsIn(step.Node())) && w.input.Files.RealPath(file) == w.File
}
