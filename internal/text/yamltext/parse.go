package yamltext

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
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
	// Flaws lists what is wrong with the text.
	Flaws []Flaw
	// Templated is set if the document is unreadable because it contains {{ }}.
	Templated bool

	// original is the tree as it was written, with its aliases.
	original *yaml.Node
	index    func() *textIndex
	// unedited is the Root that this tree was copied from.
	unedited *yaml.Node
}

// IsBroken reports whether the document is unreadable, as opposed to empty. Neither has a Root.
func (t *Tree) IsBroken() bool { return t.Root == nil && len(t.Flaws) > 0 }

// Parse reads the document.
func (d *Document) Parse() *Tree {
	tree := d.parseOriginal()
	if tree.original != nil {
		tree.Root = tree.interpret()
	}
	return tree
}

// parseOriginal sets the tree's original nodes, but not its Root.
func (d *Document) parseOriginal() *Tree {
	tree := &Tree{Document: d, index: sync.OnceValue(func() *textIndex { return newTextIndex(d.Body()) })}
	text := d.Body()
	if isEmptyDocument(text) {
		return tree
	}
	if len(text) > MaxObject && longestItem(text) > MaxObject {
		tree.fail(OverLimit, skipSpace(text, 0), overSize, "")
		return tree
	}
	tree.original = parseOrdinary(forParser(text))
	if tree.original == nil {
		tree.parseWithLibrary(text)
	}
	return tree
}

// parseWithLibrary parses text that parseOrdinary has declined, and records any syntax error.
func (t *Tree) parseWithLibrary(text []byte) {
	if first, _ := finalDirectives(text); first >= 0 {
		text = text[:first] // they belong to the next document
	}
	decoder := yaml.NewDecoder(bytes.NewReader(forParser(text)))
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

// Edit returns a copy of the tree for the caller to change. The copy's Text method writes the changes.
func (t *Tree) Edit() *Tree {
	edited := &Tree{Document: t.Document, original: t.original, index: t.index, unedited: t.unedited}
	if edited.unedited == nil {
		edited.unedited = t.Root
	}
	if t.Root != nil {
		edited.Root = yamlnode.Copy(t.Root)
	}
	edited.Flaws = slices.Clip(t.Flaws)
	return edited
}

// isEmptyDocument reports whether text contains only comments, separators and directives such as "%YAML 1.1".
func isEmptyDocument(text []byte) bool {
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

// forParser adapts text to what the parser accepts, without moving any node.
func forParser(text []byte) []byte {
	// JSON escapes an emoji as two surrogates, which YAML forbids. YAML's escape is two bytes shorter, so pad it.
	if bytes.Contains(text, []byte(`\ud`)) || bytes.Contains(text, []byte(`\uD`)) {
		if isJSON(text) {
			text = jsonString().ReplaceAllFunc(text, func(quoted []byte) []byte {
				joined := surrogatePair().ReplaceAllFunc(quoted, joinSurrogates)
				return append(joined, bytes.Repeat([]byte(" "), len(quoted)-len(joined))...)
			})
		}
	}
	// kubectl adds a line feed to the last line, which changes the value of a block scalar.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text[:len(text):len(text)], '\n')
	}
	return text
}

// joinSurrogates rewrites a match of surrogatePair as one \U escape. An escaped backslash stays as it is.
func joinSurrogates(pair []byte) []byte {
	if len(pair) == 2 {
		return pair
	}
	high, _ := strconv.ParseInt(string(pair[2:6]), 16, 32)
	low, _ := strconv.ParseInt(string(pair[8:12]), 16, 32)
	quoted := strconv.QuoteRuneToASCII(utf16.DecodeRune(rune(high), rune(low)))
	return []byte(quoted[1 : len(quoted)-1])
}

// HasAliases reports whether Root differs in shape from what was written, as it does with aliases
// and merge keys. The text of one field may then be the value of another.
func (t *Tree) HasAliases() bool { return t.original != cmp.Or(t.unedited, t.Root) }

// Original returns the tree as it was written, with its aliases and duplicate keys. It must not be changed.
func (t *Tree) Original() *yaml.Node { return t.original }
