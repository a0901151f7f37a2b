package rego

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// namespaceSearch searches a rule for a use of a namespace's name whose result may differ from name to name.
type namespaceSearch struct {
	// holders are the variables that hold a namespace's name.
	holders ast.VarSet
	isFound bool
}

func testsNamespace(rule *ast.Rule) bool {
	s := &namespaceSearch{holders: ast.VarSet{}}
	for ; rule != nil; rule = rule.Else {
		s.walk(rule.Body)
		s.walk(rule.Head) // The head may pass on a variable of the body.
	}
	return s.isFound
}

func (s *namespaceSearch) walk(node any) { ast.NewGenericVisitor(s.visit).Walk(node) }

// visit reports whether to skip the node's children.
func (s *namespaceSearch) visit(node any) bool {
	switch node := node.(type) {
	case ast.String:
		s.isFound = s.isFound || node == "namespace"
	case ast.Var:
		s.isFound = s.isFound || s.holders.Contains(node)
	case ast.Call:
		return node[0].String() == ast.Sprintf.Name
	case *ast.Expr:
		if len(node.Operands()) != 2 || !s.isName(node.Operand(1)) {
			return false
		}
		switch node.Operator().String() {
		case ast.Assign.Name:
			return s.hold(node.Operand(0))
		case ast.Equal.Name, ast.NotEqual.Name:
			return s.isName(node.Operand(0))
		}
	case ast.Ref:
		if len(node) > 3 && node.HasPrefix(dataRef("inventory").Append(ast.StringTerm("namespace"))) {
			s.hold(node[3])
			s.walk(node[4:])
			return true
		}
	}
	return false
}

func (s *namespaceSearch) hold(term *ast.Term) (isVariable bool) {
	variable, isVariable := term.Value.(ast.Var)
	if isVariable {
		s.holders.Add(variable)
	}
	return isVariable
}

// isName reports whether a term is the namespace of an object or of the request.
func (s *namespaceSearch) isName(term *ast.Term) bool {
	if variable, isVariable := term.Value.(ast.Var); isVariable {
		return s.holders.Contains(variable)
	}
	text := term.String()
	return strings.HasSuffix(text, "metadata.namespace") || strings.HasSuffix(text, "review.namespace")
}
