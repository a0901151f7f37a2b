package yamlnode

import (
	"go.yaml.in/yaml/v3"
)

// Copy returns a deep copy that keeps positions.
func Copy(n *yaml.Node) *yaml.Node {
	// Two allocations for the whole tree cost far less than two for each node.
	size := count(n)
	c := copier{nodes: make([]yaml.Node, size), children: make([]*yaml.Node, size-1)}
	return c.copy(n)
}

func count(n *yaml.Node) int {
	size := 1
	for _, child := range n.Content {
		size += count(child)
	}
	return size
}

// copier hands out the nodes and child pointers that Copy has allocated. Its fields are the unused remainder.
type copier struct {
	nodes    []yaml.Node
	children []*yaml.Node
}

func (c *copier) copy(n *yaml.Node) *yaml.Node {
	duplicate := &c.nodes[0]
	c.nodes = c.nodes[1:]
	*duplicate = *n
	if length := len(n.Content); length > 0 {
		duplicate.Content = c.children[:length:length]
		c.children = c.children[length:]
	}
	for i, child := range n.Content {
		duplicate.Content[i] = c.copy(child)
	}
	return duplicate
}

// Detach returns a deep copy without positions, for use in another document.
func Detach(n *yaml.Node) *yaml.Node {
	duplicate := Copy(n)
	Each(duplicate, func(n *yaml.Node) { n.Line, n.Column = 0, 0 })
	return duplicate
}

// Unstyle drops the quotes and brackets that n was written with, so that it is
// written in the style of the document that it joins.
func Unstyle(n *yaml.Node) { Each(n, func(n *yaml.Node) { n.Style = 0 }) }
