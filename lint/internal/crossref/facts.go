package crossref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// These are facts: what is kept of an object once its tree is released.
// Most other files of this package add a fact or two of their own.
type (
	// parts lists a ConfigMap's or Secret's keys, or a Service's ports, sorted. If it is empty, any may exist.
	parts []string
	// binaryKeys lists the keys of a ConfigMap's binaryData.
	binaryKeys []string
	// headless marks a Service whose name resolves straight to its pods, so that any port can be reached.
	headless struct{}
	// dependencies lists the object's references to others by name.
	dependencies []dependency
	// absentRequests lists the resource requests that the object's first pod template lacks.
	absentRequests []request
)

// mark identifies a node without retaining its tree. It is an index into the marks that gather returns,
// so calling gather on the parsed object again leads back to the node.
type mark int32

// nameMark is the mark of the object's own name.
const nameMark mark = 0

// marked is a node's text with its mark.
type marked struct {
	text string
	at   mark
}

// marks holds the marked nodes of one object. A mark is an index into it.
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

// gather keeps the facts of an object, and returns the nodes that they mark.
func gather(s *check.Subject) marks {
	m := marks{s.Get("metadata", "name")}
	if helmHook := hook.Of(s.Object); helmHook != nil && !s.IsAppliedByArgoCD() {
		s.Keep(helmHook)
	} else if sync := hook.SyncOf(s.Object); sync != (hook.Sync{}) {
		s.Keep(sync)
	}
	m.addDependencies(s)
	addPods(s)
	addParts(s)
	m.addSelector(s)
	m.addAutoscaler(s)
	m.addAttachments(s)
	m.addCrossNamespaceRefs(s)
	m.addSubsets(s)
	m.addPeers(s)
	if generated := generatedBy(s); len(generated) > 0 {
		s.Keep(generated)
		addWrittenKeys(s)
	}
	return m
}

// addPods keeps the labels, ports and missing requests of the pods that an object creates.
func addPods(s *check.Subject) {
	add := func(labels *yaml.Node, ports []string) {
		s.Keep(&index.Labelled{Kind: "Pod", Labels: index.LabelPairs(labels), Ports: ports})
	}
	for i, template := range s.Templates() {
		labels := yamlnode.Get(template.Metadata, "labels")
		if !s.IsCompleteTemplate(template) {
			add(labels, nil) // the operator adds containers of its own
			continue
		}
		containers := template.Containers()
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
	yamlnode.Select(container.Node, []string{"ports", "*", "name"}, func(n *yaml.Node) {
		names = append(names, n.Value)
	})
	return names
}

// addParts keeps the keys of a ConfigMap or Secret, or the ports and labels of a Service.
func addParts(s *check.Subject) {
	var all parts
	switch s.GroupKind() {
	case reftable.ConfigMap, reftable.Secret:
		// An object without keys is filled in later, as the server does for a token.
		// Its parts stay nil, which matches any key.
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
	if slices.ContainsFunc(all, isFilledInLater) {
		all = nil
	}
	slices.Sort(all)
	keepList(s, all)
	if s.Kind == "Service" {
		service := &index.Labelled{Kind: s.Kind, Ports: all}
		if s.Group == "" {
			service.Labels = index.LabelPairs(s.Get("metadata", "labels"))
		}
		s.Keep(service)
	}
}

func (p parts) has(name string) bool {
	_, found := slices.BinarySearch(p, name)
	return found || len(p) == 0
}

// isFilledInLater reports whether text contains a placeholder of any form.
func isFilledInLater(text string) bool { return placeholder.In(text, placeholder.Any) }

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

func isPortName(n *yaml.Node) bool {
	return n.Tag == yamlnode.StringTag && !isNumber(n.Value) && !isFilledInLater(n.Value)
}

// textsIn lists the values that a path such as spec/rules/*/name leads to.
func textsIn(n *yaml.Node, path string) (texts []string) {
	yamlnode.Select(n, strings.Split(path, "/"), func(n *yaml.Node) { texts = append(texts, n.Value) })
	return texts
}
