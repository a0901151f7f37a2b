package yamltext

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var errUnwritable = errors.New("the change cannot be written into this document without rewriting it; simplify the YAML around the changed field")

// Text is the body of an edited tree's document, with only the edits changed.
// With an error, it is the body as it was.
func (t *Tree) Text() ([]byte, error) {
	piece, err := t.Piece()
	return piece.Body(), err
}

// Piece is Text, ready for Join.
func (t *Tree) Piece() (Piece, error) {
	if t.unedited == nil || yamlnode.Equal(t.unedited, t.Root) {
		return Piece{Document: t.Document}, nil
	}
	if t.Root == nil {
		return Piece{Document: t.Document, edits: []edit{{to: len(t.Document.Body())}}}, nil
	}
	unchanged, body := Piece{Document: t.Document}, t.Document.Body()
	for _, guarded := range []bool{false, true} {
		w := writer{textIndex: t.index(), layout: t.layout(), anchors: map[*yaml.Node]*yaml.Node{}}
		w.guarded = guarded
		if !w.update(t.original, t.Root, place{}) {
			break
		}
		if guarded && !bytes.HasSuffix(w.text, []byte("\n")) {
			w.edit(len(w.text), len(w.text), w.eol) // a blank line that ends a |+ block may have become the last
		}
		text := applyEdits(body, 0, len(body), w.edits)
		// Reading it back is what makes it safe to edit text by its positions.
		written := (&Document{Source: &Source{Text: text}, end: len(text)}).Parse()
		if len(written.Flaws) > 0 && written.Flaws[0].Kind == OverLimit {
			return unchanged, errors.New("with the change, " + written.Flaws[0].Message)
		}
		if yamlnode.Equal(written.Root, t.Root) {
			return Piece{t.Document, w.edits}, nil
		}
	}
	return unchanged, errUnwritable
}

// edit replaces the text between two offsets.
type edit struct {
	from, to int
	text     string
}

// applyEdits returns text[from:to], edited. Insertions at one offset keep their order.
func applyEdits(text []byte, from, to int, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int {
		if a.from != b.from {
			return a.from - b.from
		}
		return a.to - b.to
	})
	out := make([]byte, 0, to-from+64)
	for _, e := range edits {
		out = append(append(out, text[from:max(from, e.from)]...), e.text...)
		from = max(from, e.to)
	}
	return append(out, text[min(from, to):to]...)
}

// writer walks the original tree beside the wanted one, and edits where they differ.
type writer struct {
	*textIndex
	layout
	edits []edit
	// anchors has what each anchor that is still in the text now stands for.
	anchors map[*yaml.Node]*yaml.Node
}

// place is where a value stands: under a key or in a list. The root has neither.
type place struct {
	parent, key *yaml.Node
	index       int
	inFlow      bool
}

func (w *writer) edit(from, to int, text string) { w.edits = append(w.edits, edit{from, to, text}) }

// sync edits the original node until it has the wanted value: in place if it can, and otherwise by replacing it.
func (w *writer) sync(original, wanted *yaml.Node, at place) {
	if !w.update(original, wanted, at) {
		w.replace(original, wanted, at)
	}
}

func (w *writer) update(original, wanted *yaml.Node, at place) (done bool) {
	switch {
	case original.Kind == yaml.AliasNode:
		// An alias stays while its anchor has the wanted value, and is spelt out otherwise.
		return yamlnode.Equal(w.anchors[original.Alias], wanted)
	case original.Kind != wanted.Kind:
		return false
	case original.Kind == yaml.ScalarNode:
		done = w.updateScalar(original, wanted, at)
	default:
		done = w.updateCollection(original, wanted, at)
	}
	if done && original.Anchor != "" {
		w.anchors[original] = wanted
	}
	return done
}

func (w *writer) updateScalar(original, wanted *yaml.Node, at place) bool {
	if read := scalarOf(original); yamlnode.Equal(&read, wanted) {
		return true
	}
	from, to := w.start(original), w.end(original)
	if isBlockScalar(original) {
		return w.updateWords(original, wanted)
	}
	if original.Style&yaml.TaggedStyle != 0 && (original.Tag != yamlnode.StringTag || wanted.Tag != yamlnode.StringTag) || !at.inFlow && w.fitsLiteral(wanted) {
		return false
	}
	style := original.Style &^ yaml.TaggedStyle
	if style == 0 && retypable(wanted.Value) {
		style = wanted.Style
	}
	text := w.scalar(wanted, style, at.inFlow)
	if isEmptyScalar(original) {
		if at.inFlow {
			return false
		}
		text = " " + text
	}
	if bytes.HasPrefix(w.text[to:], []byte("#")) {
		text += " "
	}
	w.edit(from, to, text)
	return true
}

var word = lazy.Regexp(`[^ \t\r\n]+`)

// updateWords edits a block scalar word by word if its white space stays, which keeps its header and its folds.
func (w *writer) updateWords(original, wanted *yaml.Node) bool {
	words := word().FindAllString(wanted.Value, -1)
	if wanted.Tag != yamlnode.StringTag || original.Tag != yamlnode.StringTag || !isPrintable(strings.Join(words, "")) ||
		word().ReplaceAllString(original.Value, "x") != word().ReplaceAllString(wanted.Value, "x") {
		return false
	}
	at := LineEnd(w.text, w.start(original))
	for i, old := range word().FindAllString(original.Value, -1) {
		from := skipSpace(w.text, at)
		at = min(len(w.text), from+len(old))
		if old != words[i] {
			w.edit(from, at, words[i])
		}
	}
	return true
}

// replace writes a value anew. Its anchor stays.
func (w *writer) replace(original, wanted *yaml.Node, at place) {
	var anchor string
	if original.Anchor != "" {
		anchor, w.anchors[original] = "&"+original.Anchor, wanted
	}
	if at.inFlow {
		w.replaceInFlow(original, wanted, at, anchor)
	} else {
		w.replaceInBlock(original, wanted, at, anchor)
	}
}

func (w *writer) replaceInFlow(original, wanted *yaml.Node, at place, anchor string) {
	from, to := w.offset(original), w.end(original)
	indent, ownLine := w.indentation(from)
	if at.key != nil {
		indent, ownLine = w.indentation(w.offset(at.key))
	}
	text := strings.TrimPrefix(anchor+" "+w.flowEntry(entry{value: wanted}, indent, ownLine), " ")
	if at.key != nil && isEmptyScalar(original) {
		from, to, text = w.end(at.key), w.valueEnd(at.key, original), w.colon+text
	}
	w.edit(from, to, text)
}

func (w *writer) replaceInBlock(original, wanted *yaml.Node, at place, anchor string) {
	var entryStart, from int
	if at.key != nil {
		entryStart, from = w.keyStart(at.key), w.skipBlank(w.end(at.key))+1
	} else {
		entryStart = w.dashOf(at.parent, at.index)
		from = entryStart + 1
	}
	l, indent, to := w.layout, w.column(entryStart), w.end(original)
	if isBlockScalar(original) && original.Value != "" && !isSpace(original.Value[0]) && wanted.Kind == yaml.ScalarNode {
		if inner := w.column(skipSpace(w.text, LineEnd(w.text, w.start(original)))); len(inner) > len(indent) {
			l.step = inner[len(indent):]
		}
	}
	text := l.blockValue(wanted, indent, at.key == nil)
	if anchor != "" {
		if at.key == nil && isBlockCollection(wanted) {
			text = w.eol + indent + " " + text // on the dash's line, the anchor would be the first key's
		}
		text = " " + anchor + text
	}
	// A comment stays on the key's line, where a new block cannot swallow it.
	comment := w.trailingComment(to)
	switch {
	case isBlockScalar(original):
		header := w.start(original)
		comment = w.trailingComment(len(w.text) - len(bytes.TrimLeft(w.text[header:], "|>+-0123456789")))
	case isBlockCollection(original) && anchor != "":
		comment = w.trailingComment(w.afterProperties(original))
	case isBlockCollection(original):
		comment = ""
	}
	firstLine := LineEnd([]byte(text), 0)
	w.edit(min(from, to), LineEnd(w.text, to), text[:firstLine]+cmp.Or(w.trailingComment(from), comment)+text[firstLine:])
}

func (w *writer) dashOf(list *yaml.Node, index int) int {
	if index == 0 {
		return w.start(list)
	}
	return w.skipBlank(w.end(list.Content[index-1]))
}

// column is white space as wide as what precedes offset on its line.
func (w *writer) column(offset int) string {
	_, column := w.position(offset)
	return strings.Repeat(" ", column-1)
}

// trailingComment is the comment that directly follows offset, with the space before it.
func (w *writer) trailingComment(offset int) string {
	offset = min(offset, len(w.text))
	rest := string(w.text[offset:LineEnd(w.text, offset)])
	switch {
	case strings.HasPrefix(rest, "#"):
		return " " + rest // a comment needs a space before it, except after a quote or a bracket
	case strings.HasPrefix(strings.TrimLeft(rest, " \t"), "#"):
		return rest
	}
	return ""
}
