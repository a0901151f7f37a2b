package cursor

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// level is a block collection with the column of its keys or dashes.
type level struct {
	node   *yaml.Node
	column int
}

// last returns the collection's last value or item, which deeper lines belong to.
func (l level) last() *yaml.Node { return l.node.Content[len(l.node.Content)-1] }

// endsAt reports whether the collection ends before an entry of the given kind at column.
// A list that is indented like its key ends at the next key.
func (l level) endsAt(kind yaml.Kind, column int) bool {
	return l.column > column || l.column == column && yamlnode.IsList(l.node) && kind != yaml.SequenceNode
}

// document reads all the lines, and returns the root.
func (s *scanner) document() *yaml.Node {
	s.root = s.newNull()
	s.open = []level{{node: &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{s.root}}}}
	for {
		s.line()
		if s.isLastLine() {
			break
		}
		s.moveTo(nextLine(s.text, s.offset))
	}
	for block, text := range s.blocks {
		block.Value = string(text)
	}
	s.loneWordsToScalars(s.root)
	return s.root
}

func (s *scanner) isLastLine() bool { return yamltext.LineEnd(s.text, s.offset) == len(s.text) }

func (s *scanner) newNull() *yaml.Node {
	n := s.newNode(yaml.ScalarNode)
	n.Tag = yamlnode.NullTag
	return n
}

// isVacant reports whether a value is null or only template actions, so that deeper lines may make it a collection.
func isVacant(n *yaml.Node) bool {
	if yamlnode.IsNull(n) {
		return true
	}
	return n.Style == 0 && strings.HasPrefix(n.Value, "{{") && onlyActions().MatchString(n.Value)
}

func (s *scanner) innermost() level { return s.open[len(s.open)-1] }

// line reads some dashes, a key and a value, each of which may be missing.
func (s *scanner) line() {
	isMarker := s.position.Column == 1 && (s.take("---") || s.take("...") || s.isAt(s.offset, "%"))
	if isMarker && !s.isAtFlow(s.afterBlanks(s.offset)) {
		return
	}
	if !s.skipBlanks(":") || s.continuesScalar() {
		return
	}
	for item := s.newNull(); s.take("-"); item = s.newNull() {
		if !s.add(yaml.SequenceNode, item.Column, item) || !s.skipBlanks(":") {
			return
		}
	}
	column := s.position.Column
	anchor := s.takeProperties("")
	if !s.skipBlanks(":") || s.isAtFlow(s.offset) || s.isAt(s.offset, "|>") {
		s.value(anchor)
		return
	}
	key := s.word("")
	if !s.takeColon(key) && isVacant(key) {
		return
	}
	key.Anchor = anchor
	if s.add(yaml.MappingNode, column, key, s.newNull()) && s.hasColon[key] {
		s.value(s.takeProperties(""))
	}
}

// continuesScalar adds a line to the scalar above it, if it is deeper than that scalar's key or dash.
func (s *scanner) continuesScalar() bool {
	above := s.innermost().last()
	if s.position.Column <= s.innermost().column || above.Kind != yaml.ScalarNode || isVacant(above) {
		return false
	}
	end := yamltext.LineEnd(s.text, s.offset)
	if above.Style == yaml.LiteralStyle {
		indentation := s.position.Column - 1
		s.blocks[above] = append(append(s.blocks[above], s.text[s.offset-indentation:end]...), '\n')
	}
	s.moveTo(end)
	return true
}

// value reads the rest of a line as the innermost collection's last value.
func (s *scanner) value(anchor string) {
	value := s.innermost().last()
	switch {
	case !isVacant(value):
		return
	case !s.skipBlanks(""):
	case s.isAtFlow(s.offset):
		s.fill(value, s.flow(0))
	case s.isAt(s.offset, "|>") && len(s.aroundCursor) < maxBlocks && s.blockHasCursor():
		s.aroundCursor = append(s.aroundCursor, value)
	case s.isAt(s.offset, "|>"):
		*value = *s.newNode(yaml.ScalarNode)
		value.Style = yaml.LiteralStyle
	default:
		s.fill(value, s.word(""))
	}
	value.Anchor = anchor
}

// maxBlocks limits how many nested block scalars are read as YAML.
const maxBlocks = 4

// blockHasCursor reports whether the cursor is in the block scalar that starts on the next line.
// It is if every line up to the cursor's is deeper than the innermost key.
func (s *scanner) blockHasCursor() bool {
	for start := nextLine(s.text, s.offset); start <= s.cursor && start < len(s.text); start = nextLine(s.text, start) {
		first := min(s.afterBlanks(start), s.cursor)
		isDeeper := first-start >= s.innermost().column
		if s.cursor <= yamltext.LineEnd(s.text, start) {
			return isDeeper
		}
		if !isDeeper && !s.isAt(first, breaks) && !s.isAtAction(first) {
			break
		}
	}
	return false
}

// fill overwrites a node of the tree with another node.
func (s *scanner) fill(vacant, with *yaml.Node) {
	*vacant = *with
	if s.found == with {
		s.found = vacant
	}
}

// add puts an item or an entry into the collection at column. It reports false if no such collection can be there.
func (s *scanner) add(kind yaml.Kind, column int, content ...*yaml.Node) bool {
	for s.innermost().endsAt(kind, column) {
		s.open = s.open[:len(s.open)-1]
	}
	if l := s.innermost(); l.column < column || l.node.Kind != kind {
		collection := l.last()
		if isVacant(collection) {
			*collection = yaml.Node{Kind: kind, Anchor: collection.Anchor, Line: content[0].Line, Column: column}
		}
		if collection.Kind != kind || collection.Style == yaml.FlowStyle || len(s.open) > yamltext.MaxDepth {
			return false
		}
		s.open = append(s.open, level{collection, column})
	}
	collection := s.innermost().node
	collection.Content = append(collection.Content, content...)
	return true
}

// loneWordsToScalars runs after the scan. It turns each block mapping that is one word without a colon into a scalar.
func (s *scanner) loneWordsToScalars(n *yaml.Node) {
	hasOneEntry := yamlnode.IsMapping(n) && n.Style == 0 && len(n.Content) == 2
	if hasOneEntry && !s.hasColon[n.Content[0]] && yamlnode.IsNull(n.Content[1]) {
		if s.found == n.Content[0] {
			s.token.MayBeKey = true
		}
		s.fill(n, n.Content[0])
	}
	for _, child := range n.Content {
		s.loneWordsToScalars(child)
	}
}
