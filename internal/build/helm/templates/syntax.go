package templates

import (
	"encoding/binary"
	"iter"
	"text/template/parse"
)

// This file exposes the parse trees of a File whose Parse has succeeded. They are shared, and must not be changed.

// Body returns what the file has outside its named templates, or nil if that is blank.
func (f *File) Body() *parse.ListNode {
	if parse.IsEmptyTree(f.body.Root) {
		return nil
	}
	return f.body.Root
}

// Definitions returns the body of each named template. A blank body is nil.
func (f *File) Definitions() map[string]*parse.ListNode {
	bodies := map[string]*parse.ListNode{}
	for name, tree := range f.defined {
		bodies[name] = nil
		if !parse.IsEmptyTree(tree.Root) {
			bodies[name] = tree.Root
		}
	}
	return bodies
}

// NodesOf yields the nodes of one of the file's bodies or branches. The list may be nil.
func (f *File) NodesOf(list *parse.ListNode) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for i := 0; list != nil && i+1 < len(list.Nodes); i += 2 {
			mark := list.Nodes[i].(*parse.TextNode).Text
			n := f.nodes[binary.BigEndian.Uint32(mark[markSize-4:])]
			if !yield(n) {
				return
			}
			if n.syntax.Type() == parse.NodeTemplate {
				i++ // its returnMark
			}
		}
	}
}

// Syntax returns the node of the parse tree. Its pipeline may call a guard; see IsGuard.
func (n *Node) Syntax() parse.Node { return n.syntax }

// IsGuard reports whether a function is one that parsing adds to pipelines. A guard returns its argument unchanged.
func IsGuard(function string) bool { return function == printGuard || function == rangeGuard }
