package reftable

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// nameLabel is the label by which a selector names a namespace.
const nameLabel = "kubernetes.io/metadata.name"

// object reads a mapping with a name, and perhaps a namespace, kind and group.
type object struct {
	// kind is used where the mapping gives none.
	kind schema.GroupKind
	need Need
	// nameKey and namespaceKey default to "name" and "namespace".
	nameKey, namespaceKey string
	// port is the key of a Service's port, if the mapping has one.
	port string
	// nameOptional accepts a mapping without a name, as a reference to every object of the kind.
	nameOptional bool
	// namespaceRequired makes a move write the namespace even if the mapping has none yet.
	namespaceRequired bool
	needsText         bool
}

func (o object) read(n *yaml.Node, found func(Ref)) {
	nameKey := cmp.Or(o.nameKey, "name")
	namespaceKey := cmp.Or(o.namespaceKey, "namespace")
	ref := Ref{Kind: o.kindIn(n), Need: o.need, NeedsText: o.needsText, Node: yamlnode.Get(n, nameKey)}
	ref.Name = yamlnode.Text(ref.Node)
	if ref.Name == "" && !o.nameOptional {
		return
	}
	ref.NamespaceNode = yamlnode.Get(n, namespaceKey)
	ref.Namespace = yamlnode.Text(ref.NamespaceNode)
	if ref.Name == "*" {
		ref.Name = ""
	}
	if yamlnode.IsTrue(yamlnode.Get(n, "optional")) {
		ref.Need = Unchecked
	}
	if ref.Namespace != "" || o.namespaceRequired {
		ref.Move = func(namespace string) { yamlnode.SetAfter(n, nameKey, namespaceKey, namespace) }
	}
	for _, path := range [][]string{{"key"}, {"items", "*", "key"}} {
		yamlnode.Select(n, path, func(key *yaml.Node) { ref.Keys = append(ref.Keys, key) })
	}
	ref.Port = yamlnode.Get(n, o.port)
	if yamlnode.IsMapping(ref.Port) {
		ref.Port = cmp.Or(yamlnode.Get(ref.Port, "name"), yamlnode.Get(ref.Port, "number"))
	}
	found(ref)
}

func (o object) kindIn(n *yaml.Node) schema.GroupKind {
	kind := schema.GroupKind{Group: o.kind.Group, Kind: cmp.Or(yamlnode.TextAt(n, "kind"), o.kind.Kind)}
	group := cmp.Or(yamlnode.Get(n, "group"), yamlnode.Get(n, "apiGroup"))
	if group != nil && (yamlnode.Text(group) != "" || kind.Group != rbac) {
		kind.Group = yamlnode.Text(group)
		return kind
	}
	version, err := schema.ParseGroupVersion(yamlnode.TextAt(n, "apiVersion"))
	if err == nil && !version.Empty() {
		kind.Group = version.Group
	}
	return kind
}

// name reads a scalar that names an object in the referrer's namespace.
func name(kind schema.GroupKind, need Need) reader {
	return func(n *yaml.Node, found func(Ref)) {
		if text := yamlnode.Text(n); text != "" {
			found(Ref{Kind: kind, Name: text, Need: need, Node: n})
		}
	}
}

// withNeed wraps a reader, and gives all its references the same need.
func withNeed(need Need, read reader) reader {
	return func(n *yaml.Node, found func(Ref)) {
		read(n, func(ref Ref) {
			ref.Need = need
			found(ref)
		})
	}
}

func kind(group, name string) schema.GroupKind { return schema.GroupKind{Group: group, Kind: name} }

// claimSpec reads a claim's class, volume and data source. The source may be deleted once the claim is filled.
func claimSpec(spec *yaml.Node, found func(Ref)) {
	name(kind("storage.k8s.io", "StorageClass"), External)(yamlnode.Get(spec, "storageClassName"), found)
	name(kind("", "PersistentVolume"), Unchecked)(yamlnode.Get(spec, "volumeName"), found)
	source := object{kind: Claim, need: Weak}.read
	source(yamlnode.Get(spec, "dataSource"), found)
	source(yamlnode.Get(spec, "dataSourceRef"), found)
}

// tokenAccount reads the ServiceAccount of a token Secret. Without it, the token controller deletes the Secret.
func tokenAccount(secret *yaml.Node, found func(Ref)) {
	if yamlnode.TextAt(secret, "type") == string(corev1.SecretTypeServiceAccountToken) {
		account := yamlnode.Get(secret, "metadata", "annotations", corev1.ServiceAccountNameKey)
		name(ServiceAccount, Strong)(account, found)
	}
}

// classSecrets reads the Secrets that a storage or snapshot class gives its CSI driver.
func classSecrets(parameters *yaml.Node, found func(Ref)) {
	for key := range yamlnode.Entries(parameters) {
		if strings.HasPrefix(key, "csi.storage.k8s.io/") && strings.HasSuffix(key, "-secret-name") {
			object{kind: Secret, nameKey: key, namespaceKey: key + "space"}.read(parameters, found)
		}
	}
}

// podAccount reads a pod's ServiceAccount, also from the deprecated field, which the server still honours.
func podAccount(spec *yaml.Node, found func(Ref)) {
	account := cmp.Or(yamlnode.Get(spec, "serviceAccountName"), yamlnode.Get(spec, "serviceAccount"))
	name(ServiceAccount, Strong)(account, found)
}

func subject(n *yaml.Node, found func(Ref)) {
	switch subjectName := yamlnode.Get(n, "name"); yamlnode.TextAt(n, "kind") {
	case ServiceAccount.Kind:
		object{kind: ServiceAccount, need: Strong, namespaceRequired: true}.read(n, found)
	case "User":
		userName(subjectName, found)
	case "Group":
		groupName(subjectName, found)
	}
}

func namespaceName(n *yaml.Node, found func(Ref)) {
	move := func(namespace string) { yamlnode.SetText(n, namespace) }
	found(Ref{Kind: Namespace, Name: yamlnode.Text(n), Node: n, Move: move})
}

func namespaceSelector(n *yaml.Node, found func(Ref)) {
	selectedBy(nameLabel, n, found)
}

// selectedBy reads the namespaces that a selector gives as the values of a label.
func selectedBy(label string, n *yaml.Node, found func(Ref)) {
	visit := func(n *yaml.Node) { namespaceName(n, found) }
	yamlnode.Select(n, []string{"matchLabels", label}, visit)
	for _, expression := range yamlnode.Items(yamlnode.Get(n, "matchExpressions")) {
		if yamlnode.TextAt(expression, "key") == label {
			yamlnode.Select(expression, []string{"values", "*"}, visit)
		}
	}
}

func affinityTerm(n *yaml.Node, found func(Ref)) {
	yamlnode.Select(n, []string{"namespaces", "*"}, func(n *yaml.Node) { namespaceName(n, found) })
	namespaceSelector(yamlnode.Get(n, "namespaceSelector"), found)
}

var (
	userName  = inText(ServiceAccount, `^system:serviceaccount:(?P<namespace>[^:]+):(?P<name>[^:]+)$`)
	groupName = inText(ServiceAccount, `^system:serviceaccounts:(?P<namespace>[^:]+)$`)
	// Without .svc, a name such as shop.com may be anything.
	clusterHost = inText(Service,
		`^(?:[^.]+\.)?(?P<name>[^.]+)\.(?P<namespace>[^.]+)\.svc(?:\.cluster(?:\.local)?)?\.?(?::\d+)?$`)
	shortHost  = inText(Service, `^(?:\*\.)?(?P<name>[^.*]+)\.(?P<namespace>[^.:]+)(?::\d+)?$`)
	dependency = lazy.Regexp(
		`^\s*(?P<group>[^/]*)/namespaces/(?P<namespace>[^/]+)/(?P<kind>[^/]+)/(?P<name>[^/\s]+)\s*$`)
	namespaceID = lazy.Regexp(`^\s*/Namespace/(?P<namespace>[^/\s]+)\s*$`)
)

func namespacedName(kind schema.GroupKind) reader {
	return inText(kind, `^(?P<namespace>[^/]+)/(?P<name>[^/]+)$`)
}

func serviceHost(n *yaml.Node, found func(Ref)) {
	clusterHost(n, found)
	shortHost(n, func(ref Ref) {
		ref.Guess = true
		found(ref)
	})
}

// inText reads a reference from a string that matches a pattern. See match for the pattern's groups.
func inText(kind schema.GroupKind, pattern string) reader {
	form := lazy.Regexp(pattern)
	return func(n *yaml.Node, found func(Ref)) {
		if ref, ok := match(form(), yamlnode.Text(n), func(text string) { yamlnode.SetText(n, text) }); ok {
			ref.Kind = kind
			ref.Node = n
			found(ref)
		}
	}
}

func dependsOn(n *yaml.Node, found func(Ref)) {
	targets := strings.Split(yamlnode.Text(n), ",")
	for i, target := range targets {
		write := func(text string) {
			targets[i] = text
			yamlnode.SetText(n, strings.Join(targets, ","))
		}
		if ref, ok := match(dependency(), target, write); ok {
			ref.Node = n
			found(ref)
		} else if ref, ok := match(namespaceID(), target, write); ok {
			found(Ref{Kind: Namespace, Name: ref.Namespace, Node: n, Move: ref.Move})
		}
	}
}

// match returns the reference in a pattern's groups called namespace, name, group and kind.
// Its Move passes the changed text to write.
func match(form *regexp.Regexp, text string, write func(string)) (Ref, bool) {
	spans := form.FindStringSubmatchIndex(text)
	if spans == nil {
		return Ref{}, false
	}
	part := func(name string) string {
		if i := form.SubexpIndex(name); i >= 0 {
			return text[spans[2*i]:spans[2*i+1]]
		}
		return ""
	}
	ref := Ref{Kind: kind(part("group"), part("kind")), Name: part("name"), Namespace: part("namespace")}
	if ref.Name == "*" {
		ref.Name = ""
	}
	i := form.SubexpIndex("namespace")
	ref.Move = func(namespace string) { write(text[:spans[2*i]] + namespace + text[spans[2*i+1]:]) }
	return ref, true
}
