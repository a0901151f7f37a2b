// Package cursor says where an editor's cursor is in YAML or JSON that may be half typed, or a template.
//
// A parser returns nothing for such text. So a tolerant scanner builds a tree from the indentation and the brackets,
// and skips what it cannot place. The cursor is a word of that tree, even if nothing is typed there yet.
package cursor

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Token is the word at a cursor, with its path in the document.
type Token struct {
	// Root is the document. Its scalars have positions and no tags, and keep their template actions.
	Root *yaml.Node
	// Steps lead from Root to the entry or item that contains the word.
	Steps []yamlnode.Step
	// Blocks lists the steps that lead into a block scalar. A block scalar around the cursor is read as YAML.
	Blocks []yamlnode.Step
	// IsKey is set if the word is the key of its entry, and HasColon if that key's colon is already there.
	IsKey, HasColon bool
	// MayBeKey is set if the word is a value so far, but a colon would make it the first key of a mapping.
	MayBeKey bool
	// InAction is set if the cursor is within {{ }}. The word is then a chain of fields such as .Values.image.tag.
	InAction bool

	// Word is the text from Start to End, without quotes. It is empty if nothing is typed yet.
	Word       string
	Start, End yamlnode.Position
	// Quote is the quote that opens the word, if any. IsClosed is set if a closing quote follows the word.
	Quote    string
	IsClosed bool
	// NeedsSpace is set if the word directly follows a colon or a dash.
	NeedsSpace bool

	document *yamltext.Document
}

// At returns the token at a position. It returns nil where no key or value can be, as in a comment.
// A position past the end of its line, or of the text, is at that end.
func At(text []byte, at yamlnode.Position) *Token {
	source, err := yamltext.NewSource("", text)
	if err != nil {
		return nil
	}
	offset := offsetOf(source.Text, at)
	document := documentAt(source, offset)
	s := newScanner(document, offset)
	root := s.document()
	token := s.token
	isPlaced := false
	if s.found != nil {
		token.HasColon = s.hasColon[s.found]
		token.Steps, token.IsKey, isPlaced = stepsTo(root, s.found)
	}
	if start, end, ok := chainAt(source.Text, offset); ok {
		token = Token{Steps: token.Steps, InAction: true, Word: string(source.Text[start:end])}
		token.Start = positionOf(source.Text, start)
		token.End = positionOf(source.Text, end)
	} else if !isPlaced {
		return nil
	}
	token.Root = root
	token.document = document
	for _, step := range token.Steps {
		if slices.Contains(s.aroundCursor, step.Node()) {
			token.Blocks = append(token.Blocks, step)
		}
	}
	return &token
}

// stepsTo returns the steps to word if it is a value, or to its value if it is a key.
func stepsTo(from, word *yaml.Node) (steps []yamlnode.Step, isKey, ok bool) {
	for i, child := range from.Content {
		if yamlnode.IsMapping(from) && i%2 == 0 {
			if child == word {
				return []yamlnode.Step{{Parent: from, Index: i + 1}}, true, true
			}
			continue // no step leads into a key that is itself a collection, as in "{ {"
		}
		if steps, isKey, ok = stepsTo(child, word); ok {
			return slices.Insert(steps, 0, yamlnode.Step{Parent: from, Index: i}), isKey, true
		}
	}
	return nil, false, from == word
}

// Siblings lists the other keys of the mapping in which the word is a key.
func (t *Token) Siblings() []string {
	if !t.IsKey {
		return nil
	}
	last := t.Steps[len(t.Steps)-1]
	return slices.Delete(yamlnode.Keys(last.Parent), last.Index/2, last.Index/2+1)
}

func documentAt(source *yamltext.Source, offset int) (found *yamltext.Document) {
	for _, document := range source.Documents() {
		if document.Start() <= offset {
			found = document
		}
	}
	return found
}

func offsetOf(text []byte, at yamlnode.Position) (offset int) {
	for line := 1; line < at.Line && offset < len(text); line++ {
		offset = nextLine(text, offset)
	}
	for column, end := 1, yamltext.LineEnd(text, offset); column < at.Column && offset < end; column++ {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}
	return offset
}

func positionOf(text []byte, offset int) yamlnode.Position {
	return advance(yamlnode.Position{Line: 1, Column: 1}, text[:offset])
}

// advance returns the position after text, which starts at a given position.
func advance(at yamlnode.Position, text []byte) yamlnode.Position {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		at = yamlnode.Position{Line: at.Line + bytes.Count(text, []byte("\n")), Column: 1}
		text = text[last+1:]
	}
	at.Column += utf8.RuneCount(text)
	return at
}

func nextLine(text []byte, offset int) int {
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}
