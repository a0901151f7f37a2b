package crossref

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatewayapi"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// These facts stay of an object once its tree is let go, if it has them.
// So do *selector, *autoscaler, *hook.Hook, hook.Sync, index.Provisions and *index.Labelled.
type (
	// parts are a ConfigMap's or Secret's keys, or a Service's ports, sorted. Without them, it may have any.
	parts []string
	// binaryKeys are those of a ConfigMap's binaryData.
	binaryKeys []string
	// headless marks a Service whose name leads straight to its pods, on any port.
	headless struct{}
	needs    []need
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
	strength  reftable.Need
	parts     []marked
	// needsText says that the parts are read as variables.
	needsText bool
	// inAnyNamespace says that an empty namespace is not the referrer's own.
	inAnyNamespace bool
}

// marks has the node that each mark of an object stands for.
type marks []*yaml.Node

func keepList[List ~[]T, T any](s *check.Subject, list List) {
	if len(list) > 0 {
		s.Keep(list)
	}
}

func (m *marks) mark(n *yaml.Node) marked {
	*m = append(*m, n)
	return marked{yamlnode.Text(n), mark(len(*m) - 1)}
}

// gather keeps the facts of an object.
func gather(s *check.Subject) marks {
	m := marks{s.Get("metadata", "name")}
	if helmHook := hook.Of(s.Object); helmHook != nil && !s.IsByArgoCD() {
		s.Keep(helmHook)
	} else if sync := hook.SyncOf(s.Object); sync != (hook.Sync{}) {
		s.Keep(sync)
	}
	m.addNeeds(s)
	addPods(s)
	addParts(s)
	m.addSelector(s)
	m.addAutoscaler(s)
	m.addAttachments(s)
	m.addCrossings(s)
	m.addSubsets(s)
	m.addPeers(s)
	if provisions := provisionsOf(s); len(provisions) > 0 {
		s.Keep(provisions)
		addWrittenKeys(s)
	}
	return m
}

func (m *marks) addNeeds(s *check.Subject) {
	var all needs
	templates := slices.DeleteFunc(slices.Clone(s.Templates()), func(t pods.Template) bool { return !s.IsWhole(t) })
	mounts := subPathMounts(templates)
	refs := reftable.Of(s.Object, templates)
	m.addAddresses(s, templates, refs)
	for _, ref := range refs {
		// A route's backend of another kind, such as a ServiceImport, is some controller's to make.
		if s.Group == gatewayapi.Group && ref.Kind != reftable.Service && ref.Need == reftable.Strong {
			ref.Need = reftable.Weak
		}
		isReplaced := ref.Kind == reftable.Claim && isReplacedByTemplate(s, ref.Node)
		if ref.Need != reftable.Unchecked && ref.Name != "" && !isReplaced {
			all = append(all, m.needOf(ref, mountedKeys(mounts, ref.Node)))
		}
	}
	keepList(s, all)
}

// isReplacedByTemplate reports whether a claim's volume has the name of a StatefulSet's claim template, which wins.
func isReplacedByTemplate(s *check.Subject, claimName *yaml.Node) bool {
	for _, volume := range yamlnode.Items(s.Get("spec", "template", "spec", "volumes")) {
		if yamlnode.Get(volume, "persistentVolumeClaim", "claimName") == claimName {
			templates := textsIn(s.Node, "spec/volumeClaimTemplates/*/metadata/name")
			return slices.Contains(templates, yamlnode.TextAt(volume, "name"))
		}
	}
	return false
}

func (m *marks) needOf(ref reftable.Ref, subPaths []*yaml.Node) need {
	n := need{
		kind:           ref.Kind,
		name:           marked{ref.Name, m.mark(ref.Node).at},
		namespace:      ref.Namespace,
		strength:       ref.Need,
		needsText:      ref.NeedsText,
		inAnyNamespace: ref.InAnyNamespace,
	}
	for _, part := range append(ref.Keys, ref.Port) {
		if yamlnode.Text(part) != "" {
			n.parts = append(n.parts, m.mark(part))
		}
	}
	for _, subPath := range subPaths {
		n.parts = append(n.parts, marked{path.Clean(subPath.Value), m.mark(subPath).at})
	}
	return n
}

func addPods(s *check.Subject) {
	add := func(labels *yaml.Node, ports []string) {
		s.Keep(&index.Labelled{Kind: "Pod", Labels: index.Pairs(labels), Ports: ports})
	}
	for i, template := range s.Templates() {
		labels, containers := yamlnode.Get(template.Metadata, "labels"), template.Containers()
		if !s.IsWhole(template) {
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
		if yamlnode.TextAt(s.Node, "spec", "clusterIP") == "None" {
			s.Keep(headless{})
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

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

func isPortName(n *yaml.Node) bool {
	return n.Tag == yamlnode.StringTag && !isNumber(n.Value) && !placeholder.In(n.Value, placeholder.Any)
}

// textsIn lists the values that a path such as spec/rules/*/name leads to.
func textsIn(n *yaml.Node, path string) (texts []string) {
	yamlnode.Select(n, strings.Split(path, "/"), func(n *yaml.Node) { texts = append(texts, n.Value) })
	return texts
}
