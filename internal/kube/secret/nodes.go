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
		case isPatchOfSecret(n), mayPatchSecret(n):
			values = append(values, yamlnode.Get(n, "patch"))
		case spellsSecret(yamlnode.Text(n)):
			values = append(values, n)
		}
		return true
	})
	return values, keys
}

// IsWithin reports whether an object is a Secret, or holds one as a field, a text or a patch.
func IsWithin(object *yaml.Node) (found bool) {
	yamlnode.Walk(object, func(_ string, n *yaml.Node) bool {
		found = found || Is(n) || isPatchOfSecret(n) || mayPatchSecret(n) || spellsSecret(yamlnode.Text(n))
		return !found
	})
	return found
}

func isPatchOfSecret(n *yaml.Node) bool {
	return yamlnode.Get(n, "patch") != nil && resembles(yamlnode.TextAt(n, "target", "kind"), "Secret")
}

// mayPatchSecret holds for a patch that sets data, and whose target names no kind.
func mayPatchSecret(n *yaml.Node) bool {
	patch := yamlnode.Get(n, "patch")
	return patch != nil && yamlnode.TextAt(n, "target", "kind") == "" && embedded().MatchString(patch.Value)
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
