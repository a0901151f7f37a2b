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
	wanted := index.Ref{GroupKind: n.kind, Namespace: cmp.Or(n.namespace, x.entry.ScopedNamespace()), Name: n.name.text}
	if wanted.Kind == "ClusterRole" {
		wanted.Namespace = ""
	}
	if wanted.Kind == "ServiceAccount" && isOptionalPartOfFlux(x.entry, wanted.Name) {
		return
	}
	const elsewhere = "%s %q is in namespace %q, not in %q"
	switch found := x.Resolve(x.entry, wanted); {
	case found.State == index.Made || isWritten(n, found):
		x.examineMadeKeys(n, found)
	case found.State == index.Here:
		x.examineParts(n, found.Entries)
		x.examineHookOrder(n, found.Entries)
	case wanted.Kind == "Role" && slices.Contains(index.SystemRoles, wanted.Name):
		const help = "a binding must be in its Role's namespace, and may name subjects of others"
		x.report(wrongNamespace, n.name.at, help, elsewhere, wanted.Kind, wanted.Name, metav1.NamespaceSystem, wanted.Namespace)
	case found.State == index.Elsewhere:
		x.report(wrongNamespace, n.name.at, "", elsewhere, wanted.Kind, wanted.Name, found.Namespace, wanted.Namespace)
	default:
		x.examineAbsent(n, wanted, found)
	}
}

func (x *examination) examineAbsent(n need, wanted index.Ref, found index.Resolution) {
	help := cmp.Or(x.otherKindOfRole(wanted), suggest.Question(found.Near))
	isAbsent := found.State == index.Lacking && (!n.weak || len(x.Find(wanted.Kind, index.Any, wanted.Namespace)) > 0)
	if help != "" || isAbsent {
		p := x.report(missingObject, n.name.at, cmp.Or(help, madeElsewhere), "%s %q is not in the input", wanted.Kind, wanted.Name)
		p.absent = [2]string{wanted.Kind, wanted.Name}
	}
}

// otherKindOfRole gives help for a binding that takes a Role for a ClusterRole, or the reverse.
func (x *examination) otherKindOfRole(wanted index.Ref) string {
	switch name := wanted.Name; {
	case x.MayLack(x.entry, name):
	case wanted.Kind == "Role" && (index.IsWellKnown("ClusterRole", "", name) || len(x.Find("ClusterRole", name, "")) > 0):
		return "there is a ClusterRole of that name: did you mean kind: ClusterRole?"
	case wanted.Kind == "ClusterRole" && len(x.Find("Role", name, x.entry.ScopedNamespace())) > 0:
		return "there is a Role of that name: did you mean kind: Role?"
	}
	return ""
}

const fewEnough = index.FewEnough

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
