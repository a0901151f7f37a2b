package crossref

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const madeElsewhere = "if it is made elsewhere, give it with --existing"

func (all needs) examine(x *examination) {
	for _, n := range all {
		x.examineNeed(n)
	}
	// Ten variables from one absent Secret are one fault.
	said := map[string]bool{}
	x.problems = slices.DeleteFunc(x.problems, func(p *problem) bool {
		isRepeat := said[p.message]
		said[p.message] = true
		return isRepeat
	})
}

func (x *examination) examineNeed(n need) {
	kind, name, namespace := n.kind.Kind, n.name.text, cmp.Or(n.namespace, x.entry.ScopedNamespace())
	if kind == "ClusterRole" {
		namespace = ""
	}
	isUnknown := kind == "" || placeholder.In(name, placeholder.Any) || placeholder.In(namespace, placeholder.Any)
	if isUnknown || isWellKnown(kind, namespace, name) || kind == "ServiceAccount" && isOptionalPartOfFlux(x.entry, name) {
		return
	}
	const elsewhere = "%s %q is in namespace %q, not in %q"
	addsKeys := func(p provision) bool { return !p.alias && p.namespace != "" }
	switch targets, namesakes := x.Find(kind, name, namespace), x.Find(kind, name, ""); {
	case len(targets) > 0 && !slices.ContainsFunc(x.provided.Find(kind, name, namespace), addsKeys):
		x.examineParts(n, targets)
		x.examineHookOrder(n, targets)
	case x.isProvided(kind, name, namespace) || x.mayGoAlong(kind, name, namespace):
	case kind == "Role" && slices.Contains(systemRoles, name):
		const help = "a binding must be in its Role's namespace, and may name subjects of others"
		x.report(wrongNamespace, n.name.at, help, elsewhere, kind, name, metav1.NamespaceSystem, namespace)
	case len(namesakes) > 0:
		x.report(wrongNamespace, n.name.at, "", elsewhere, kind, name, namesakes[0].ScopedNamespace(), namespace)
	default:
		x.examineAbsent(n, namespace)
	}
}

func (x *examination) examineAbsent(n need, namespace string) {
	e, kind, name := x.entry, n.kind.Kind, n.name.text
	// If the input puts nothing into the target's namespace, the target is managed elsewhere.
	isForeign := namespace != e.ScopedNamespace() && namespace != "" && !x.Populates(namespace)
	others := x.Find(kind, index.Any, namespace)
	if isForeign || n.weak && len(others) == 0 || x.MayLack(e, name) {
		return
	}
	var help string
	switch {
	case kind == "Role" && (isWellKnown("ClusterRole", "", name) || len(x.Find("ClusterRole", name, "")) > 0):
		help = "there is a ClusterRole of that name: did you mean kind: ClusterRole?"
	case kind == "ClusterRole" && len(x.Find("Role", name, e.ScopedNamespace())) > 0:
		help = "there is a Role of that name: did you mean kind: Role?"
	case len(others) <= fewEnough:
		help = suggest.DidYouMean(name, index.Names(others))
	}
	// kube-system has the cluster's own objects.
	if help != "" || namespace != metav1.NamespaceSystem && !x.mayBeElsewhere(e, kind, name) {
		p := x.report(missingObject, n.name.at, cmp.Or(help, madeElsewhere), "%s %q is not in the input", kind, name)
		p.absent = [2]string{kind, name}
	}
}

// fewEnough bounds the search for a near name, which would otherwise be quadratic.
const fewEnough = 200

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

func (x *examination) examineParts(n need, targets []*index.Entry) {
	rule, noun := missingKey, "key"
	if n.kind.Kind == "Service" {
		rule, noun = missingPort, "port"
	}
	for _, part := range n.parts {
		hasAsText := func(t *index.Entry) bool { return !slices.Contains(index.FactOf[binaryKeys](t), part.text) }
		has := func(t *index.Entry) bool { return index.FactOf[parts](t).has(part.text) }
		if n.needsText && !slices.ContainsFunc(targets, hasAsText) {
			const message = "ConfigMap %q has the key %q only in binaryData, which a variable cannot read"
			x.report(rule, part.at, "move it to data, or mount it as a file", message, n.name.text, part.text)
		} else if !placeholder.In(part.text, placeholder.Any) && !slices.ContainsFunc(targets, has) {
			help := offer(part.text, index.FactOf[parts](targets[0]))
			x.report(rule, part.at, help, "%s %q has no %s %q", n.kind.Kind, n.name.text, noun, part.text)
		}
	}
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
