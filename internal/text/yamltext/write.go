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

var errUnwritable = errors.New("the change cannot be written into this document without rewriting it; " +
	"simplify the YAML around the changed field")

// Text returns the body of an edited tree's document, in which only the edited parts have changed.
// With an error, it returns the body as it was.
func (t *Tree) Text() ([]byte, error) {
	piece, err := t.Piece()
	return piece.Body(), err
}

// Piece is like Text, but returns the edits in the form that Join takes.
func (t *Tree) Piece() (Piece, error) {
	if t.unedited == nil || yamlnode.Equal(t.unedited, t.Root) {
		return Piece{Document: t.Document}, nil
	}
	if t.Root == nil {
		return Piece{Document: t.Document, edits: []edit{{to: len(t.Document.Body())}}}, nil
	}
	unchanged := Piece{Document: t.Document}
	body := t.Document.Body()
	for _, guarded := range []bool{false, true} {
		w := writer{textIndex: t.index(), layout: t.layout(), anchors: map[*yaml.Node]*yaml.Node{}}
		w.guarded = guarded
		if !w.update(t.original, t.Root, container{}) {
			break
		}
		if guarded && !bytes.HasSuffix(w.text, []byte("\n")) {
			w.edit(len(w.text), len(w.text), w.eol) // a blank line that ends a |+ block may have become the last
		}
		text := applyEdits(body, 0, len(body), w.edits)
		// Editing text by position is safe only because the result is read back and compared.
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
	// anchors maps each anchored node that is still in the text to the value that it has after the edits.
	anchors map[*yaml.Node]*yaml.Node
}

// container describes what contains a value: a key of a mapping, or an index of a list. The root has neither.
type container struct {
	parent, key *yaml.Node
	index       int
	inFlow      bool
}

func (w *writer) edit(from, to int, text string) { w.edits = append(w.edits, edit{from, to, text}) }

// sync edits the original node until it has the wanted value: in place if it can, and otherwise by replacing it.
func (w *writer) sync(original, wanted *yaml.Node, at container) {
	if !w.update(original, wanted, at) {
		w.replace(original, wanted, at)
	}
}

// update tries to edit the original node in place, and reports whether that was possible.
func (w *writer) update(original, wanted *yaml.Node, at container) (done bool) {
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

func (w *writer) updateScalar(original, wanted *yaml.Node, at container) bool {
	if read := scalarOf(original); yamlnode.Equal(&read, wanted) {
		return true
	}
	from, to := w.start(original), w.end(original)
	if isBlockScalar(original) {
		return w.updateWords(original, wanted)
	}
	changesTag := original.Tag != yamlnode.StringTag || wanted.Tag != yamlnode.StringTag
	if original.Style&yaml.TaggedStyle != 0 && changesTag {
		return false
	}
	if !at.inFlow && w.fitsLiteral(wanted) {
		return false
	}
	style := original.Style &^ yaml.TaggedStyle
	if style == 0 && isAmbiguous(wanted.Value) {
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

// updateWords edits a block scalar word by word, which keeps its header and its folds.
// It reports false if the white space would change.
func (w *writer) updateWords(original, wanted *yaml.Node) bool {
	words := word().FindAllString(wanted.Value, -1)
	areStrings := wanted.Tag == yamlnode.StringTag && original.Tag == yamlnode.StringTag
	if !areStrings || !isPrintable(strings.Join(words, "")) {
		return false
	}
	if word().ReplaceAllString(original.Value, "x") != word().ReplaceAllString(wanted.Value, "x") {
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

// replace writes a value from scratch. Its anchor stays.
func (w *writer) replace(original, wanted *yaml.Node, at container) {
	var anchor string
	if original.Anchor != "" {
		anchor = "&" + original.Anchor
		w.anchors[original] = wanted
	}
	if at.inFlow {
		w.replaceInFlow(original, wanted, at, anchor)
	} else {
		w.replaceInBlock(original, wanted, at, anchor)
	}
}

func (w *writer) replaceInFlow(original, wanted *yaml.Node, at container, anchor string) {
	from, to := w.offset(original), w.end(original)
	indent, ownLine := w.indentation(from)
	if at.key != nil {
		indent, ownLine = w.indentation(w.offset(at.key))
	}
	text := strings.TrimPrefix(anchor+" "+w.flowEntry(entry{value: wanted}, indent, ownLine), " ")
	if at.key != nil && isEmptyScalar(original) {
		from, to = w.end(at.key), w.valueEnd(at.key, original)
		text = w.colon + text
	}
	w.edit(from, to, text)
}

func (w *writer) replaceInBlock(original, wanted *yaml.Node, at container, anchor string) {
	var entryStart, from int
	if at.key != nil {
		entryStart = w.keyStart(at.key)
		from = w.skipBlank(w.end(at.key)) + 1
	} else {
		entryStart = w.dashOf(at.parent, at.index)
		from = entryStart + 1
	}
	l := w.layout
	indent := w.indentTo(entryStart)
	to := w.end(original)
	startsWithText := isBlockScalar(original) && original.Value != "" && !isSpace(original.Value[0])
	if startsWithText && wanted.Kind == yaml.ScalarNode { // keep the block's indentation
		firstText := skipSpace(w.text, LineEnd(w.text, w.start(original)))
		if inner := w.indentTo(firstText); len(inner) > len(indent) {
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
	comment = cmp.Or(w.trailingComment(from), comment)
	firstLine := LineEnd([]byte(text), 0)
	w.edit(min(from, to), LineEnd(w.text, to), text[:firstLine]+comment+text[firstLine:])
}

func (w *writer) dashOf(list *yaml.Node, index int) int {
	if index == 0 {
		return w.start(list)
	}
	return w.skipBlank(w.end(list.Content[index-1]))
}

// indentTo returns as many spaces as there are characters before offset on its line.
func (w *writer) indentTo(offset int) string {
	_, column := w.position(offset)
	return strings.Repeat(" ", column-1)
}

// trailingComment returns the comment that directly follows offset, with the space before it.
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
