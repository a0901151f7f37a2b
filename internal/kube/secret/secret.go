// Package secret knows which text may be shown. It lists what is known to be
// public, and takes everything that it cannot make sense of for secret.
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

// Masked stands for text that is not shown.
const Masked = "***"

// ShortestMasked keeps a value of a letter or two from blotting out the words that happen to hold it.
const ShortestMasked = 4

// Is reports whether a node is a Secret. It also holds for a misspelt kind, whose values are just as secret.
func Is(n *yaml.Node) bool {
	if yamlnode.Get(n, "stringData") != nil {
		return true
	}
	kind, hasData := yamlnode.TextAt(n, "kind"), yamlnode.Get(n, "data") != nil
	isObject := hasData || yamlnode.Get(n, "metadata") != nil || yamlnode.Get(n, "items") != nil
	if isObject && resembles(kind, "Secret", "SecretList") {
		return !onlyDescribesSecret(n)
	}
	return hasData && yamlnode.TextAt(n, "apiVersion") == "v1" && !resembles(kind, "ConfigMap") && !hasBodyAsData(n)
}

// valueField matches the fields in which a custom resource may hold a secret's value.
var valueField = lazy.Regexp(`(?i)(data|value|string|text|binary|payload|content|secret|literal|entrie)s?(base64|json)?$`)

// onlyDescribesSecret holds for a custom resource that is called Secret and has no value, such as one of Crossplane's.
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

// hasBodyAsData holds for a reference with the fields of its object under data, such as Kyverno's generate.
// A Secret has metadata in place of a name, and nothing but text as data.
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

func resembles(word string, names ...string) bool {
	return slices.Contains(names, word) || word != "" && suggest.Nearest(word, names) != ""
}

// Values lists the scalars of a Secret that must not be shown. Its annotations
// are among them, since deploy tools keep copies of the whole object there.
func Values(secret *yaml.Node) (values []*yaml.Node) {
	for key, value := range yamlnode.Entries(secret) {
		if key == "metadata" && yamlnode.IsMapping(value) {
			for key, value := range yamlnode.Entries(value) {
				if !slices.Contains(publicMetadata, key) || key != "labels" && isDamaged(value) {
					values = appendScalars(values, value)
				}
			}
		} else if !slices.Contains(publicFields, key) || isDamaged(value) {
			values = appendScalars(values, value)
		}
	}
	return values
}

// appendScalars adds those at and below a node that are not empty.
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
		"name", "generateName", "namespace", "labels", "finalizers", "ownerReferences", "managedFields", "uid", "resourceVersion",
		"generation", "selfLink", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
	}
)

// isDamaged spots a name that has run on into the next line, which may be a line of a secret.
func isDamaged(name *yaml.Node) bool { return strings.ContainsAny(yamlnode.Text(name), " \n") }

// structure has the keys that Secrets, their generators and their patches are made of.
var structure = slices.Concat(publicFields, publicMetadata, []string{
	"metadata", "annotations", "data", "stringData", "binaryData", "spec", "status", "items", "sops",
	"secretGenerator", "behavior", "literals", "files", "envs", "env", "options", "disableNameSuffixHash",
	"patch", "target", "path", "op", "value", "from", "uid", "controller", "blockOwnerDeletion",
})

var validKey = lazy.Regexp(`^[\w./-]+$`)

// isPublicKey tells the keys that an author wrote as keys from lines of a value that slipped out of their place.
func isPublicKey(parent, key string, value *yaml.Node) bool {
	if slices.Contains([]string{"data", "stringData", "labels", "annotations"}, parent) {
		return validKey().MatchString(key) && !yamlnode.IsNull(value)
	}
	return resembles(key, structure...)
}

// Name names an object, without any part of a Secret's name that may be a line of its values.
func Name(o *manifest.Object) *finding.Resource {
	name := o.Resource()
	for _, part := range []*string{&name.APIVersion, &name.Kind, &name.Namespace, &name.Name} {
		if strings.ContainsAny(*part, " \n") && Is(o.Node) {
			*part = Masked
		}
	}
	return name
}
