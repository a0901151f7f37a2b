package crossref

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// These facts stay of an object once its tree is let go, if it has them.
// So do *selector, *monitor, *autoscaler, *hook.Hook and *index.Labelled.
type (
	// parts are a ConfigMap's or Secret's keys, or a Service's ports, sorted. Without them, it may have any.
	parts []string
	// binaryKeys are those of a ConfigMap's binaryData.
	binaryKeys []string
	// syncHook says that it lives only for a step of Argo CD's sync, and so may share its name with an ordinary object.
	syncHook   bool
	needs      []need
	provisions []provision
	// absentRequests are those of its first pod template.
	absentRequests []request
)

// mark is the number of a node. Gathering the facts again from the parsed object leads back to the node.
type mark int32

// nameMark is that of the object's own name.
const nameMark mark = 0

type marked struct {
	text string
	at   mark
}

type need struct {
	kind      schema.GroupKind
	name      marked
	namespace string
	weak      bool
	parts     []marked
	// needsText says that the parts are read as variables.
	needsText bool
}

type selector struct {
	metav1.LabelSelector
	at mark
	// ports are the container ports that a Service names, or the ports that a monitor does.
	ports []marked
	// hasNumberedPort says that a Service also sends to a port by its number.
	hasNumberedPort bool
}

// provision is an object that will be made from this one, or another name for this one.
type provision struct {
	kind, namespace, name string
	// prefix says that name is only how the names start.
	prefix bool
	// alias says that the name is another one for this very object, so no further keys or ports are added to it.
	alias bool
}

type gatherer struct {
	marked []*yaml.Node
}

func keepList[List ~[]T, T any](s *check.Subject, list List) {
	if len(list) > 0 {
		s.Keep(list)
	}
}

func (g *gatherer) mark(n *yaml.Node) marked {
	g.marked = append(g.marked, n)
	return marked{yamlnode.Text(n), mark(len(g.marked) - 1)}
}

// gather keeps the facts of an object, and returns the nodes that their marks stand for.
func gather(s *check.Subject) []*yaml.Node {
	g := &gatherer{}
	g.mark(s.Get("metadata", "name"))
	if helmHook := hook.Of(s.Object); helmHook != nil {
		s.Keep(helmHook)
	} else if s.IsHook() {
		s.Keep(syncHook(true))
	}
	g.addNeeds(s)
	addPods(s)
	addParts(s)
	g.addSelector(s)
	g.addMonitor(s)
	g.addAutoscaler(s)
	keepList(s, provisionsOf(s, s.ScopedNamespace))
	return g.marked
}

func (g *gatherer) addNeeds(s *check.Subject) {
	var all needs
	// A template deep in a custom resource may be for another namespace or cluster.
	templates := s.Templates()
	if !s.Type.BuiltIn() {
		templates = slices.DeleteFunc(slices.Clone(templates), func(t pods.Template) bool { return t.Spec != s.Get("spec", "template", "spec") })
	}
	mounts := subPathMounts(templates)
	for _, ref := range reftable.Of(s.Object, templates) {
		// A route's backend of another kind, such as a ServiceImport, is some controller's to make.
		if s.Group == gatewayAPI && ref.Kind != reftable.Service {
			ref.Need = min(ref.Need, reftable.Weak)
		}
		if ref.Need != reftable.Unchecked && ref.Name != "" && (ref.Kind != reftable.Claim || !isReplacedByTemplate(s, ref.Node)) {
			all = append(all, g.needOf(ref, mountedKeys(mounts, ref.Node)))
		}
	}
	keepList(s, all)
}

// isReplacedByTemplate reports whether a claim's volume has the name of a StatefulSet's claim template, which wins.
func isReplacedByTemplate(s *check.Subject, claimName *yaml.Node) (replaced bool) {
	yamlnode.Select(s.Node, []string{"spec", "volumeClaimTemplates", "*", "metadata", "name"}, func(name *yaml.Node) {
		replaced = replaced || slices.ContainsFunc(yamlnode.Items(s.Get("spec", "template", "spec", "volumes")), func(volume *yaml.Node) bool {
			return yamlnode.Get(volume, "persistentVolumeClaim", "claimName") == claimName && yamlnode.TextAt(volume, "name") == name.Value
		})
	})
	return replaced
}

func (g *gatherer) needOf(ref reftable.Ref, subPaths []*yaml.Node) need {
	n := need{kind: ref.Kind, name: g.mark(ref.Node), namespace: ref.Namespace, weak: ref.Need == reftable.Weak, needsText: ref.NeedsText}
	for _, part := range append(ref.Keys, ref.Port) {
		if yamlnode.Text(part) != "" {
			n.parts = append(n.parts, g.mark(part))
		}
	}
	for _, subPath := range subPaths {
		n.parts = append(n.parts, marked{path.Clean(subPath.Value), g.mark(subPath).at})
	}
	return n
}

func addPods(s *check.Subject) {
	add := func(labels *yaml.Node, ports []string) {
		s.Keep(&index.Labelled{Kind: "Pod", Labels: index.Pairs(labels), Ports: ports})
	}
	for i, template := range s.Templates() {
		labels, containers := yamlnode.Get(template.Metadata, "labels"), template.Containers()
		if !s.Type.BuiltIn() && template.Spec != s.Get("spec", "template", "spec") {
			add(labels, nil) // the operator adds containers of its own
			continue
		}
		ports := []string{}
		for _, container := range containers {
			ports = append(ports, portNames(container)...)
		}
		add(labels, ports)
		if i == 0 {
			keepList(s, absentRequestsOf(template, containers))
		}
	}
	if !mayBeOperated(s) {
		return
	}
	// An operator puts the labels of its resource on the pods that it makes.
	yamlnode.Walk(s.Node, func(key string, n *yaml.Node) bool {
		if yamlnode.IsMapping(n) && (key == "labels" || key == "podLabels") {
			add(n, nil)
		}
		return true
	})
}

func portNames(container pods.Container) (names []string) {
	yamlnode.Select(container.Node, []string{"ports", "*", "name"}, func(n *yaml.Node) { names = append(names, n.Value) })
	return names
}

func addParts(s *check.Subject) {
	var all parts
	switch s.GroupKind() {
	case reftable.ConfigMap, reftable.Secret:
		// One without keys is filled in later, as the server does for a token. Its parts stay nil, which matches any key.
		if yamlnode.TextAt(s.Node, "type") != "kubernetes.io/service-account-token" {
			binary := yamlnode.Keys(s.Get("binaryData"))
			keepList(s, binaryKeys(binary))
			all = slices.Concat(yamlnode.Keys(s.Get("data")), binary, yamlnode.Keys(s.Get("stringData")))
		}
	case reftable.Service:
		for _, port := range yamlnode.Items(s.Get("spec", "ports")) {
			all = append(all, yamlnode.TextAt(port, "port"))
			if name := yamlnode.TextAt(port, "name"); name != "" {
				all = append(all, name)
			}
		}
		if yamlnode.TextAt(s.Node, "spec", "type") == "ExternalName" {
			all = nil
		}
	}
	if slices.ContainsFunc(all, func(part string) bool { return placeholder.In(part, placeholder.Any) }) {
		all = nil
	}
	slices.Sort(all)
	keepList(s, all)
	if s.Kind == "Service" {
		service := &index.Labelled{Kind: s.Kind, Ports: all}
		if s.Group == "" {
			service.Labels = index.Pairs(s.Get("metadata", "labels"))
		}
		s.Keep(service)
	}
}

func (p parts) has(name string) bool {
	_, found := slices.BinarySearch(p, name)
	return found || len(p) == 0
}

func (g *gatherer) addSelector(s *check.Subject) {
	found := &selector{}
	var node *yaml.Node
	switch {
	case s.GroupKind() == reftable.Service && yamlnode.TextAt(s.Node, "spec", "type") != "ExternalName":
		node = s.Get("spec", "selector")
		found.MatchLabels = yamlnode.Strings(node)
		yamlnode.Select(s.Node, []string{"spec", "ports", "*", "targetPort"}, func(port *yaml.Node) {
			if isPortName(port) {
				found.ports = append(found.ports, g.mark(port))
			}
		})
		found.hasNumberedPort = len(found.ports) < len(yamlnode.Items(s.Get("spec", "ports")))
	case s.Is("policy", "PodDisruptionBudget"):
		node = s.Get("spec", "selector")
		yamlnode.Decode(node, &found.LabelSelector)
	case s.Is("networking.k8s.io", "NetworkPolicy"):
		node = s.Get("spec", "podSelector")
		yamlnode.Decode(node, &found.LabelSelector)
	}
	if len(found.MatchLabels)+len(found.MatchExpressions) > 0 {
		found.at = g.mark(node).at
		s.Keep(found)
	}
}

func isPortName(n *yaml.Node) bool {
	return n.Tag == yamlnode.StringTag && strings.Trim(n.Value, "0123456789") != "" && !placeholder.In(n.Value, placeholder.Any)
}
