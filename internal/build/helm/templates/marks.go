package templates

import (
	"cmp"
	"encoding/binary"
	"slices"
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// A mark is markPrefix, the id of a file, and the index of a node in it.
const (
	markPrefix = "\x00\xff"
	markSize   = len(markPrefix) + 8
	// returnMark follows each {{ template }} action, so that the writer knows how deeply they are nested.
	returnMark = markPrefix + "returned"
)

// markOf adds a node to the file's list, and returns the text node that marks it.
func (f *File) markOf(n *Node) parse.Node {
	text := append(make([]byte, 0, markSize), markPrefix...)
	text = binary.BigEndian.AppendUint32(text, f.id)
	text = binary.BigEndian.AppendUint32(text, uint32(len(f.nodes)))
	n.index = len(f.nodes)
	f.nodes = append(f.nodes, n)
	return &parse.TextNode{NodeType: parse.NodeText, Pos: n.syntax.Position(), Text: text}
}

// mark puts a mark before each node of a list and of the lists within it. It returns the first node, or nil.
func (f *File) mark(list *parse.ListNode, within, condition *Node, depth int) (first *Node) {
	if list == nil {
		return nil
	}
	if depth > yamltext.MaxDepth {
		const message = "its actions are nested past the limit of 500 levels"
		f.fail(&Failure{Kind: OverLimit, Offset: int(list.Pos), Message: message})
		return nil
	}
	marked := make([]parse.Node, 0, 2*len(list.Nodes))
	for _, syntax := range list.Nodes {
		n := &Node{File: f, syntax: syntax, within: within, condition: condition, steps: 1}
		first = cmp.Or(first, n)
		marked = append(marked, f.markOf(n), syntax)
		eachOperand(n.pipeline(), n.noteOperand)
		switch syntax := syntax.(type) {
		case *parse.ActionNode:
			guardPrinting(syntax.Pipe)
		case *parse.TemplateNode:
			n.steps += callSteps
			marked = append(marked, &parse.TextNode{NodeType: parse.NodeText, Text: []byte(returnMark)})
		case *parse.IfNode:
			n.body = f.mark(syntax.List, within, n, depth+1)
			n.otherwise = f.mark(syntax.ElseList, within, n, depth+1)
		case *parse.WithNode:
			n.body = f.mark(syntax.List, n, n, depth+1)
			n.otherwise = f.mark(syntax.ElseList, within, n, depth+1)
		case *parse.RangeNode:
			guardRange(syntax.Pipe)
			n.body = f.mark(syntax.List, n, n, depth+1)
			n.otherwise = f.mark(syntax.ElseList, within, n, depth+1)
			if len(syntax.List.Nodes) == 0 { // even an iteration that does nothing is a step
				syntax.List.Nodes = []parse.Node{f.markOf(n)}
			}
		}
	}
	list.Nodes = marked
	return first
}

// The guards are functions that parsing adds to pipelines. Each counts a value toward the limits, and returns it.
const (
	// printGuard ends each action that may print a collection.
	printGuard = "printable"
	// rangeGuard is given the value that a range iterates over.
	rangeGuard = "rangeable"
)

// textFunctions are common last functions of a pipeline. They return a string, so the action needs no printGuard.
var textFunctions = []string{"include", "nindent", "indent", "quote", "trimSuffix", "printf"}

func guardPrinting(pipeline *parse.PipeNode) {
	last, _ := pipeline.Cmds[len(pipeline.Cmds)-1].Args[0].(*parse.IdentifierNode)
	if len(pipeline.Decl) > 0 || last != nil && slices.Contains(textFunctions, last.Ident) {
		return
	}
	pipeline.Cmds = append(pipeline.Cmds, newCall(printGuard, pipeline.Pos))
}

// guardRange makes the pipeline the guard's argument, so that an error still names the pipeline's last operand.
func guardRange(pipeline *parse.PipeNode) {
	original := &parse.PipeNode{NodeType: parse.NodePipe, Pos: pipeline.Pos, Cmds: pipeline.Cmds}
	pipeline.Cmds = []*parse.CommandNode{newCall(rangeGuard, pipeline.Pos, original)}
}

func newCall(function string, position parse.Pos, args ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetPos(position)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: position, Args: append([]parse.Node{name}, args...)}
}

// markedBy returns the node that a written text is the mark of, or nil if it is not a mark.
func (r *run) markedBy(text []byte) *Node {
	if len(text) != markSize || string(text[:len(markPrefix)]) != markPrefix {
		return nil
	}
	numbers := text[len(markPrefix):]
	file := r.files[binary.BigEndian.Uint32(numbers)]
	index := int(binary.BigEndian.Uint32(numbers[4:]))
	if file == nil || index >= len(file.nodes) {
		return nil
	}
	return file.nodes[index]
}
