package yamltext

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"sync"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Tree is a parsed document.
type Tree struct {
	Document *Document
	// Root is nil if the document is empty, unreadable or removed.
	Root *yaml.Node
	// Flaws are what is wrong with the text.
	Flaws []Flaw
	// Templated says that the document is unreadable because of {{ }}.
	Templated bool

	// original is the tree as it was written, with its aliases.
	original *yaml.Node
	index    func() *textIndex
	// unedited is the Root that this tree was copied from.
	unedited *yaml.Node
}

// IsBroken tells a document that cannot be read from an empty one. Neither has a root.
func (t *Tree) IsBroken() bool { return t.Root == nil && len(t.Flaws) > 0 }

// Parse reads the document.
func (d *Document) Parse() *Tree {
	tree := d.parseOriginal()
	if tree.original != nil {
		tree.Root = tree.interpret()
	}
	return tree
}

func (d *Document) parseOriginal() *Tree {
	tree := &Tree{Document: d, index: sync.OnceValue(func() *textIndex { return newTextIndex(d.Body()) })}
	text := d.Body()
	if isVoid(text) {
		return tree
	}
	if len(text) > MaxObject && longestItem(text) > MaxObject {
		tree.fail(OverLimit, skipSpace(text, 0), overSize, "")
		return tree
	}
	tree.original = parseOrdinary(readable(text))
	if tree.original == nil {
		tree.parseAlone(text)
	}
	return tree
}

func (t *Tree) parseAlone(text []byte) {
	if first, _ := finalDirectives(text); first >= 0 {
		text = text[:first] // they belong to the next document
	}
	decoder := yaml.NewDecoder(bytes.NewReader(readable(text)))
	var document, extra yaml.Node
	err := decoder.Decode(&document)
	if err == nil {
		if err = decoder.Decode(&extra); err == nil {
			err = errors.New("a --- follows an unusual line break; save the file with LF or CRLF")
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		t.failToParse(err, decoder)
	case len(document.Content) > 0 && document.Content[0].Tag != yamlnode.NullTag:
		t.original = document.Content[0]
	}
}

// Edit returns a copy of the tree to change. Text writes the changes.
func (t *Tree) Edit() *Tree {
	edited := &Tree{Document: t.Document, original: t.original, index: t.index, unedited: t.unedited}
	if edited.unedited == nil {
		edited.unedited = t.Root
	}
	if t.Root != nil {
		edited.Root = yamlnode.Copy(t.Root)
	}
	edited.Flaws = t.Flaws[:len(t.Flaws):len(t.Flaws)]
	return edited
}

// isVoid reports whether text has only comments, separators and what may precede one, such as "%YAML 1.1".
func isVoid(text []byte) bool {
	for line := range bytes.Lines(text) {
		content := line
		if rest, ok := cutMarker(line); ok {
			content = rest
		}
		if !isComment(content) && !isDirective(line) {
			return false
		}
	}
	return true
}

var (
	jsonString    = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"`)
	surrogatePair = lazy.Regexp(`\\\\|\\u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})`)
)

// readable prepares text for the parser without moving any node.
func readable(text []byte) []byte {
	// JSON escapes an emoji as two surrogates, which YAML forbids. Its own escape is two bytes shorter.
	if bytes.Contains(text, []byte(`\ud`)) || bytes.Contains(text, []byte(`\uD`)) {
		if isJSON(text) {
			text = jsonString().ReplaceAllFunc(text, func(quoted []byte) []byte {
				joined := surrogatePair().ReplaceAllFunc(quoted, joinSurrogates)
				return append(joined, bytes.Repeat([]byte(" "), len(quoted)-len(joined))...)
			})
		}
	}
	// kubectl ends the last line, which matters to a block scalar.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text[:len(text):len(text)], '\n')
	}
	return text
}

func joinSurrogates(pair []byte) []byte {
	if len(pair) == 2 {
		return pair
	}
	high, _ := strconv.ParseInt(string(pair[2:6]), 16, 32)
	low, _ := strconv.ParseInt(string(pair[8:12]), 16, 32)
	quoted := strconv.QuoteRuneToASCII(utf16.DecodeRune(rune(high), rune(low)))
	return []byte(quoted[1 : len(quoted)-1])
}

// HasAliases reports whether Root has another shape than was written, so that text in one place may give a value in another.
func (t *Tree) HasAliases() bool { return t.original != cmp.Or(t.unedited, t.Root) }
