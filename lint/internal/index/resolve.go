package index

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/openapi"
)

// Ref names an object. Its Namespace is empty if the object has none, or if that is not known.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

func (r Ref) isCustom() bool { return strings.Contains(r.Group, ".") && r.Group != rbacGroup }

// State says whether a cluster has an object.
type State int

// The last three states show that a reference is broken.
const (
	// Uncertain means that something outside the input may create the object.
	Uncertain State = iota
	// Found means that the object is in the input, or among the existing objects.
	Found
	// Generated means that the cluster or a controller creates the object, or adds to it.
	Generated
	// InOtherNamespace means that the object exists only in another namespace.
	InOtherNamespace
	// Misspelt means that the name is a near miss of an object that is found or generated.
	Misspelt
	// Missing means that the object is absent from a cluster whose objects are all known.
	Missing
)

// Resolution is what a Ref leads to.
type Resolution struct {
	State State
	// Entries lists the objects of that kind, namespace and name. A Generated object may have some too.
	Entries []*Entry
	// Generated says what creates the object. It is empty for a well-known object.
	Generated []GeneratedObject
	// Namespace is where the object is, if it is InOtherNamespace.
	Namespace string
	// Near is the name that was probably meant, if the wanted one is Misspelt.
	Near string
	// IsObviousTypo means that the wanted name can hardly be meant as anything but Near.
	IsObviousTypo bool
}

// Resolve looks for the object that referrer refers to. If it is absent, Resolve says how certain that is.
func (c *Complete) Resolve(referrer *Entry, wanted Ref) Resolution {
	hasPlaceholder := placeholder.In(wanted.Name, placeholder.Any) || placeholder.In(wanted.Namespace, placeholder.Any)
	if wanted.Kind == "" || hasPlaceholder {
		return Resolution{}
	}
	wanted = c.Scoped(wanted)
	if IsWellKnown(wanted.Kind, wanted.Namespace, wanted.Name) {
		return Resolution{State: Generated}
	}
	found := c.Lookup(wanted)
	addsToIt := func(g GeneratedObject) bool { return !g.IsAlias && g.Namespace != "" }
	switch {
	case len(found.Entries) > 0 && !slices.ContainsFunc(found.Generated, addsToIt):
		found.State = Found
	case len(found.Generated) > 0:
		found.State = Generated
	case isCreatedByFluxInstall(referrer, wanted):
		found.State = Generated
	case !c.HasOperatorResource(wanted.Name, wanted.Namespace) && !c.mayBeInSameDestination(referrer, wanted):
		return c.resolveAbsent(referrer, wanted)
	}
	return found
}

// Lookup returns the objects and generated objects that a Ref names, without a State. The Ref must be Scoped.
func (c *Complete) Lookup(wanted Ref) Resolution {
	return Resolution{
		Entries:   c.matching(wanted, wanted.Name, wanted.Namespace),
		Generated: c.generated.Find(wanted.Kind, wanted.Name, wanted.Namespace),
	}
}

// Scoped drops the namespace of a kind that has none, or is not known to have one.
func (c *Complete) Scoped(wanted Ref) Ref {
	if wanted.Kind == "ClusterRole" || wanted.isCustom() && c.catalog.Scope(wanted.GroupKind) != openapi.Namespaced {
		wanted.Namespace = ""
	}
	return wanted
}

func isCreatedByFluxInstall(referrer *Entry, wanted Ref) bool {
	return strings.HasSuffix(wanted.Group, ".fluxcd.io") &&
		(deployer.IsBootstrap(wanted.Kind, wanted.Namespace, wanted.Name) || referrer.MayBeSynced(wanted))
}

// MayBeSynced reports whether a FluxInstance outside the object's cluster may create a source or Kustomization.
func (e *Entry) MayBeSynced(wanted Ref) bool {
	isSynced := e.Unit().IsSynced
	return isSynced != nil && isSynced(wanted.Kind, wanted.Namespace, wanted.Name)
}

// resolveAbsent decides whether the absence of an object shows that the reference to it is broken.
func (c *Complete) resolveAbsent(referrer *Entry, wanted Ref) Resolution {
	mayBeOperated := c.isNamedAfterProducer(wanted)
	hasUnbuiltUnit := c.HasUnbuiltUnit(wanted.Namespace)
	// Charts create Services and Secrets of one name in many namespaces, but seldom Gateways or secret stores.
	mayBeNamesake := mayBeOperated || hasUnbuiltUnit && !wanted.isCustom()
	if namesakes := c.matching(wanted, wanted.Name, ""); len(namesakes) > 0 && !mayBeNamesake {
		return Resolution{State: InOtherNamespace, Namespace: namesakes[0].ScopedNamespace()}
	}
	if c.unreadable[wanted.Name] || c.isForeign(referrer, wanted.Namespace) {
		return Resolution{}
	}
	names := c.candidateNames(wanted)
	if near := obviousTypo(wanted.Name, names); near != "" {
		return Resolution{State: Misspelt, Near: near, IsObviousTypo: true}
	}
	// An operator or a chart creates names much like the existing ones, so only an obvious typo counts here.
	if mayBeOperated || mayBeFilledIn(wanted.Name, names) {
		return Resolution{}
	}
	if hasUnbuiltUnit {
		return c.resolveNearUnbuiltUnit(referrer, wanted, names)
	}
	if near := suggest.Nearest(wanted.Name, names); near != "" {
		return Resolution{State: Misspelt, Near: near}
	}
	if !c.IsKnownInFull(referrer, wanted.Namespace) || c.mayBeElsewhere(referrer, wanted.Kind, wanted.Name) {
		return Resolution{}
	}
	return Resolution{State: Missing}
}

// userOwnedGroups configure a team's own images and notifications, so no third-party chart creates their objects.
var userOwnedGroups = []string{"image.toolkit.fluxcd.io", "notification.toolkit.fluxcd.io"}

// resolveNearUnbuiltUnit resolves an object that an unbuilt unit might create.
// If the input has objects of the same custom kind, such as secret stores or Gateways,
// a chart adds one with a similar name only if its values ask for it.
func (c *Complete) resolveNearUnbuiltUnit(referrer *Entry, wanted Ref, names []string) Resolution {
	if !wanted.isCustom() || !c.HasKind(wanted) || c.IsInPartialInput(referrer) || c.UnbuiltUnitsMention(wanted.Name) {
		return Resolution{}
	}
	if near := oneWordApart(wanted.Name, names); near != "" {
		return Resolution{State: Misspelt, Near: near}
	}
	if slices.Contains(userOwnedGroups, wanted.Group) {
		return Resolution{State: Missing}
	}
	return Resolution{}
}

// HasKind reports whether there is any object of a Ref's kind in its namespace.
func (c *Complete) HasKind(wanted Ref) bool {
	return len(c.matching(wanted, Any, wanted.Namespace)) > 0
}

// matching is Find for a Ref's kind. The group matters only for custom kinds, since two groups may use one kind name.
// A built-in kind may be served under an older group, or by a platform's own.
func (c *Complete) matching(wanted Ref, name, namespace string) []*Entry {
	found := c.Find(wanted.Kind, name, namespace)
	if wanted.isCustom() && slices.ContainsFunc(found, func(e *Entry) bool { return e.Group != wanted.Group }) {
		return inGroup(wanted.Group, found)
	}
	return found
}
