package secret

import (
	"bytes"
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Mask returns a source's text with everything that may be secret replaced. The line numbers stay the same.
func Mask(source *yamltext.Source) []byte {
	var all []byteRange
	for _, document := range source.Documents() {
		for _, hidden := range Read(document.Parse()).hidden() {
			if hidden.from < hidden.to {
				all = append(all, byteRange{document.Offset() + hidden.from, document.Offset() + hidden.to})
			}
		}
	}
	return []byte(replace(string(source.Text), all, maskEachLine))
}

// byteRange is the bytes [from, to) of a text, such as a document's body.
type byteRange struct{ from, to int }

func byStart(a, b byteRange) int { return a.from - b.from }

// hidden lists the named passwords, and the values and the comments of the secret parts, in order.
func (t *Text) hidden() []byteRange {
	body := t.tree.Document.Body()
	parts := t.parts
	switch {
	case t.allSecret && (parts == nil || len(t.tree.Flaws) > 0), t.HoldsAny() && t.hasMisreadValue():
		return []byteRange{{0, len(bytes.TrimRight(body, "\r\n"))}}
	case t.allSecret:
		parts = []part{{from: 0, to: len(body)}}
	case parts == nil:
		return t.named()
	}
	values, scalars := t.scalars()
	hidden := append(values, t.named()...)
	for _, p := range parts {
		hidden = append(hidden, commentsIn(body, byteRange{p.from, p.to}, scalars)...)
	}
	slices.SortFunc(hidden, byStart)
	return hidden
}

// hasMisreadValue reports whether the document has a custom tag or an unused anchor,
// which is how YAML reads an unquoted password that starts with ! or &.
func (t *Text) hasMisreadValue() (found bool) {
	root := t.tree.Original()
	body := t.tree.Document.Body()
	aliased := map[*yaml.Node]bool{}
	yamlnode.Each(root, func(n *yaml.Node) { aliased[n.Alias] = true })
	yamlnode.Each(root, func(n *yaml.Node) {
		written := body[t.tree.SpanOf(n).From:]
		hasOwnTag := bytes.HasPrefix(written, []byte("!")) && !bytes.HasPrefix(written, []byte("!!"))
		found = found || hasOwnTag || n.Anchor != "" && !aliased[n]
	})
	return found
}

// scalars returns where the secret values are written, and where all scalars are, in order.
// The value of an alias is written at its anchor.
func (t *Text) scalars() (values, all []byteRange) {
	secret := map[yamlnode.Position]bool{}
	for _, p := range t.parts {
		for _, value := range valuesIn(p.node) {
			secret[yamlnode.PositionOf(value)] = true
		}
		for _, key := range misreadKeys(p.node) {
			secret[yamlnode.PositionOf(key)] = true
		}
	}
	rangeOf := func(n *yaml.Node) byteRange {
		span := t.tree.SpanOf(n)
		return byteRange{span.From, span.To}
	}
	yamlnode.Each(t.tree.Original(), func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			all = append(all, rangeOf(n))
		}
		if value := cmp.Or(n.Alias, n); secret[yamlnode.PositionOf(n)] && value.Kind == yaml.ScalarNode {
			values = append(values, rangeOf(value))
		}
	})
	return values, all
}

// misreadKeys lists the keys of a Secret's data that may contain a value, as {password:value} does without its space.
func misreadKeys(secret *yaml.Node) (keys []*yaml.Node) {
	for _, parent := range dataFields {
		data := yamlnode.Get(secret, parent)
		for i := 0; yamlnode.IsMapping(data) && i < len(data.Content); i += 2 {
			if !isPublicKey(parent, data.Content[i].Value, data.Content[i+1]) {
				keys = append(keys, data.Content[i])
			}
		}
	}
	return keys
}

func valuesIn(n *yaml.Node) (values []*yaml.Node) {
	switch {
	case yamlnode.IsList(yamlnode.Get(n, "items")):
		for _, item := range yamlnode.Get(n, "items").Content {
			values = append(values, hiddenValues(item)...)
		}
	case Is(n):
		values = hiddenValues(n)
	default:
		yamlnode.Walk(n, func(_ string, n *yaml.Node) bool {
			if n.Kind == yaml.ScalarNode {
				values = append(values, n)
			}
			return true
		})
	}
	return values
}

// commentsIn returns the rest of the line after each # that is outside the scalars.
func commentsIn(body []byte, within byteRange, scalars []byteRange) (comments []byteRange) {
	for at := within.from; at < within.to; at++ {
		if body[at] != '#' {
			continue
		}
		next, _ := slices.BinarySearchFunc(scalars, at+1, func(r byteRange, at int) int { return r.to - at })
		if next < len(scalars) && scalars[next].from <= at {
			continue
		}
		line, _, _ := bytes.Cut(body[at:], []byte("\n"))
		comments = append(comments, byteRange{at + 1, at + len(bytes.TrimSuffix(line, []byte("\r")))})
		at += len(line)
	}
	return comments
}
