package yamltext

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// layout describes how a document was written. New text follows the same style.
type layout struct {
	eol string
	// json and quoted apply within brackets. quoted is kubectl's KYAML, in which strings have double quotes.
	json, quoted bool
	// step indents a mapping, and dashStep a list under its key. gap is the space after a dash.
	step, dashStep, gap string
	// colon and comma are the separators within brackets.
	colon, comma string
	// guarded is for a second try, after a block scalar has swallowed the lines that an edit put below it.
	guarded bool
	// marksLongKeys allows "? key" for a very long key. It is off for edits, which never bring that form into a file.
	marksLongKeys bool
}

func isJSON(text []byte) bool { return isFlow(text) && json.Valid(text) }

func lineBreakOf(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// layout takes the indentation from the document's first nested mapping and first nested list.
func (t *Tree) layout() layout {
	index := t.index()
	l := layout{eol: lineBreakOf(index.text), step: "  ", gap: " ", colon: ": ", comma: ", "}
	if len(index.newlines) == 0 {
		l.eol = lineBreakOf(t.Document.lead())
	}
	seen := map[yaml.Kind]bool{}
	yamlnode.Each(t.original, func(n *yaml.Node) {
		for i := 0; yamlnode.IsMapping(n) && i < len(n.Content) && len(seen) < 2; i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			if len(value.Content) == 0 || value.Style != 0 || value.Anchor != "" || seen[value.Kind] {
				continue
			}
			seen[value.Kind] = true
			if step := strings.Repeat(" ", max(0, value.Column-key.Column)); yamlnode.IsList(value) {
				l.dashStep = step
			} else if step != "" {
				l.step = step
			}
		}
	})
	return l
}

// within returns the layout inside a flow mapping, which must not be empty.
func (l layout) within(index *textIndex, flow *yaml.Node) layout {
	key, value := flow.Content[0], flow.Content[1]
	l.json = key.Style == yaml.DoubleQuotedStyle && isJSON(index.text[index.start(flow):index.end(flow)])
	if !l.json {
		l.quoted = l.quoted || key.Value == "apiVersion" && value.Style == yaml.DoubleQuotedStyle
		return l
	}
	outer, _ := index.indentation(index.start(flow))
	if indent, ownLine := index.indentation(index.offset(key)); ownLine {
		l.step = strings.TrimPrefix(indent, outer)
	}
	if index.offset(value) == index.end(key)+1 {
		l.colon, l.comma = ":", ","
	}
	return l
}

// blockEntry writes one entry of a block mapping, or without a key one item of a block sequence.
func (l layout) blockEntry(key, value *yaml.Node, indent string) string {
	if key == nil {
		return "-" + l.blockValue(value, indent, true)
	}
	label := l.scalar(key, key.Style, false)
	if l.marksLongKeys && len(label) > maxSimpleKey {
		label = "? " + label + l.eol + indent
	}
	return label + ":" + l.blockValue(value, indent, false)
}

// maxSimpleKey is YAML's limit on a key without a question mark.
const maxSimpleKey = 1024

// blockValue writes the value that follows the colon or the dash of an entry at indent.
func (l layout) blockValue(n *yaml.Node, indent string, afterDash bool) string {
	switch {
	case l.fitsLiteral(n):
		return l.literal(n.Value, indent+l.step)
	case !isBlockCollection(n):
		return " " + l.inline(n, false)
	}
	lead := l.gap
	switch {
	case afterDash:
		indent += " " + l.gap
	case yamlnode.IsList(n):
		indent += l.dashStep
		lead = l.eol + indent
	default:
		indent += l.step
		lead = l.eol + indent
	}
	var entries []string
	for _, e := range entriesOf(n) {
		entries = append(entries, l.blockEntry(e.key, e.value, indent))
	}
	return lead + strings.Join(entries, l.eol+indent)
}

// entry is a mapping's entry, or without a key a sequence's item.
type entry struct{ key, value *yaml.Node }

func entriesOf(n *yaml.Node) []entry {
	entries := make([]entry, 0, len(n.Content))
	for i, child := range n.Content {
		if yamlnode.IsList(n) {
			entries = append(entries, entry{value: child})
		} else if i%2 == 1 {
			entries = append(entries, entry{n.Content[i-1], child})
		}
	}
	return entries
}

// fitsLiteral reports whether a string reads best, and reads back the same, as a | block.
func (l layout) fitsLiteral(n *yaml.Node) bool {
	text := n.Value
	if l.guarded || n.Tag != yamlnode.StringTag || !strings.Contains(text, "\n") {
		return false
	}
	if n.Style&yaml.DoubleQuotedStyle != 0 || isSpace(text[0]) {
		return false
	}
	body := strings.TrimSuffix(text, "\n")
	return !isSpace(body[len(body)-1]) && isPrintable(strings.NewReplacer("\n", "", "\t", "").Replace(text))
}

func (l layout) literal(text, indent string) string {
	var out strings.Builder
	out.WriteString(" |")
	if !strings.HasSuffix(text, "\n") {
		out.WriteString("-")
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		out.WriteString(l.eol)
		if line != "" {
			out.WriteString(indent + line)
		}
	}
	return out.String()
}

// flowEntry writes an entry of a collection in brackets. In JSON, an entry on a line of its own is spread over lines.
func (l layout) flowEntry(e entry, indent string, ownLine bool) string {
	text := l.inline(e.value, true)
	if l.json && ownLine {
		var spread bytes.Buffer
		_ = json.Indent(&spread, yamlnode.AppendJSON(nil, e.value), indent, l.step) // its input is valid
		text = strings.ReplaceAll(spread.String(), "\n", l.eol)
	}
	if e.key == nil {
		return text
	}
	return l.scalar(e.key, e.key.Style, true) + l.colon + text
}

func (l layout) inline(n *yaml.Node, inFlow bool) string {
	if n.Kind == yaml.ScalarNode && l.quoted {
		return l.scalar(n, yaml.DoubleQuotedStyle, inFlow)
	}
	if n.Kind == yaml.ScalarNode {
		return l.scalar(n, n.Style, inFlow)
	}
	var entries []string
	for _, e := range entriesOf(n) {
		entries = append(entries, l.flowEntry(e, "", false))
	}
	brackets := yamlnode.Brackets(n)
	return brackets[:1] + strings.Join(entries, l.comma) + brackets[1:]
}

// scalar writes n on one line. It uses the quotes of style if they can express the value.
func (l layout) scalar(n *yaml.Node, style yaml.Style, inFlow bool) string {
	switch {
	case l.json, n.Tag == yamlnode.NullTag, n.Tag != yamlnode.StringTag && n.Style != 0:
		return string(yamlnode.AppendJSON(nil, n))
	case n.Tag != yamlnode.StringTag:
		return n.Value
	case style&yaml.SingleQuotedStyle != 0 && isPrintable(n.Value):
		return "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
	case style&yaml.DoubleQuotedStyle == 0 && isPlainSafe(n.Value, inFlow):
		return n.Value
	}
	return strconv.Quote(n.Value)
}

func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// NeedsQuotes reports whether a string would be misread without quotes, in block or in flow style.
func NeedsQuotes(text string) bool { return text == "" || !isPlainSafe(text, true) }

// isPlainSafe reports whether text reads back as the same string without quotes.
func isPlainSafe(text string, inFlow bool) bool {
	if isAmbiguous(text) || !isPrintable(text) || strings.ContainsAny(text[:1], " ?:,[]{}#&*!|>'\"%@`") {
		return false
	}
	switch {
	case text == "-", strings.HasPrefix(text, "- "), strings.HasPrefix(text, "---"), strings.HasPrefix(text, "..."):
		return false
	case strings.Contains(text, ": "), strings.HasSuffix(text, ":"):
		return false
	case strings.Contains(text, " #"), strings.HasSuffix(text, " "):
		return false
	}
	return !inFlow || !strings.ContainsAny(text, ",[]{}?")
}
