package secret

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Within lists what must not be shown of any object: the values of the Secrets in it, also of those
// that it holds as text or patches, the values that are named like a password, and the keys
// of Secrets that may be a line of a value.
func Within(object *yaml.Node) (values []*yaml.Node, keys []string) {
	values = namedValues(object)
	yamlnode.Walk(object, func(_ string, n *yaml.Node) bool {
		switch {
		case Is(n):
			values, keys = append(values, Values(n)...), append(keys, strayKeys(n)...)
		case isPatchOfSecret(n):
			values = append(values, yamlnode.Get(n, "patch"))
		case spellsSecret(yamlnode.Text(n)):
			values = append(values, n)
		}
		return true
	})
	return values, keys
}

func isPatchOfSecret(n *yaml.Node) bool {
	return yamlnode.Get(n, "patch") != nil && resembles(yamlnode.TextAt(n, "target", "kind"), "Secret")
}

// spellsSecret is stricter than the test for a snippet, since a plan without a configuration's changes is of little use.
func spellsSecret(text string) bool {
	return secretKind().MatchString(text) && valuesKey().MatchString(text)
}

func strayKeys(secret *yaml.Node) (keys []string) {
	add := func(parent string, mapping *yaml.Node) {
		for key, value := range yamlnode.Entries(mapping) {
			if !isPublicKey(parent, key, value) {
				keys = append(keys, key)
			}
		}
	}
	add("", secret)
	for _, parent := range []string{"metadata", "data", "stringData"} {
		add(parent, yamlnode.Get(secret, parent))
	}
	return keys
}

// namedValues lists the scalars below a node that are named like a password.
func namedValues(root *yaml.Node) (values []*yaml.Node) {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		for i := range n.Content {
			if isNamedPassword(yamlnode.Step{Parent: n, Index: i}) {
				values = append(values, n.Content[i])
			}
		}
		return true
	})
	return values
}

// isNamedPassword reports whether a step leads to a scalar that its key, the name beside it
// or the flag before it calls a password.
func isNamedPassword(step yamlnode.Step) bool {
	name := ""
	switch {
	case yamlnode.IsList(step.Parent):
		if step.Index > 0 && isFlag(step.Parent.Content[step.Index-1].Value) && !isFlag(step.Node().Value) {
			name = step.Parent.Content[step.Index-1].Value
		}
	case step.Index%2 == 0: // a key
	case step.Key() == "value":
		name = yamlnode.TextAt(step.Parent, "name")
	case step.Key() == "secretKey" && yamlnode.Get(step.Parent, "remoteRef") != nil: // an ExternalSecret's name for a key
	default:
		name = step.Key()
	}
	return IsPasswordName(name) && MayBePassword(yamlnode.Text(step.Node()))
}
