package crossref

import (
	"cmp"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatewayapi"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const inOtherNamespace = "%s %q is in namespace %q, not in %q"

// dependency is a reference to another object by name.
type dependency struct {
	kind      schema.GroupKind
	name      marked
	namespace string
	strength  reftable.Need
	// parts lists the keys or the port that the other object must have.
	parts []marked
	// needsText means that the keys are read into environment variables, so they cannot be binary.
	needsText bool
	// inAnyNamespace means that an empty namespace matches any, instead of defaulting to the referrer's.
	inAnyNamespace bool
}

func (m *marks) addDependencies(s *check.Subject) {
	var all dependencies
	isPartial := func(t pods.Template) bool { return !s.IsCompleteTemplate(t) }
	templates := slices.DeleteFunc(slices.Clone(s.Templates()), isPartial)
	mounts := subPathMounts(templates)
	refs := reftable.Of(s.Object, templates)
	m.addAddresses(s, templates, refs)
	for _, ref := range refs {
		// A route's backend of another kind, such as a ServiceImport, is created by some controller.
		if s.Group == gatewayapi.Group && ref.Kind != reftable.Service && ref.Need == reftable.Strong {
			ref.Need = reftable.Weak
		}
		isReplaced := ref.Kind == reftable.Claim && isReplacedByTemplate(s, ref.Node)
		if ref.Need != reftable.Unchecked && ref.Name != "" && !isReplaced {
			all = append(all, m.dependencyOf(ref, mountedKeys(mounts, ref.Node)))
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

func (m *marks) dependencyOf(ref reftable.Ref, subPaths []*yaml.Node) dependency {
	d := dependency{
		kind:           ref.Kind,
		name:           marked{ref.Name, m.mark(ref.Node).at},
		namespace:      ref.Namespace,
		strength:       ref.Need,
		needsText:      ref.NeedsText,
		inAnyNamespace: ref.InAnyNamespace,
	}
	for _, part := range append(ref.Keys, ref.Port) {
		if yamlnode.Text(part) != "" {
			d.parts = append(d.parts, m.mark(part))
		}
	}
	for _, subPath := range subPaths {
		d.parts = append(d.parts, marked{path.Clean(subPath.Value), m.mark(subPath).at})
	}
	return d
}

func (all dependencies) examine(x *examination) {
	for _, d := range all {
		x.examineDependency(d)
	}
	x.dropRepeats()
}

// dropRepeats drops problems with the same message, so that ten variables from one absent Secret give one finding.
func (x *examination) dropRepeats() {
	isSeen := map[string]bool{}
	x.problems = slices.DeleteFunc(x.problems, func(p *problem) bool {
		isRepeat := isSeen[p.message]
		isSeen[p.message] = true
		return isRepeat
	})
}

func (x *examination) examineDependency(d dependency) {
	wanted := index.Ref{GroupKind: d.kind, Namespace: cmp.Or(d.namespace, x.entry.ScopedNamespace()), Name: d.name.text}
	if d.inAnyNamespace {
		wanted.Namespace = d.namespace
	}
	if wanted.Kind == "ServiceAccount" && isOptionalPartOfFlux(x.entry, wanted.Name) {
		return
	}
	switch found := x.Resolve(x.entry, wanted); {
	case found.State == index.Generated || isWritten(d, found):
		x.examineWrittenKeys(d, found)
	case found.State == index.Found:
		x.examineParts(d, found.Entries)
		x.examineHookOrder(d, found.Entries)
	case wanted.Kind == "Role" && slices.Contains(index.SystemRoles, wanted.Name):
		const help = "a binding must be in its Role's namespace, and may name subjects of others"
		x.report(wrongNamespace, d.name.at, help, inOtherNamespace,
			"Role", wanted.Name, metav1.NamespaceSystem, wanted.Namespace)
	case found.State == index.InOtherNamespace && d.isWeakServiceReference() && !x.isMisplaced(wanted, found):
	case found.State == index.InOtherNamespace:
		x.report(wrongNamespace, d.name.at, "", inOtherNamespace,
			wanted.Kind, wanted.Name, found.Namespace, wanted.Namespace)
	default:
		x.examineAbsent(d, x.Scoped(wanted), found)
	}
}

// isWeakServiceReference reports whether this is a weak reference to a Service in an explicit namespace.
func (d dependency) isWeakServiceReference() bool {
	return d.kind == reftable.Service && d.namespace != "" && d.strength < reftable.Strong
}

// isMisplaced reports whether a Service in another namespace is the one that was meant, and not a coincidence.
func (x *examination) isMisplaced(wanted index.Ref, found index.Resolution) bool {
	return x.IsKnownInFull(x.entry, wanted.Namespace) || suggest.Typo(wanted.Namespace, []string{found.Namespace}) != ""
}

func (x *examination) examineAbsent(d dependency, wanted index.Ref, found index.Resolution) {
	var help string
	if !x.MayLack(x.entry, wanted.Name) && !x.HasOperatorResource(wanted.Name, wanted.Namespace) {
		help = cmp.Or(x.helpForOtherKind(wanted), x.helpForProducerName(wanted))
	}
	if found.IsObviousTypo || d.strength > reftable.External {
		help = cmp.Or(help, suggest.Question(found.Near))
	}
	if help != "" || found.State == index.Missing && x.absenceCounts(d.strength, wanted) {
		help = cmp.Or(help, check.MadeElsewhereHelp)
		p := x.report(missingObject, d.name.at, help, "%s %q is not in the input", wanted.Kind, wanted.Name)
		p.absent = absentObject{wanted.Kind, wanted.Name}
	}
}

// absenceCounts reports whether a reference is strong enough for the absence of its target to be a fault.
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

// examineParts checks that the keys or the port that a dependency asks for exist in one of its targets.
func (x *examination) examineParts(d dependency, targets []*index.Entry) {
	rule, noun := missingKey, "key"
	if d.kind.Kind == "Service" {
		rule, noun = missingPort, "port"
	}
	for _, part := range d.parts {
		hasAsText := func(t *index.Entry) bool { return !slices.Contains(index.FactOf[binaryKeys](t), part.text) }
		has := func(t *index.Entry) bool { return index.FactOf[parts](t).has(part.text) }
		if d.needsText && !slices.ContainsFunc(targets, hasAsText) {
			const message = "ConfigMap %q has the key %q only in binaryData, which a variable cannot read"
			x.report(rule, part.at, "move it to data, or mount it as a file", message, d.name.text, part.text)
		} else if !isFilledInLater(part.text) && !slices.ContainsFunc(targets, has) {
			help := suggestAmong(part.text, index.FactOf[parts](targets[0]))
			x.report(rule, part.at, help, "%s %q has no %s %q", d.kind.Kind, d.name.text, noun, part.text)
		}
	}
}

// isOptionalPartOfFlux reports whether one of Flux's own objects names a controller of Flux.
// Its bindings and network policies name them all, whichever are installed.
func isOptionalPartOfFlux(referrer *index.Entry, name string) bool {
	return (referrer.Kind == "ClusterRoleBinding" || referrer.Kind == "NetworkPolicy") &&
		slices.Contains(index.FluxControllers, name) &&
		referrer.Object().Labels()["app.kubernetes.io/part-of"] == "flux"
}
