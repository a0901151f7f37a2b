package reftable

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// to reads a name and a namespace that refer to one kind.
func to(group, kind string) reader {
	return object{kind: schema.GroupKind{Group: group, Kind: kind}}.read
}

// anyObject reads a name and a namespace whose kind or group is not given.
func anyObject(n *yaml.Node, found func(Ref)) {
	object{}.read(n, func(ref Ref) {
		ref.Kind = AnyKind
		found(ref)
	})
}

// anywhere reads the values of some keys at any depth, and each item where a value is a list.
func anywhere(readers map[string]reader) reader {
	return func(root *yaml.Node, found func(Ref)) {
		yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
			if read := readers[key]; read != nil && !yamlnode.IsList(n) {
				read(n, found)
			}
			return true
		})
	}
}

// nameOrPath reads NAME or NAMESPACE/NAME.
func nameOrPath(kind schema.GroupKind, need Need) reader {
	inOwn := name(kind, need)
	inOther := withNeed(need, namespacedName(kind))
	return func(n *yaml.Node, found func(Ref)) {
		if strings.Contains(yamlnode.Text(n), "/") {
			inOther(n, found)
		} else {
			inOwn(n, found)
		}
	}
}

// undotted wraps a reader, and skips each name with a dot, which is a host name or includes a namespace.
func undotted(read reader) reader {
	return func(n *yaml.Node, found func(Ref)) {
		read(n, func(ref Ref) {
			if !strings.Contains(ref.Name, ".") {
				found(ref)
			}
		})
	}
}

// selectorFields are the only fields of a reference to one key of a Secret or a ConfigMap. KEDA adds parameter.
var selectorFields = []string{"name", "key", "optional", "parameter"}

// keySelectors reads each reference to a key at any depth. Projects have hundreds of such fields, all of one shape.
func keySelectors(need Need) reader {
	isOther := func(field string) bool { return !slices.Contains(selectorFields, field) }
	return func(root *yaml.Node, found func(Ref)) {
		yamlnode.Walk(root, func(field string, n *yaml.Node) bool {
			switch {
			case field == "privateKeySecretRef": // cert-manager creates this Secret itself
			case yamlnode.Get(n, "key") == nil || slices.ContainsFunc(yamlnode.Keys(n), isOther):
			case strings.Contains(strings.ToLower(field), "configmap"):
				object{kind: ConfigMap, need: need}.read(n, found)
			default:
				object{kind: Secret, need: need}.read(n, found)
			}
			return true
		})
	}
}

// tektonObject reads a reference to a Task or a Pipeline, unless that is fetched from elsewhere.
func tektonObject(kindName string) reader {
	return func(n *yaml.Node, found func(Ref)) {
		if yamlnode.TextAt(n, "resolver")+yamlnode.TextAt(n, "bundle") == "" {
			object{kind: kind(tekton, kindName), need: Weak}.read(n, found)
		}
	}
}

// principal reads a SPIFFE identity.
var principal = inText(ServiceAccount, `^(?:spiffe://)?[^/]+/ns/(?P<namespace>[^/]+)/sa/(?P<name>[^/]+)$`)

// ciliumSelector reads the labels that Cilium gives each endpoint for its namespace.
func ciliumSelector(n *yaml.Node, found func(Ref)) {
	for _, source := range []string{"", "k8s:", "any:"} {
		selectedBy(source+"io.kubernetes.pod.namespace", n, found)
		selectedBy(source+"io.cilium.k8s.namespace.labels."+nameLabel, n, found)
	}
}

// imageStream reads OpenShift's reference to a tag or a digest of an ImageStream.
func imageStream(n *yaml.Node, found func(Ref)) {
	object{}.read(n, func(ref Ref) {
		if !strings.HasPrefix(ref.Kind.Kind, "ImageStream") {
			return
		}
		ref.Kind = schema.GroupKind{Group: "image.openshift.io", Kind: "ImageStream"}
		ref.Name = firstName(ref.Name)
		found(ref)
	})
}
