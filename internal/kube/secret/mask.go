package secret

import (
	"bytes"
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Mask returns a source's text with all that may be secret replaced, line for line.
func Mask(source *yamltext.Source) []byte {
	var all []stretch
	for _, document := range source.Documents() {
		for _, hidden := range Read(document.Parse()).hidden() {
			if hidden.from < hidden.to {
				all = append(all, stretch{document.Offset() + hidden.from, document.Offset() + hidden.to})
			}
		}
	}
	return []byte(replace(string(source.Text), all, maskEachLine))
}

// stretch is some of a text, such as a document's body.
type stretch struct{ from, to int }

func byStart(a, b stretch) int { return a.from - b.from }

// hidden lists the named passwords, and the values and the comments of the secret parts, in order.
func (t *Text) hidden() []stretch {
	body := t.tree.Document.Body()
	parts := t.parts
	switch {
	case t.whole && (parts == nil || len(t.tree.Flaws) > 0), t.HoldsAny() && t.hasMisreadValue():
		return []stretch{{0, len(bytes.TrimRight(body, "\r\n"))}}
	case t.whole:
		parts = []part{{from: 0, to: len(body)}}
	case parts == nil:
		return t.named()
	}
	values, scalars := t.scalars()
	hidden := append(values, t.named()...)
	for _, p := range parts {
		hidden = append(hidden, commentsIn(body, stretch{p.from, p.to}, scalars)...)
	}
	slices.SortFunc(hidden, byStart)
	return hidden
}

// hasMisreadValue spots a tag or an unused anchor, which is what YAML makes of an unquoted password that starts with ! or &.
func (t *Text) hasMisreadValue() (found bool) {
	root, body := t.tree.Original(), t.tree.Document.Body()
	aliased := map[*yaml.Node]bool{}
	yamlnode.Each(root, func(n *yaml.Node) { aliased[n.Alias] = true })
	yamlnode.Each(root, func(n *yaml.Node) {
		typed := body[t.tree.SpanOf(n).From:]
		hasOwnTag := bytes.HasPrefix(typed, []byte("!")) && !bytes.HasPrefix(typed, []byte("!!"))
		found = found || hasOwnTag || n.Anchor != "" && !aliased[n]
	})
	return found
}

// scalars finds the secret values where they were typed, which for an alias is its anchor, and lists all scalars in order.
func (t *Text) scalars() (values, all []stretch) {
	secret := map[yamlnode.Position]bool{}
	for _, p := range t.parts {
		for _, value := range valuesIn(p.node) {
			secret[yamlnode.PositionOf(value)] = true
		}
		for _, key := range misreadKeys(p.node) {
			secret[yamlnode.PositionOf(key)] = true
		}
	}
	stretchOf := func(n *yaml.Node) stretch {
		span := t.tree.SpanOf(n)
		return stretch{span.From, span.To}
	}
	yamlnode.Each(t.tree.Original(), func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			all = append(all, stretchOf(n))
		}
		if value := cmp.Or(n.Alias, n); secret[yamlnode.PositionOf(n)] && value.Kind == yaml.ScalarNode {
			values = append(values, stretchOf(value))
		}
	})
	return values, all
}

// misreadKeys are those of a Secret's data that may hold a value, as {password:value} does without its space.
func misreadKeys(secret *yaml.Node) (keys []*yaml.Node) {
	for _, parent := range []string{"data", "stringData"} {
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
			values = append(values, Values(item)...)
		}
	case Is(n):
		values = Values(n)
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

// commentsIn finds each # that stands outside the scalars, and takes the rest of its line.
func commentsIn(body []byte, within stretch, scalars []stretch) (comments []stretch) {
	for at := within.from; at < within.to; at++ {
		if body[at] != '#' {
			continue
		}
		next, _ := slices.BinarySearchFunc(scalars, at+1, func(s stretch, at int) int { return s.to - at })
		if next < len(scalars) && scalars[next].from <= at {
			continue
		}
		line, _, _ := bytes.Cut(body[at:], []byte("\n"))
		comments = append(comments, stretch{at + 1, at + len(bytes.TrimSuffix(line, []byte("\r")))})
		at += len(line)
	}
	return comments
}
