package secret

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file finds passwords by their names in a document's tree.

// namedValues lists the scalars below a node that are named like a password.
func namedValues(root *yaml.Node) (values []*yaml.Node) {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		for i := range n.Content {
			values = append(values, passwordsAfter(yamlnode.Step{Parent: n, Index: i})...)
		}
		return true
	})
	return values
}

// passwordsAfter returns the scalars that a step leads to, if the step names them like a password.
func passwordsAfter(step yamlnode.Step) (passwords []*yaml.Node) {
	name := nameOf(step)
	value := step.Node()
	if !IsPasswordName(name) && !isMisspelt(name, "password") && (!isLoginName(name) || !isLogin(value.Value)) {
		return nil
	}
	scalars := []*yaml.Node{value}
	switch { // an unquoted password in brackets or braces is parsed as a list or a mapping
	case yamlnode.IsList(value):
		scalars = value.Content
	case yamlnode.IsMapping(value) && len(value.Content) == 2 && value.Content[1].Kind == yaml.ScalarNode:
		if value.Style == yaml.FlowStyle && value.Content[1].Value == "" {
			scalars = value.Content[:1]
		}
	}
	for _, n := range scalars {
		if MayBePassword(yamlnode.Text(n)) {
			passwords = append(passwords, n)
		}
	}
	return passwords
}

// nameOf returns a value's name: its key, the name field beside it, or the flag before it.
func nameOf(step yamlnode.Step) string {
	if yamlnode.IsList(step.Parent) {
		if step.Index > 0 && isFlag(step.Parent.Content[step.Index-1].Value) && !isFlag(step.Node().Value) {
			return step.Parent.Content[step.Index-1].Value
		}
		return ""
	}
	if step.Index%2 == 0 { // the step leads to a key
		return ""
	}
	switch key := step.Key(); {
	case key == "value" || isMisspelt(key, "value"):
		return yamlnode.TextAt(step.Parent, "name")
	case key == "secretKey" && yamlnode.Get(step.Parent, "remoteRef") != nil: // an ExternalSecret's name for a key
		return ""
	default:
		return key
	}
}

// isMisspelt reports whether a key is the word or a typo of it. That matters because a misspelt key
// gets a finding, whose snippet would show the value.
func isMisspelt(key, word string) bool {
	// This quick test avoids the comparison for most keys.
	isClose := len(word)-1 <= len(key) && len(key) <= len(word)+1 && key[0] == word[0]
	return isClose && key != "values" && resembles(key, word)
}
