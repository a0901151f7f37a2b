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

// Search looks for some namespaces in free text. That text is its programs' own, so nothing in it can be moved.
type Search struct {
	Namespaces map[string]bool
	// Known are the object's references by the table, which are no free text.
	Known []Ref
	// Custom says that the object is a custom resource, whose whole spec may be free text.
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

// finder is given each free text, and the node that stands for it.
// The label is the key, flag or variable whose value it is.
type finder func(label, text string, n *yaml.Node)

func (s Search) walk(object *manifest.Object, templates []pods.Template, f finder) {
	f.inAnnotations(object.Get("metadata"), s.Known)
	for _, template := range templates {
		f.inAnnotations(template.Metadata, nil)
		f.inFields(yamlnode.Get(template.Spec, "dnsConfig"), nil)
		for _, container := range template.Containers() {
			f.inContainer(container.Node)
		}
	}
	switch {
	case object.GroupKind() == ConfigMap:
		f.inFields(object.Get("data"), nil)
	case object.GroupKind() == Secret:
		f.inSecret(object)
	case object.Group == admission:
		yamlnode.Walk(object.Node, func(key string, n *yaml.Node) bool {
			if isExpression(key) || key == "url" {
				f.inText(key, n)
			}
			return true
		})
	case s.Custom:
		done := map[*yaml.Node]bool{}
		for _, ref := range s.Known {
			done[ref.Node], done[ref.NamespaceNode] = true, true
		}
		for _, template := range templates {
			done[template.Spec], done[yamlnode.Get(template.Metadata, "annotations")] = true, true
		}
		f.inFields(object.Get("spec"), done)
	}
}

func isAmong(n *yaml.Node, refs []Ref) bool {
	return slices.ContainsFunc(refs, func(ref Ref) bool { return ref.Node == n })
}

func isExpression(key string) bool {
	return key == "expression" || strings.HasSuffix(key, "Expression")
}

func (f finder) inContainer(container *yaml.Node) {
	flag := ""
	for _, key := range []string{"command", "args"} {
		for _, argument := range yamlnode.Items(yamlnode.Get(container, key)) {
			f.inText(flag, argument)
			// A flag's value may be the next argument.
			flag = ""
			if strings.HasPrefix(argument.Value, "-") && !strings.Contains(argument.Value, "=") {
				flag = argument.Value
			}
		}
	}
	for _, variable := range yamlnode.Items(yamlnode.Get(container, "env")) {
		f.inText(yamlnode.TextAt(variable, "name"), yamlnode.Get(variable, "value"))
	}
	for key, value := range yamlnode.Entries(container) {
		if key == "lifecycle" || strings.HasSuffix(key, "Probe") {
			f.inFields(value, nil)
		}
	}
}

// inAnnotations leaves out the records of where an object came from, which tools rewrite themselves.
// For the same reason the key is no label: a bare name, as in meta.helm.sh/release-namespace, does not count.
func (f finder) inAnnotations(metadata *yaml.Node, known []Ref) {
	for key, value := range yamlnode.Entries(yamlnode.Get(metadata, "annotations")) {
		isRecord := key == host.LastAppliedAnnotation || strings.Contains(key, "config.k") ||
			strings.HasSuffix(key, "/tracking-id")
		if !isRecord && !isAmong(value, known) {
			f.inText("", value)
		}
	}
}

func (f finder) inSecret(secret *manifest.Object) {
	f.inFields(secret.Get("stringData"), nil)
	for key, value := range yamlnode.Entries(secret.Get("data")) {
		if text, err := base64.StdEncoding.DecodeString(value.Value); err == nil {
			f(key, string(text), value)
		}
	}
}

// inFields searches all the values below root, but for those that are done.
func (f finder) inFields(root *yaml.Node, done map[*yaml.Node]bool) {
	yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
		if done[n] {
			return false
		}
		f.inText(key, n)
		return true
	})
}

func (f finder) inText(label string, n *yaml.Node) { f(label, yamlnode.Text(n), n) }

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
			kind, name := readContext(label, text[max(0, start-reach):start], text[end:min(len(text), end+reach)])
			if t := (target{kind, word, name}); !kind.Empty() && !seen[t] {
				if seen == nil {
					seen = map[target]bool{}
				}
				seen[t] = true
				// An object without a namespace may well be another of the same name, so each is a guess.
				found = append(found, Ref{Kind: kind, Name: name, Namespace: word, Node: n, Guess: true})
			}
		}
		start = end
	}
	return found
}
