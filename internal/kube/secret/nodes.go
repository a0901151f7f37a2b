package secret

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Within lists what must not be shown of an object of any kind. The values are those of the Secrets in it,
// including Secrets in strings and patches, and those that are named like a password.
// The keys are keys of Secrets that may really be a line of a value.
func Within(object *yaml.Node) (values []*yaml.Node, keys []string) {
	values = namedValues(object)
	yamlnode.Walk(object, func(_ string, n *yaml.Node) bool {
		switch {
		case Is(n):
			values = append(values, hiddenValues(n)...)
			keys = append(keys, strayKeys(n)...)
		case isPatchOfSecret(n), mayPatchSecret(n):
			values = append(values, yamlnode.Get(n, "patch"))
		case containsSecret(yamlnode.Text(n)):
			values = append(values, n)
		}
		return true
	})
	return values, keys
}

// IsWithin reports whether an object is a Secret, or contains one in a field, a string or a patch.
func IsWithin(object *yaml.Node) (found bool) {
	yamlnode.Walk(object, func(_ string, n *yaml.Node) bool {
		found = found || Is(n) || isPatchOfSecret(n) || mayPatchSecret(n) || containsSecret(yamlnode.Text(n))
		return !found
	})
	return found
}

func isPatchOfSecret(n *yaml.Node) bool {
	return yamlnode.Get(n, "patch") != nil && resembles(yamlnode.TextAt(n, "target", "kind"), "Secret")
}

// mayPatchSecret reports whether a node is a patch that sets data, and whose target names no kind.
func mayPatchSecret(n *yaml.Node) bool {
	patch := yamlnode.Get(n, "patch")
	return patch != nil && yamlnode.TextAt(n, "target", "kind") == "" && embedded().MatchString(patch.Value)
}

// containsSecret reports whether a string contains a Secret's manifest. It demands more evidence than embedsSecret
// does for a snippet, since a plan that hides the changes of ordinary configuration is of little use.
func containsSecret(text string) bool {
	return secretKind().MatchString(text) && valuesKey().MatchString(text)
}

// strayKeys lists the keys of a Secret that may really be a line of a value.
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
