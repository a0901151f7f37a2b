package host

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Each of these annotations is a comma-separated list, oldest first.
const (
	previousKindsAnnotation = "internal.config.kubernetes.io/previousKinds"
	prefixesAnnotation      = "internal.config.kubernetes.io/prefixes"
	suffixesAnnotation      = "internal.config.kubernetes.io/suffixes"
)

// IsInKustomize reports whether kustomize handed an object to a plugin, and will take it back.
func IsInKustomize(object *yaml.Node) bool { return annotation(object, KustomizeAnnotation) != "" }

// ID identifies an object within a kustomize build. Its Namespace is never empty: a missing namespace
// is "default", and the kinds that kustomize knows to be cluster-scoped have "_non_namespaceable_".
type ID struct{ Kind, Namespace, Name string }

// IDOf returns an object's current ID.
func IDOf(object *yaml.Node) ID {
	group, version := resid.ParseGroupVersion(yamlnode.TextAt(object, "apiVersion"))
	id := resid.NewResIdWithNamespace(
		resid.NewGvk(group, version, yamlnode.TextAt(object, "kind")),
		yamlnode.TextAt(object, "metadata", "name"),
		yamlnode.TextAt(object, "metadata", "namespace"),
	)
	return ID{Kind: id.Kind, Namespace: id.EffectiveNamespace(), Name: id.Name}
}

// PreviousIDs returns the IDs that an object had before each rename or move, oldest first.
func PreviousIDs(object *yaml.Node) (ids []ID) {
	if annotation(object, PreviousNamesAnnotation) == "" {
		return nil
	}
	list := func(key string) []string { return strings.Split(annotation(object, key), ",") }
	kinds := list(previousKindsAnnotation)
	namespaces := list(PreviousNamespacesAnnotation)
	for i, name := range list(PreviousNamesAnnotation) {
		ids = append(ids, ID{
			Kind:      kinds[min(i, len(kinds)-1)],
			Namespace: namespaces[min(i, len(namespaces)-1)],
			Name:      name,
		})
	}
	return ids
}

// AddPreviousID records an ID as kustomize's own transformers do before they change it.
// Overlays find the object by it, and kustomize removes the record at the end of the build.
func AddPreviousID(object *yaml.Node, id ID) {
	annotations := yamlnode.Get(object, "metadata", "annotations")
	if !yamlnode.IsMapping(annotations) {
		return // a patch has broken the object, which is reported elsewhere
	}
	add := func(key, value string) {
		if list := yamlnode.TextAt(annotations, key); list != "" {
			value = list + "," + value
		}
		yamlnode.Set(annotations, key, yamlnode.NewString(value))
	}
	add(previousKindsAnnotation, id.Kind)
	add(PreviousNamesAnnotation, id.Name)
	add(PreviousNamespacesAnnotation, id.Namespace)
}

// Affixes are a kustomization's namePrefix and nameSuffix.
type Affixes struct{ Prefix, Suffix string }

// LastAffixes returns the prefix and the suffix that were added to an object's name last.
func LastAffixes(object *yaml.Node) Affixes {
	last := func(list string) string { return list[strings.LastIndex(list, ",")+1:] }
	return Affixes{
		Prefix: last(annotation(object, prefixesAnnotation)),
		Suffix: last(annotation(object, suffixesAnnotation)),
	}
}

// TakesAffixes reports whether kustomize adds namePrefix and nameSuffix to the objects of a kind.
func TakesAffixes(kind string) bool {
	return kind != "Namespace" && kind != "CustomResourceDefinition" && kind != "APIService"
}
