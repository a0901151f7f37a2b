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
	unit.VariableUse
	input  *load.Input
	source *yamltext.Source
	// text is the value at the cursor, if there is one.
	text string
	// literals are the parts of the text around its variables and template actions. No build changes them.
	literals []string
}

// wordAt returns nil if the cursor is beyond the text, or its file is outside the boundary.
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
	w := &word{input: input, source: source, VariableUse: unit.VariableUse{
		File:       real,
		Document:   source.Spans()(start, start).Document,
		LineNumber: at.Line,
		Line:       string(line),
		Offset:     len(string(line[:min(max(0, at.Column-1), len(line))])),
	}}
	token := cursor.At(source.Text, at.Position)
	if token == nil {
		return w
	}
	w.Root = token.Root
	w.Steps = token.Steps
	if !token.IsKey && len(token.Steps) > 0 {
		w.text = w.withoutAlias(token.Steps[len(token.Steps)-1].Node().Value)
		w.literals = templated().Split(w.text, -1)
	}
	return w
}

// repaired returns the word within a text that parses, if its document is half typed or a template. What can be read
// of that document becomes one line of JSON. Unlike with cursor.Token's repair, the file's other documents stay on
// their lines, since a definition may be found in them.
func (w *word) repaired() *word {
	if !w.Document.Parse().IsBroken() {
		return w
	}
	root := yamlnode.Copy(w.Root)
	yamlnode.Each(root, func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && n.Tag == "" {
			n.Tag = yamlnode.StringTag
		}
	})
	start := w.Document.Offset()
	body := w.Document.Body()
	lineBreaks := bytes.Repeat([]byte("\n"), bytes.Count(body, []byte("\n")))
	before, after := w.source.Text[:start], w.source.Text[start+len(body):]
	text := slices.Concat(before, yamlnode.AppendJSON(nil, root), lineBreaks, after)
	source, err := yamltext.NewFile(w.source.Name, w.File, text)
	if err != nil {
		return w
	}
	repaired := *w
	repaired.source = source
	repaired.Document = source.Spans()(start, start).Document
	repaired.Steps = yamlnode.PathOf(w.Steps).From(repaired.Document.Parse().Root)
	if len(repaired.Steps) != len(w.Steps) {
		return w
	}
	return &repaired
}

var (
	// anchoredWord matches an anchor with a one-word value, and captures both.
	anchoredWord = lazy.Regexp(`&(\S+) +["']?((?:\$\{.*?\}|[^\s"',\]}])+)`)
	// templated matches from the first variable or template action of a text to the last.
	templated = lazy.Regexp(`(\$\{|\{\{|<<).*(\}|>>)`)
)

// withoutAlias returns the anchored word that an alias such as *name refers to. It returns any other text unchanged.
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

// mayBeVariable reports whether the line has a character that opens a variable, in any builder's syntax.
func (w *word) mayBeVariable() bool { return strings.ContainsAny(w.Line, "{<") }

// maxShortWord is the length up to which a word occurs in many names by chance, as v1 does in hashes.
const maxShortWord = 3

func isSeparator(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// mayBeInDocument is a quicker and looser mayBeIn.
func (w *word) mayBeInDocument(built *yamltext.Document) bool {
	lacks := func(literal string) bool { return !bytes.Contains(built.Body(), []byte(literal)) }
	return !slices.ContainsFunc(w.literals, lacks)
}

// mayBeIn reports whether a built text may have been made from the word. It saves most look-ups in a source map.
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

// isAt reports whether the word contributes to the field at a location: as its value, its key or its template.
func (w *word) isAt(location finding.Location) bool {
	isInTemplate := func(span yamltext.Span) bool {
		return span.Document != nil && w.has(span.Document.Source.Name, span)
	}
	return w.has(location.File, location.Span) || slices.ContainsFunc(location.Templates, isInTemplate) ||
		location.Key != nil && w.isAt(*location.Key) || location.WorkTreeCopy != nil && w.isAt(*location.WorkTreeCopy)
}

// has reports whether a span starts within the word or its key. Either may have a quote before it.
func (w *word) has(file string, span yamltext.Span) bool {
	step := w.Steps[len(w.Steps)-1]
	startsIn := func(n *yaml.Node) bool {
		end := n.Column + utf8.RuneCountInString(n.Value)
		return span.Line == n.Line && span.Column >= n.Column-1 && span.Column <= end
	}
	return (startsIn(step.Label()) || startsIn(step.Node())) && w.input.Files.RealPath(file) == w.File
}
