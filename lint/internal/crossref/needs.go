package crossref

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const (
	madeElsewhere    = "if it is made elsewhere, give it with --existing"
	inOtherNamespace = "%s %q is in namespace %q, not in %q"
)

func (all needs) examine(x *examination) {
	for _, n := range all {
		x.examineNeed(n)
	}
	x.dropRepeats()
}

// dropRepeats makes one fault of ten variables from one absent Secret.
func (x *examination) dropRepeats() {
	said := map[string]bool{}
	x.problems = slices.DeleteFunc(x.problems, func(p *problem) bool {
		isRepeat := said[p.message]
		said[p.message] = true
		return isRepeat
	})
}

func (x *examination) examineNeed(n need) {
	wanted := index.Ref{GroupKind: n.kind, Namespace: cmp.Or(n.namespace, x.entry.ScopedNamespace()), Name: n.name.text}
	if n.inAnyNamespace {
		wanted.Namespace = n.namespace
	}
	if wanted.Kind == "ServiceAccount" && isOptionalPartOfFlux(x.entry, wanted.Name) {
		return
	}
	switch found := x.Resolve(x.entry, wanted); {
	case found.State == index.Made || isWritten(n, found):
		x.examineMadeKeys(n, found)
	case found.State == index.Here:
		x.examineParts(n, found.Entries)
		x.examineHookOrder(n, found.Entries)
	case wanted.Kind == "Role" && slices.Contains(index.SystemRoles, wanted.Name):
		const help = "a binding must be in its Role's namespace, and may name subjects of others"
		x.report(wrongNamespace, n.name.at, help, inOtherNamespace,
			"Role", wanted.Name, metav1.NamespaceSystem, wanted.Namespace)
	case found.State == index.Elsewhere && n.isLooseService() && !x.isMisplaced(wanted, found):
	case found.State == index.Elsewhere:
		x.report(wrongNamespace, n.name.at, "", inOtherNamespace,
			wanted.Kind, wanted.Name, found.Namespace, wanted.Namespace)
	default:
		x.examineAbsent(n, x.Scoped(wanted), found)
	}
}

func (n need) isLooseService() bool {
	return n.kind == reftable.Service && n.namespace != "" && n.strength < reftable.Strong
}

// isMisplaced reports whether a Service in another namespace is the one that was meant, and not just a namesake.
func (x *examination) isMisplaced(wanted index.Ref, found index.Resolution) bool {
	return x.IsKnownInFull(x.entry, wanted.Namespace) || suggest.Typo(wanted.Namespace, []string{found.Namespace}) != ""
}

func (x *examination) examineAbsent(n need, wanted index.Ref, found index.Resolution) {
	var help string
	if !x.MayLack(x.entry, wanted.Name) && !x.HasOperated(wanted.Name, wanted.Namespace) {
		help = cmp.Or(x.otherKind(wanted), x.secretOfMaker(wanted))
	}
	if found.IsPlainTypo || n.strength > reftable.External {
		help = cmp.Or(help, suggest.Question(found.Near))
	}
	if help != "" || found.State == index.Lacking && x.absenceCounts(n.strength, wanted) {
		help = cmp.Or(help, madeElsewhere)
		p := x.report(missingObject, n.name.at, help, "%s %q is not in the input", wanted.Kind, wanted.Name)
		p.absent = [2]string{wanted.Kind, wanted.Name}
	}
}

func (x *examination) absenceCounts(strength reftable.Need, wanted index.Ref) bool {
	// Argo CD is often given only some of a cluster's applications, and not the platform that they share.
	u := x.entry.Unit()
	isDeployed := u.Cluster != "" && (wanted.Namespace != "" || u.Deployer != nil && !u.Apply.ByArgoCD)
	switch {
	case strength == reftable.Strong, strength == reftable.Deployed && isDeployed:
		return true
	case strength == reftable.External:
		return false
	}
	return x.HasKind(wanted)
}

// workloads are the kinds that are taken for one another.
var workloads = []string{"Deployment", "StatefulSet", "DaemonSet", "Rollout"}

// otherKind gives help for a reference that has the right name and a sibling kind, such as Issuer for ClusterIssuer.
func (x *examination) otherKind(wanted index.Ref) string {
	siblings, namespace := []string{"Cluster" + wanted.Kind}, cmp.Or(wanted.Namespace, x.entry.ScopedNamespace())
	if namespaced, isClusterWide := strings.CutPrefix(wanted.Kind, "Cluster"); isClusterWide {
		siblings = []string{namespaced}
	} else if slices.Contains(workloads, wanted.Kind) {
		siblings = workloads
	}
	if wanted.Kind == "" {
		return ""
	}
	for _, kind := range siblings {
		exists := index.IsWellKnown(kind, namespace, wanted.Name) || len(x.Find(kind, wanted.Name, namespace)) > 0
		if exists && kind != wanted.Kind {
			return fmt.Sprintf("there is %s %s of that name: did you mean kind: %[2]s?", articleOf(kind), kind)
		}
	}
	return ""
}

// secretOfMaker gives help for a reference that has the name of a Secret's maker, and not that of the Secret.
func (x *examination) secretOfMaker(wanted index.Ref) string {
	if wanted.GroupKind != reftable.Secret {
		return ""
	}
	for _, kind := range []string{"ExternalSecret", "Certificate"} {
		for _, maker := range x.Find(kind, wanted.Name, wanted.Namespace) {
			made := index.FactOf[index.Provisions](maker)
			if len(made) > 0 && made[0].Kind == wanted.Kind && !isFilledInLater(made[0].Name) && !mayBeAmended(maker) {
				return fmt.Sprintf("that is the name of %s %s: %s", articleOf(kind), kind, suggest.Question(made[0].Name))
			}
		}
	}
	return ""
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
	if len(names) > index.FewEnough {
		return ""
	}
	if question := suggest.DidYouMean(name, names); question != "" || len(names) == 0 || len(names) > 6 {
		return question
	}
	return "it has " + strings.Join(names, ", ")
}

func articleOf(kind string) string {
	if strings.ContainsAny(kind[:1], "AEIO") {
		return "an"
	}
	return "a"
}

// isOptionalPartOfFlux reports whether one of Flux's own objects names a controller of Flux.
// Its bindings and network policies name them all, whichever are installed.
func isOptionalPartOfFlux(referrer *index.Entry, name string) bool {
	return (referrer.Kind == "ClusterRoleBinding" || referrer.Kind == "NetworkPolicy") &&
		slices.Contains(index.FluxControllers, name) &&
		referrer.Object().Labels()["app.kubernetes.io/part-of"] == "flux"
}
