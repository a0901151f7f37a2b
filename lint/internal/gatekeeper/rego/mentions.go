package rego

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// mentions is what a program's text tells of the values that it may read.
type mentions struct {
	// texts has its strings and the keys of its references.
	texts map[string]bool
	// kinds are those that it reads from the inventory, unless it works some out.
	kinds          []string
	readsAnyKind   bool
	testsNamespace bool
}

// Mentions reports whether the program has a text, as a string or as a key.
func (m *mentions) Mentions(text string) bool { return m.texts[text] }

// TestsNamespace reports whether the program may do more with the name of a namespace than to put it in a message,
// to look at the objects in it, or to compare it with that of another object.
func (m *mentions) TestsNamespace() bool { return m.testsNamespace }

// InventoryKinds names the kinds that the program can read from the inventory. It is nil if that may be any.
func (m *mentions) InventoryKinds() []string {
	if m.readsAnyKind {
		return nil
	}
	return m.kinds
}

func (m *mentions) note(module *ast.Module) {
	for _, rule := range module.Rules {
		m.testsNamespace = m.testsNamespace || testsNamespace(rule)
		ast.WalkTerms(rule, func(term *ast.Term) bool {
			switch value := term.Value.(type) {
			case ast.String:
				m.texts[string(value)] = true
			case ast.Ref:
				if value.HasPrefix(dataRef("inventory")) {
					m.addKind(value[2:])
				}
			}
			return false
		})
	}
}

// addKind takes a path into the inventory: cluster or namespace.NAME, then an apiVersion, a kind and a name.
func (m *mentions) addKind(path ast.Ref) {
	keys := make([]string, len(path))
	for i, term := range path {
		key, _ := term.Value.(ast.String)
		keys[i] = string(key)
	}
	if kind := ObjectKeyOf(keys).Kind; kind == "" {
		m.readsAnyKind = true
	} else if !slices.Contains(m.kinds, kind) {
		m.kinds = append(m.kinds, kind)
	}
}

// ObjectKey is where an object lies in the inventory.
type ObjectKey struct{ Namespace, APIVersion, Kind, Name string }

// ObjectKeyOf reads a path into the inventory, as far as that goes.
func ObjectKeyOf(path []string) ObjectKey {
	path = slices.Concat(path, make([]string, 5))
	switch path[0] {
	case "cluster":
		return ObjectKey{APIVersion: path[1], Kind: path[2], Name: path[3]}
	case "namespace":
		return ObjectKey{Namespace: path[1], APIVersion: path[2], Kind: path[3], Name: path[4]}
	}
	return ObjectKey{}
}

// Path is the reverse of ObjectKeyOf.
func (p ObjectKey) Path() []string {
	if p.Namespace == "" {
		return []string{"cluster", p.APIVersion, p.Kind, p.Name}
	}
	return []string{"namespace", p.Namespace, p.APIVersion, p.Kind, p.Name}
}
