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

// fluxObject reads a reference that gives a kind of Flux's without its group.
func fluxObject(n *yaml.Node, found func(Ref)) {
	group := fluxSource
	switch yamlnode.TextAt(n, "kind") {
	case "Kustomization":
		group = fluxKustomize
	case "HelmRelease":
		group = fluxHelm
	case "ImageRepository", "ImagePolicy", "ImageUpdateAutomation":
		group = fluxImage
	case "Deployment", "DaemonSet", "StatefulSet":
		group = "apps"
	}
	object{kind: schema.GroupKind{Group: group}}.read(n, found)
}

// fluxTargets reads the namespaces that Flux installs into, unless they are those of another cluster.
func fluxTargets(spec *yaml.Node, found func(Ref)) {
	if yamlnode.Get(spec, "kubeConfig") == nil {
		readRows(spec, []row{at("targetNamespace", namespaceName), at("storageNamespace", namespaceName)}, found)
	}
}

// localDestination reads the namespace that Argo CD installs into, unless it is that of another cluster.
func localDestination(n *yaml.Node, found func(Ref)) {
	cluster := yamlnode.TextAt(n, "server") + yamlnode.TextAt(n, "name")
	if strings.Contains(cluster, "//kubernetes.default") || slices.Contains([]string{"", "*", "**", "in-cluster"}, cluster) {
		readRows(n, []row{at("namespace", namespaceName)}, found)
	}
}

// namespaceSelectors reads the Prometheus Operator's selectors, such as ruleNamespaceSelector.
func namespaceSelectors(spec *yaml.Node, found func(Ref)) {
	for key, selector := range yamlnode.Entries(spec) {
		if strings.HasSuffix(key, "NamespaceSelector") {
			namespaceSelector(selector, found)
		}
	}
}

// credentials reads what the providers of External Secrets log in with. Each has its own fields, but all of one shape.
func credentials(root *yaml.Node, found func(Ref)) {
	yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
		kind := Secret
		switch {
		case key == "serviceAccountRef" || key == "serviceAccount":
			kind = ServiceAccount
		case yamlnode.TextAt(n, "type") == ConfigMap.Kind:
			kind = ConfigMap
		}
		object{kind: kind}.read(n, found)
		return true
	})
}

// principal reads a SPIFFE identity.
var principal = inText(ServiceAccount, `^(?:spiffe://)?[^/]+/ns/(?P<namespace>[^/]+)/sa/(?P<name>[^/]+)$`)

// scopedHost reads Istio's NAMESPACE/HOST, where each part may name a namespace.
func scopedHost(n *yaml.Node, found func(Ref)) {
	parts := strings.SplitN(yamlnode.Text(n), "/", 2)
	readPart := func(i int, read reader) {
		part := yamlnode.NewString(parts[i])
		read(part, func(ref Ref) {
			move := ref.Move
			ref.Node, ref.Move = n, func(namespace string) {
				move(namespace)
				parts[i] = part.Value
				yamlnode.SetText(n, strings.Join(parts, "/"))
			}
			found(ref)
		})
	}
	readPart(len(parts)-1, serviceHost)
	if len(parts) == 2 {
		readPart(0, namespaceName)
	}
}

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
