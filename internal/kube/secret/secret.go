// Package secret decides which text may be shown. It lists what is known to be
// public, and treats everything that it cannot make sense of as secret.
//
// Secrets are found in three ways: by their position in a Secret (Text, Within), by a name or a
// syntax that marks a password (IsPasswordName, Masker), and by known values wherever they occur (Set).
package secret

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Masked replaces text that is not shown.
const Masked = "***"

// MinMaskedLength is the minimum length of a value that is masked inside other text.
// A value of a letter or two would blot out every word that happens to contain it.
const MinMaskedLength = 4

// Is reports whether a node is a Secret. It also accepts a misspelt kind, since the values are just as secret then.
func Is(n *yaml.Node) bool {
	if yamlnode.Get(n, "stringData") != nil {
		return true
	}
	kind := yamlnode.TextAt(n, "kind")
	hasData := yamlnode.Get(n, "data") != nil
	isObject := hasData || yamlnode.Get(n, "metadata") != nil || yamlnode.Get(n, "items") != nil
	if isObject && resembles(kind, "Secret", "SecretList") {
		return !onlyDescribesSecret(n)
	}
	return hasData && yamlnode.TextAt(n, "apiVersion") == "v1" && !resembles(kind, "ConfigMap") && !hasBodyAsData(n)
}

// valueField matches the fields in which a custom resource may hold a secret's value.
var valueField = lazy.Regexp(
	`(?i)(data|value|string|text|binary|payload|content|secret|literal|entrie)s?(base64|json)?$`)

// onlyDescribesSecret reports whether a node is a custom resource that is called Secret but contains
// no secret value, as some of Crossplane's are.
func onlyDescribesSecret(n *yaml.Node) bool {
	group, _, hasGroup := strings.Cut(yamlnode.TextAt(n, "apiVersion"), "/")
	if !hasGroup || !strings.Contains(group, ".") || yamlnode.Get(n, "spec") == nil {
		return false
	}
	hasValue := false
	for key, field := range yamlnode.Entries(n) {
		switch key {
		case "apiVersion", "kind", "metadata":
		case "spec", "status":
			yamlnode.Walk(field, func(key string, _ *yaml.Node) bool {
				hasValue = hasValue || key != "metadata" && valueField().MatchString(key)
				return !hasValue
			})
		default:
			return false
		}
	}
	return !hasValue
}

// hasBodyAsData reports whether a node is a reference that has the fields of its object under data, as Kyverno's
// generate does. A real Secret has metadata in place of a name, and only strings as data.
func hasBodyAsData(n *yaml.Node) bool {
	if yamlnode.Get(n, "name") == nil || yamlnode.Get(n, "metadata") != nil || yamlnode.Get(n, "data", "data") != nil {
		return false
	}
	for _, value := range yamlnode.Entries(yamlnode.Get(n, "data")) {
		if value.Kind != yaml.ScalarNode || value.Tag == yamlnode.BoolTag {
			return true
		}
	}
	return false
}

// resembles reports whether a word is one of the names, or a typo of one.
func resembles(word string, names ...string) bool {
	return slices.Contains(names, word) || word != "" && suggest.Nearest(word, names) != ""
}

// hiddenValues lists the scalars of a Secret that must not be shown. They include its
// annotations, since deploy tools keep copies of the whole object there.
func hiddenValues(secret *yaml.Node) (values []*yaml.Node) {
	for key, value := range yamlnode.Entries(secret) {
		if key == "metadata" && yamlnode.IsMapping(value) {
			for key, value := range yamlnode.Entries(value) {
				if !slices.Contains(publicMetadata, key) || key != "labels" && hasWhitespace(value) {
					values = appendScalars(values, value)
				}
			}
		} else if !slices.Contains(publicFields, key) || hasWhitespace(value) {
			values = appendScalars(values, value)
		}
	}
	return values
}

// appendScalars appends the non-empty scalars at and below a node.
func appendScalars(scalars []*yaml.Node, within *yaml.Node) []*yaml.Node {
	yamlnode.Walk(within, func(_ string, n *yaml.Node) bool {
		if yamlnode.Text(n) != "" {
			scalars = append(scalars, n)
		}
		return true
	})
	return scalars
}

// The fields of a Secret whose values are public.
var (
	publicFields   = []string{"apiVersion", "kind", "type", "immutable"}
	publicMetadata = []string{
		"name", "generateName", "namespace", "labels", "finalizers", "ownerReferences", "managedFields",
		"uid", "resourceVersion", "generation", "selfLink",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
	}
)

// hasWhitespace reports whether a name contains a space or a line break. Wrong indentation may then
// have joined it with the next line, which may be a line of a secret.
func hasWhitespace(name *yaml.Node) bool { return strings.ContainsAny(yamlnode.Text(name), " \n") }

// structuralKeys are the keys that Secrets, their generators and their patches are made of.
var structuralKeys = slices.Concat(publicFields, publicMetadata, []string{
	"metadata", "annotations", "data", "stringData", "binaryData", "spec", "status", "items", "sops",
	"secretGenerator", "behavior", "literals", "files", "envs", "env", "options", "disableNameSuffixHash",
	"patch", "target", "path", "op", "value", "from", "uid", "controller", "blockOwnerDeletion",
})

var validKey = lazy.Regexp(`^[\w./-]+$`)

// isPublicKey reports whether a key was meant as a key. Wrong indentation can turn a line of a secret value into one.
func isPublicKey(parent, key string, value *yaml.Node) bool {
	if slices.Contains([]string{"data", "stringData", "labels", "annotations"}, parent) {
		return validKey().MatchString(key) && !yamlnode.IsNull(value)
	}
	return resembles(key, structuralKeys...)
}

// Name returns an object's identity. For a Secret, it masks each part that may contain a line of its values.
func Name(o *manifest.Object) *finding.Resource {
	name := o.Resource()
	for _, part := range []*string{&name.APIVersion, &name.Kind, &name.Namespace, &name.Name} {
		if strings.ContainsAny(*part, " \n") && Is(o.Node) {
			*part = Masked
		}
	}
	return name
}
