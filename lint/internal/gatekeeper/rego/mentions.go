package rego

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// mentions is what a program's text shows about the values that it may read.
type mentions struct {
	// texts has the program's strings and the keys of its references.
	texts map[string]bool
	// kinds lists the kinds that the program reads from the inventory by name.
	kinds []string
	// readsAnyKind is true if the program computes a kind, or reads all of them.
	readsAnyKind   bool
	testsNamespace bool
}

// Mentions reports whether the program has a text, as a string or as a key.
func (m *mentions) Mentions(text string) bool { return m.texts[text] }

// TestsNamespace reports whether the program's result may depend on the name of the namespace. It does not if the
// program only puts the name into a message, looks up objects by it, or compares it with another object's namespace.
func (m *mentions) TestsNamespace() bool { return m.testsNamespace }

// InventoryKinds lists the kinds that the program can read from the inventory. It returns nil if it can read any.
func (m *mentions) InventoryKinds() []string {
	if m.readsAnyKind {
		return nil
	}
	return m.kinds
}

func (m *mentions) scan(module *ast.Module) {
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

// addKind records the kind that a path into the inventory reads.
// Such a path has cluster or namespace.NAME, and then an apiVersion, a kind and a name.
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

// ObjectKey identifies an object in the inventory.
type ObjectKey struct{ Namespace, APIVersion, Kind, Name string }

// ObjectKeyOf parses a path into the inventory. A short path leaves the later fields empty.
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
func (k ObjectKey) Path() []string {
	if k.Namespace == "" {
		return []string{"cluster", k.APIVersion, k.Kind, k.Name}
	}
	return []string{"namespace", k.Namespace, k.APIVersion, k.Kind, k.Name}
}
