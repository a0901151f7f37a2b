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

// facts is what stays of an object once its tree is let go.
type facts struct {
	// hook says when Helm makes the object, if it does that apart from the rest.
	hook *hook.Hook
	// parts are a ConfigMap's or Secret's keys, or a Service's ports, sorted. Nil means any.
	parts []string
	// binaryKeys are those of a ConfigMap's binaryData.
	binaryKeys []string
	// syncHook says that it lives only for a step of Argo CD's sync, and so may share its name with an ordinary object.
	syncHook bool

	needs      []need
	selector   *selector
	monitor    *monitor
	autoscaler *autoscaler
	provides   []provision
	// hasPods says that it makes some. absentRequests are those of its first pod template.
	hasPods        bool
	absentRequests []request
}

// object is an entry of the index with its facts.
type object struct {
	*index.Entry
	*facts
}

func objectOf(e *index.Entry) object {
	for f := range index.Facts[*facts](e) {
		return object{e, f}
	}
	panic("an object of the index has no facts")
}

func keepFacts(s *check.Subject) {
	g := gather(s)
	s.Keep(g.facts)
	for _, labelled := range g.labelled {
		s.Keep(labelled)
	}
}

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
	*facts
	labelled []*index.Labelled
	marked   []*yaml.Node
}

func (g *gatherer) mark(n *yaml.Node) marked {
	g.marked = append(g.marked, n)
	return marked{yamlnode.Text(n), mark(len(g.marked) - 1)}
}

func gather(s *check.Subject) *gatherer {
	g := &gatherer{facts: &facts{hook: hook.Of(s.Object)}}
	g.syncHook = g.hook == nil && s.IsHook()
	g.mark(s.Get("metadata", "name"))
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
			g.addNeed(ref, mountedKeys(mounts, ref.Node))
		}
	}
	g.addPods(s)
	g.addParts(s)
	g.addSelector(s)
	g.addMonitor(s)
	g.addAutoscaler(s)
	g.provides = provisions(s, s.ScopedNamespace)
	return g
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

func (g *gatherer) addNeed(ref reftable.Ref, subPaths []*yaml.Node) {
	n := need{kind: ref.Kind, name: g.mark(ref.Node), namespace: ref.Namespace, weak: ref.Need == reftable.Weak, needsText: ref.NeedsText}
	for _, part := range append(ref.Keys, ref.Port) {
		if yamlnode.Text(part) != "" {
			n.parts = append(n.parts, g.mark(part))
		}
	}
	for _, subPath := range subPaths {
		n.parts = append(n.parts, marked{path.Clean(subPath.Value), g.mark(subPath).at})
	}
	g.needs = append(g.needs, n)
}

func (g *gatherer) addPods(s *check.Subject) {
	add := func(labels *yaml.Node, ports []string) {
		g.hasPods = true
		g.labelled = append(g.labelled, &index.Labelled{Kind: "Pod", Labels: index.Pairs(labels), Ports: ports})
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
			g.absentRequests = absentRequests(template, containers)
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

func (g *gatherer) addParts(s *check.Subject) {
	switch s.GroupKind() {
	case reftable.ConfigMap, reftable.Secret:
		// One without keys is filled in later, as the server does for a token. Its parts stay nil, which matches any key.
		if yamlnode.TextAt(s.Node, "type") != "kubernetes.io/service-account-token" {
			g.binaryKeys = yamlnode.Keys(s.Get("binaryData"))
			g.parts = slices.Concat(yamlnode.Keys(s.Get("data")), g.binaryKeys, yamlnode.Keys(s.Get("stringData")))
		}
	case reftable.Service:
		for _, port := range yamlnode.Items(s.Get("spec", "ports")) {
			g.parts = append(g.parts, yamlnode.TextAt(port, "port"))
			if name := yamlnode.TextAt(port, "name"); name != "" {
				g.parts = append(g.parts, name)
			}
		}
		if yamlnode.TextAt(s.Node, "spec", "type") == "ExternalName" {
			g.parts = nil
		}
	}
	if slices.ContainsFunc(g.parts, func(part string) bool { return placeholder.In(part, placeholder.Any) }) {
		g.parts = nil
	}
	slices.Sort(g.parts)
	if s.Kind == "Service" {
		service := &index.Labelled{Kind: s.Kind, Ports: g.parts}
		if s.Group == "" {
			service.Labels = index.Pairs(s.Get("metadata", "labels"))
		}
		g.labelled = append(g.labelled, service)
	}
}

func (f *facts) hasPart(name string) bool {
	_, found := slices.BinarySearch(f.parts, name)
	return found || len(f.parts) == 0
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
		found.at, g.selector = g.mark(node).at, found
	}
}

func isPortName(n *yaml.Node) bool {
	return n.Tag == yamlnode.StringTag && strings.Trim(n.Value, "0123456789") != "" && !placeholder.In(n.Value, placeholder.Any)
}
