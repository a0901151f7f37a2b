package reftable

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Search looks for some namespaces in free text, such as flags and configuration files.
// Only the program that reads such text knows what it means, so a move never rewrites it.
type Search struct {
	Namespaces map[string]bool
	// Known lists the object's references from the table, which are not free text.
	Known []Ref
	// Custom is set for a custom resource, whose whole spec may be free text.
	Custom bool
}

// Mentions lists what an object's flags, variables, data and expressions name in those namespaces.
// A mention of a namespace itself has the kind Namespace and no name.
func (s Search) Mentions(object *manifest.Object, templates []pods.Template) []Ref {
	var all []Ref
	s.walk(object, templates, func(label, text string, n *yaml.Node) {
		all = append(all, s.mentionsIn(label, text, n)...)
	})
	return all
}

// textVisitor is called with each free text and the node that it comes from.
// The label is the key, flag or variable whose value the text is.
type textVisitor func(label, text string, n *yaml.Node)

func (s Search) walk(object *manifest.Object, templates []pods.Template, v textVisitor) {
	v.inAnnotations(object.Get("metadata"), s.Known)
	for _, template := range templates {
		v.inAnnotations(template.Metadata, nil)
		v.inFields(yamlnode.Get(template.Spec, "dnsConfig"), nil)
		for _, container := range template.Containers() {
			v.inContainer(container.Node)
		}
	}
	switch {
	case object.GroupKind() == ConfigMap:
		v.inFields(object.Get("data"), nil)
	case object.GroupKind() == Secret:
		v.inSecret(object)
	case object.Group == admission:
		yamlnode.Walk(object.Node, func(key string, n *yaml.Node) bool {
			if isExpression(key) || key == "url" {
				v.inText(key, n)
			}
			return true
		})
	case s.Custom:
		done := map[*yaml.Node]bool{}
		for _, ref := range s.Known {
			done[ref.Node] = true
			done[ref.NamespaceNode] = true
		}
		for _, template := range templates {
			done[template.Spec] = true
			done[yamlnode.Get(template.Metadata, "annotations")] = true
		}
		v.inFields(object.Get("spec"), done)
	}
}

func isAmong(n *yaml.Node, refs []Ref) bool {
	return slices.ContainsFunc(refs, func(ref Ref) bool { return ref.Node == n })
}

func isExpression(key string) bool {
	return key == "expression" || strings.HasSuffix(key, "Expression")
}

func (v textVisitor) inContainer(container *yaml.Node) {
	flag := ""
	for _, key := range []string{"command", "args"} {
		for _, argument := range yamlnode.Items(yamlnode.Get(container, key)) {
			v.inText(flag, argument)
			// A flag's value may be the next argument.
			flag = ""
			if strings.HasPrefix(argument.Value, "-") && !strings.Contains(argument.Value, "=") {
				flag = argument.Value
			}
		}
	}
	for _, variable := range yamlnode.Items(yamlnode.Get(container, "env")) {
		v.inText(yamlnode.TextAt(variable, "name"), yamlnode.Get(variable, "value"))
	}
	for key, value := range yamlnode.Entries(container) {
		if key == "lifecycle" || strings.HasSuffix(key, "Probe") {
			v.inFields(value, nil)
		}
	}
}

// inAnnotations skips the annotations that record where an object came from, which tools rewrite themselves.
// For the same reason it passes no label, so a bare name, as in meta.helm.sh/release-namespace, does not count.
func (v textVisitor) inAnnotations(metadata *yaml.Node, known []Ref) {
	for key, value := range yamlnode.Entries(yamlnode.Get(metadata, "annotations")) {
		isRecord := key == host.LastAppliedAnnotation || strings.Contains(key, "config.k") ||
			strings.HasSuffix(key, "/tracking-id")
		if !isRecord && !isAmong(value, known) {
			v.inText("", value)
		}
	}
}

func (v textVisitor) inSecret(secret *manifest.Object) {
	v.inFields(secret.Get("stringData"), nil)
	for key, value := range yamlnode.Entries(secret.Get("data")) {
		if text, err := base64.StdEncoding.DecodeString(value.Value); err == nil {
			v(key, string(text), value)
		}
	}
}

// inFields visits all values below root, except at and below the nodes in done.
func (v textVisitor) inFields(root *yaml.Node, done map[*yaml.Node]bool) {
	yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
		if done[n] {
			return false
		}
		v.inText(key, n)
		return true
	})
}

func (v textVisitor) inText(label string, n *yaml.Node) { v(label, yamlnode.Text(n), n) }

// mentionsIn searches a text word by word.
func (s Search) mentionsIn(label, text string, n *yaml.Node) (found []Ref) {
	type target struct {
		kind            schema.GroupKind
		namespace, name string
	}
	var seen map[target]bool
	for start := 0; start < len(text); start++ {
		word := firstWord(text[start:])
		end := start + len(word)
		if s.Namespaces[word] {
			before := text[max(0, start-contextSize):start]
			after := text[end:min(len(text), end+contextSize)]
			kind, name := readContext(label, before, after)
			if t := (target{kind, word, name}); !kind.Empty() && !seen[t] {
				if seen == nil {
					seen = map[target]bool{}
				}
				seen[t] = true
				// An object without a namespace may be a different one of the same name, so this is a guess.
				found = append(found, Ref{Kind: kind, Name: name, Namespace: word, Node: n, Guess: true})
			}
		}
		start = end
	}
	return found
}
