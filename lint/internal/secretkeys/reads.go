package secretkeys

import (
	"slices"
	"strings"
	"text/template/parse"
)

// Read is a key, and the offset at which a template first names it.
type Read struct {
	Key string
	At  int
}

// Reads lists the keys that an ExternalSecret's template cannot do without, each once.
// A field such as .key fails if the key is absent.
// The function index returns an empty string instead, so it counts only if the template does not handle that.
func Reads(template string) ([]Read, error) {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(template, "", "", map[string]*parse.Tree{}); err != nil {
		return nil, err
	}
	r := reader{template: template}
	r.walk(tree.Root, scope{dotIsRoot: true})
	return r.reads, nil
}

type reader struct {
	template string
	reads    []Read
}

// scope is the context of one node of a template.
type scope struct {
	dotIsRoot bool
	// mayBeEmpty means that the value is tested, or has a fallback.
	mayBeEmpty bool
}

// fallbacks are the functions that expect an empty value.
var fallbacks = []string{"default", "coalesce", "or", "and", "not", "empty", "eq", "ne", "ternary"}

// add records a read. It searches backwards for the key, since the position of .a.b is that of its second field.
func (r *reader) add(key string, node parse.Node) {
	if slices.ContainsFunc(r.reads, func(read Read) bool { return read.Key == key }) {
		return
	}
	end := min(len(r.template), int(node.Position())+1+len(key))
	if at := strings.LastIndex(r.template[:end], key); at >= 0 { // else it is written with escapes, and is no valid key
		r.reads = append(r.reads, Read{key, at})
	}
}

func (r *reader) walk(node parse.Node, in scope) {
	switch n := node.(type) {
	case *parse.ListNode:
		if n == nil {
			return
		}
		for _, child := range n.Nodes {
			r.walk(child, in)
		}
	case *parse.ActionNode:
		r.walk(n.Pipe, in)
	case *parse.IfNode:
		r.branch(&n.BranchNode, in, in)
	case *parse.WithNode:
		r.branch(&n.BranchNode, in, scope{})
	case *parse.RangeNode:
		r.branch(&n.BranchNode, in, scope{})
	case *parse.PipeNode:
		r.pipeline(n, in)
	case *parse.ChainNode:
		r.walk(n.Node, in)
	case *parse.FieldNode:
		if in.dotIsRoot {
			r.add(n.Ident[0], n)
		}
	case *parse.VariableNode:
		if n.Ident[0] == "$" && len(n.Ident) > 1 {
			r.add(n.Ident[1], n)
		}
	}
}

// branch walks an if, a with or a range. It skips a body whose condition tests for a key, since that may never run.
func (r *reader) branch(n *parse.BranchNode, outer, body scope) {
	r.walk(n.Pipe, scope{dotIsRoot: outer.dotIsRoot, mayBeEmpty: true})
	if !calls(n.Pipe, "index", "hasKey") {
		r.walk(n.List, body)
		r.walk(n.ElseList, outer)
	}
}

func (r *reader) pipeline(n *parse.PipeNode, in scope) {
	in.mayBeEmpty = in.mayBeEmpty || len(n.Decl) > 0 || calls(n, fallbacks...)
	for _, command := range n.Cmds {
		if key := indexedKey(command.Args, in); key != nil && !in.mayBeEmpty {
			r.add(key.Text, key)
		}
		for _, argument := range command.Args {
			r.walk(argument, in)
		}
	}
}

// indexedKey returns the key of the command index . "key", or nil for any other command.
func indexedKey(words []parse.Node, in scope) *parse.StringNode {
	if len(words) < 3 || words[0].String() != "index" {
		return nil
	}
	if of := words[1].String(); of != "$" && (of != "." || !in.dotIsRoot) {
		return nil
	}
	key, _ := words[2].(*parse.StringNode)
	return key
}

// calls reports whether a pipeline uses one of some functions, at any depth.
func calls(node parse.Node, functions ...string) bool {
	switch n := node.(type) {
	case *parse.IdentifierNode:
		return slices.Contains(functions, n.Ident)
	case *parse.PipeNode:
		return slices.ContainsFunc(n.Cmds, func(command *parse.CommandNode) bool {
			return slices.ContainsFunc(command.Args, func(word parse.Node) bool { return calls(word, functions...) })
		})
	}
	return false
}
