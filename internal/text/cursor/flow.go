package cursor

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func (s *scanner) isAtFlow(offset int) bool {
	return s.isAt(offset, flowStarts) && !s.isAtAction(offset)
}

// flow reads a collection in brackets. Commas may be missing, and either kind of bracket closes it.
func (s *scanner) flow(depth int) *yaml.Node {
	n := s.newNode(yaml.SequenceNode)
	n.Style = yaml.FlowStyle
	if s.isAt(s.offset, "{") {
		n.Kind = yaml.MappingNode
	}
	s.moveTo(s.offset + 1)
	for s.nextInFlow() && depth < yamltext.MaxDepth {
		start := s.offset
		wasFound := s.found
		if !s.isAt(start, flowEnds) || s.found == nil && start == s.cursor {
			s.flowEntry(n, depth)
			s.moveTo(s.afterBlanks(s.offset))
		}
		switch {
		case s.isAt(s.offset, "]}"):
			s.moveTo(s.offset + 1)
			return n
		case s.isAt(s.offset, ","), s.offset == start && s.found == wasFound:
			s.moveTo(s.offset + 1)
		case s.isAt(s.offset, breaks) && s.cursor == s.offset && s.found == nil:
			s.cursor = nowhere // no entry can be typed here until there is a comma
		}
	}
	return n
}

// nextInFlow moves to the next word or punctuation. It reports false if the brackets are never closed,
// which it assumes at a line that is no deeper than their key.
func (s *scanner) nextInFlow() bool {
	offset, position := s.offset, s.position
	for !s.skipBlanks(flowEnds + ":") {
		if s.isLastLine() {
			return false
		}
		s.moveTo(nextLine(s.text, s.offset))
	}
	if s.position.Line > position.Line && s.position.Column <= s.innermost().column && !s.isAt(s.offset, "]}") {
		s.offset, s.position = offset, position
		return false
	}
	return true
}

func (s *scanner) flowEntry(collection *yaml.Node, depth int) {
	first := s.flowValue(depth)
	if first.Kind == yaml.ScalarNode && s.takeColon(first) {
		if collection.Kind == yaml.SequenceNode { // [name: a] is a list of one mapping
			pair := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Line: first.Line, Column: first.Column}
			collection.Content = append(collection.Content, pair)
			collection = pair
		}
		collection.Content = append(collection.Content, first, s.flowValue(depth))
		return
	}
	collection.Content = append(collection.Content, first)
	if collection.Kind == yaml.MappingNode {
		collection.Content = append(collection.Content, s.newNull())
	}
}

func (s *scanner) flowValue(depth int) (n *yaml.Node) {
	anchor := s.takeProperties(flowEnds)
	switch {
	case !s.nextInFlow():
		n = s.newNull()
	case s.isAtFlow(s.offset):
		n = s.flow(depth + 1)
	default:
		n = s.word(flowEnds)
	}
	n.Anchor = anchor
	return n
}
