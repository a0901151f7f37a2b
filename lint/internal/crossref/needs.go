package crossref

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const madeElsewhere = "if it is made elsewhere, give it with --existing"

func (v *inventory) examineNeed(e *index.Entry, n need) []problem {
	kind, name, namespace := n.kind.Kind, n.name.text, cmp.Or(n.namespace, e.ScopedNamespace())
	if kind == "ClusterRole" {
		namespace = ""
	}
	if kind == "" || placeholder.In(name, placeholder.Any) || placeholder.In(namespace, placeholder.Any) || isWellKnown(kind, namespace, name) {
		return nil
	}
	if targets := v.Find(kind, name, namespace); len(targets) > 0 {
		// A controller may merge more keys into it.
		if slices.ContainsFunc(v.provided.Find(kind, name, namespace), func(p provision) bool { return !p.alias && p.namespace != "" }) {
			return nil
		}
		return append(examineParts(n, targets), examineHookOrder(e, n, targets)...)
	}
	if v.isProvided(kind, name, namespace) {
		return nil
	}
	if kind == "Role" && slices.Contains(systemRoles, name) {
		message := fmt.Sprintf("Role %q is in namespace %q, not in %q", name, metav1.NamespaceSystem, namespace)
		return []problem{{rule: wrongNamespace, at: n.name.at, message: message, help: "a binding must be in its Role's namespace, and may name subjects of others"}}
	}
	if elsewhere := v.Find(kind, name, ""); len(elsewhere) > 0 {
		message := fmt.Sprintf("%s %q is in namespace %q, not in %q", kind, name, elsewhere[0].ScopedNamespace(), namespace)
		return []problem{{rule: wrongNamespace, at: n.name.at, message: message}}
	}
	// If the input puts nothing into the target's namespace, the target is managed elsewhere.
	foreign := namespace != e.ScopedNamespace() && namespace != "" && !v.Populates(namespace)
	others := v.Find(kind, index.Any, namespace)
	if foreign || n.weak && len(others) == 0 {
		return nil
	}
	help := nearMiss(name, others)
	if kind == "Role" && (isWellKnown("ClusterRole", "", name) || len(v.Find("ClusterRole", name, "")) > 0) {
		help = "there is a ClusterRole of that name: did you mean kind: ClusterRole?"
	} else if kind == "ClusterRole" && len(v.Find("Role", name, e.ScopedNamespace())) > 0 {
		help = "there is a Role of that name: did you mean kind: Role?"
	}
	// kube-system has the cluster's own objects.
	if help == "" && (namespace == metav1.NamespaceSystem || v.mayBeElsewhere(e, kind, name)) {
		return nil
	}
	message := fmt.Sprintf("%s %q is not in the input", kind, name)
	return []problem{{missingObject, n.name.at, message, cmp.Or(help, madeElsewhere), [2]string{kind, name}}}
}

// fewEnough bounds the search for a near name, which would otherwise be quadratic.
const fewEnough = 200

func nearMiss(name string, others []*index.Entry) string {
	if len(others) > fewEnough {
		return ""
	}
	var names []string
	for _, other := range others {
		names = append(names, other.Name)
	}
	return suggest.DidYouMean(name, names)
}

func (v *inventory) isProvided(kind, name, namespace string) bool {
	if len(v.provided.Find(kind, name, namespace))+len(v.provided.Find(anyKind, name, namespace)) > 0 {
		return true
	}
	// Operators name what they make after their resource, as in db-app or prometheus-db.
	for i, c := range name {
		if c != '-' && c != '.' {
			continue
		}
		candidates := slices.Concat(v.provided.Find(kind, name[:i], namespace), v.provided.Find(anyKind, name[:i], namespace), v.provided.Find(anyKind, name[i+1:], namespace))
		if slices.ContainsFunc(candidates, func(p provision) bool { return p.prefix }) {
			return true
		}
	}
	return false
}

func examineParts(n need, targets []*index.Entry) (problems []problem) {
	rule, noun := missingKey, "key"
	if n.kind.Kind == "Service" {
		rule, noun = missingPort, "port"
	}
	for _, part := range n.parts {
		hasAsText := func(t *index.Entry) bool { return !slices.Contains(index.FactOf[binaryKeys](t), part.text) }
		has := func(t *index.Entry) bool { return index.FactOf[parts](t).has(part.text) }
		if n.needsText && !slices.ContainsFunc(targets, hasAsText) {
			message := fmt.Sprintf("ConfigMap %q has the key %q only in binaryData, which a variable cannot read", n.name.text, part.text)
			problems = append(problems, problem{rule: rule, at: part.at, message: message, help: "move it to data, or mount it as a file"})
		} else if !placeholder.In(part.text, placeholder.Any) && !slices.ContainsFunc(targets, has) {
			message := fmt.Sprintf("%s %q has no %s %q", n.kind.Kind, n.name.text, noun, part.text)
			help := offer(part.text, index.FactOf[parts](targets[0]))
			problems = append(problems, problem{rule: rule, at: part.at, message: message, help: help})
		}
	}
	return problems
}

// offer names the nearest of the names, or all of them if they are few.
func offer(name string, names []string) string {
	if len(names) > fewEnough {
		return ""
	}
	if question := suggest.DidYouMean(name, names); question != "" || len(names) == 0 || len(names) > 6 {
		return question
	}
	return "it has " + strings.Join(names, ", ")
}
