package templates

import (
	"slices"
	"strings"
	"text/template/parse"
)

// Names is a set of the keys that some templates may look up in the values.
type Names map[string]bool

// HasAny reports whether the set has one of some keys.
func (names Names) HasAny(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return names[key] })
}

// AddFile adds the names of all of a file.
func (names Names) AddFile(f *File) {
	if f.Parse() == nil {
		names.addOwn(f.nodes)
	}
}

// AddLine adds the names of the actions on the line that has some byte of a file, even of those that wrote nothing.
func (names Names) AddLine(f *File, offset int) {
	from := strings.LastIndexByte(f.Text[:min(offset, len(f.Text))], '\n') + 1
	line, _, _ := strings.Cut(f.Text[from:], "\n")
	for _, n := range f.nodes {
		if !n.IsLiteral() && from <= n.Offset() && n.Offset() < from+len(line) {
			names.AddNode(n)
		}
	}
}

// AddIncluded adds the names of the definitions that the set names, as an include does, and of those that they name in turn.
func (names Names) AddIncluded(files []*File) {
	added := map[*parse.Tree]bool{}
	for before := -1; before < len(added); {
		before = len(added)
		for _, f := range files {
			if f.Parse() != nil {
				continue
			}
			for name, tree := range f.defined {
				if names[name] && !added[tree] {
					added[tree] = true
					names.addOwn(f.nodesOf[name])
				}
			}
		}
	}
}

func (names Names) addOwn(nodes []*Node) {
	for _, n := range nodes {
		eachWord(n.pipeline(), names.addWord)
		if call, ok := n.syntax.(*parse.TemplateNode); ok {
			names[call.Name] = true
		}
	}
}

// AddNode adds the names by which a node reaches what it writes: its own, those of the with and
// range around it, and those that its variables were given.
func (names Names) AddNode(n *Node) { n.eachInput(names.addWord, map[*Node]bool{}) }

// AddTaken adds those of AddNode's names whose values are taken whole. Of .Values.db.user that is only user.
func (names Names) AddTaken(n *Node) {
	isTemplateName := false
	n.eachInput(func(word parse.Node) {
		if keys := keysOf(word); len(keys) > 0 {
			names[keys[len(keys)-1]] = true
		} else if !isTemplateName {
			names.addWord(word)
		}
		function, isFunction := word.(*parse.IdentifierNode)
		isTemplateName = isFunction && function.Ident == "include"
	}, map[*Node]bool{})
}

func (n *Node) eachInput(visit func(parse.Node), seen map[*Node]bool) {
	if n == nil || seen[n] {
		return
	}
	seen[n] = true
	eachWord(n.pipeline(), func(word parse.Node) {
		visit(word)
		if variable, ok := word.(*parse.VariableNode); ok {
			for _, assignment := range n.assignmentsOf(variable.Ident[0]) {
				assignment.eachInput(visit, seen)
			}
		}
	})
	n.within.eachInput(visit, seen)
}

func (names Names) addWord(word parse.Node) {
	keys := keysOf(word)
	if text, ok := word.(*parse.StringNode); ok { // as for index, get and dig
		keys = append(strings.Split(text.Text, "."), text.Text)
	}
	if call, ok := word.(*parse.IdentifierNode); ok && call.Ident == "lookup" {
		names[callsLookup] = true
	}
	for _, key := range keys {
		names[key] = true
	}
}

// callsLookup stands in a set for that function, and is no key.
const callsLookup = "(lookup)"

// keysOf gives the names that follow the dots of a word.
func keysOf(word parse.Node) []string {
	switch word := word.(type) {
	case *parse.FieldNode:
		return word.Ident
	case *parse.ChainNode:
		return word.Field
	case *parse.VariableNode:
		return word.Ident[1:]
	}
	return nil
}

// assignmentsOf goes back from the node to the declaration of a variable.
func (n *Node) assignmentsOf(variable string) (assignments []*Node) {
	isIt := func(v *parse.VariableNode) bool { return v.Ident[0] == variable }
	for _, earlier := range slices.Backward(n.File.nodes[:slices.Index(n.File.nodes, n)]) {
		pipeline := earlier.pipeline()
		if pipeline == nil || !slices.ContainsFunc(pipeline.Decl, isIt) {
			continue
		}
		assignments = append(assignments, earlier)
		if !pipeline.IsAssign {
			break
		}
	}
	return assignments
}

func (n *Node) pipeline() *parse.PipeNode {
	switch syntax := n.syntax.(type) {
	case *parse.ActionNode:
		return syntax.Pipe
	case *parse.IfNode:
		return syntax.Pipe
	case *parse.WithNode:
		return syntax.Pipe
	case *parse.RangeNode:
		return syntax.Pipe
	case *parse.TemplateNode:
		return syntax.Pipe
	}
	return nil
}

func eachWord(pipeline *parse.PipeNode, visit func(parse.Node)) {
	if pipeline == nil {
		return
	}
	for _, command := range pipeline.Cmds {
		for _, word := range command.Args {
			visit(word)
			if chain, ok := word.(*parse.ChainNode); ok {
				word = chain.Node
				visit(word)
			}
			if inner, ok := word.(*parse.PipeNode); ok {
				eachWord(inner, visit)
			}
		}
	}
}
