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
	// Unsure is for an object that may be made by something that is not at hand.
	Unsure State = iota
	// Here is for one that is in the input, or among the existing objects.
	Here
	// Made is for one that the cluster or a controller makes, or adds to.
	Made
	// Elsewhere is for one that is only in another namespace.
	Elsewhere
	// Misspelt is for a near miss of one that is here, or is made.
	Misspelt
	// Lacking is for one that is absent from a cluster which is known in full.
	Lacking
)

// Resolution is what a Ref leads to.
type Resolution struct {
	State State
	// Entries are the objects of that kind, namespace and name. An object that is Made may have some too.
	Entries []*Entry
	// Provisions say what makes an object. A well-known one has none.
	Provisions []Provision
	// Namespace is where an object is that is Elsewhere, and Near is the name that was Misspelt.
	Namespace, Near string
	// IsPlainTypo says that the name can hardly be another object's than Near.
	IsPlainTypo bool
}

// Resolve looks for what an object refers to.
func (c *Complete) Resolve(referrer *Entry, wanted Ref) Resolution {
	isOpen := placeholder.In(wanted.Name, placeholder.Any) || placeholder.In(wanted.Namespace, placeholder.Any)
	if wanted.Kind == "" || isOpen {
		return Resolution{}
	}
	wanted = c.Scoped(wanted)
	if IsWellKnown(wanted.Kind, wanted.Namespace, wanted.Name) {
		return Resolution{State: Made}
	}
	found := c.Lookup(wanted)
	addsToIt := func(p Provision) bool { return !p.IsAlias && p.Namespace != "" }
	switch {
	case len(found.Entries) > 0 && !slices.ContainsFunc(found.Provisions, addsToIt):
		found.State = Here
	case len(found.Provisions) > 0:
		found.State = Made
	case isMadeByInstallingFlux(referrer, wanted):
		found.State = Made
	case !c.HasOperated(wanted.Name, wanted.Namespace) && !c.mayGoAlong(referrer, wanted):
		return c.resolveAbsent(referrer, wanted)
	}
	return found
}

// Lookup gives the objects and the provisions that a scoped Ref names, and no State.
func (c *Complete) Lookup(wanted Ref) Resolution {
	return Resolution{
		Entries:    c.matching(wanted, wanted.Name, wanted.Namespace),
		Provisions: c.provided.Find(wanted.Kind, wanted.Name, wanted.Namespace),
	}
}

// Scoped drops the namespace of a kind that has none, or is not known to have one.
func (c *Complete) Scoped(wanted Ref) Ref {
	if wanted.Kind == "ClusterRole" || wanted.isCustom() && c.catalog.Scope(wanted.GroupKind) != openapi.Namespaced {
		wanted.Namespace = ""
	}
	return wanted
}

func isMadeByInstallingFlux(referrer *Entry, wanted Ref) bool {
	isSynced := referrer.Unit().IsSynced
	if !strings.HasSuffix(wanted.Group, ".fluxcd.io") {
		return false
	}
	return deployer.IsBootstrap(wanted.Kind, wanted.Namespace, wanted.Name) ||
		isSynced != nil && isSynced(wanted.Kind, wanted.Namespace, wanted.Name)
}

func (c *Complete) resolveAbsent(referrer *Entry, wanted Ref) Resolution {
	mayBeOperated, hasGap := c.isNamedAfterMaker(wanted), c.HasGap(wanted.Namespace)
	// Charts make namesakes of a Service or a Secret in many namespaces, but seldom those of a Gateway or a store.
	mayBeNamesake := mayBeOperated || hasGap && !wanted.isCustom()
	if namesakes := c.matching(wanted, wanted.Name, ""); len(namesakes) > 0 && !mayBeNamesake {
		return Resolution{State: Elsewhere, Namespace: namesakes[0].ScopedNamespace()}
	}
	if c.unreadable[wanted.Name] || c.isForeign(referrer, wanted.Namespace) {
		return Resolution{}
	}
	names := c.namesBeside(wanted)
	if near := plainTypo(wanted.Name, names); near != "" {
		return Resolution{State: Misspelt, Near: near, IsPlainTypo: true}
	}
	// What an operator or a chart makes has names much like those beside it, so only a plain typo counts there.
	if mayBeOperated || mayBeFilledIn(wanted.Name, names) {
		return Resolution{}
	}
	if hasGap {
		return c.resolveBesideGap(referrer, wanted, names)
	}
	if near := suggest.Nearest(wanted.Name, names); near != "" {
		return Resolution{State: Misspelt, Near: near}
	}
	if !c.IsKnownInFull(referrer, wanted.Namespace) || c.mayBeElsewhere(referrer, wanted.Kind, wanted.Name) {
		return Resolution{}
	}
	return Resolution{State: Lacking}
}

// ownersGroups say where a team's images and messages go, so no chart brings such objects of its own.
var ownersGroups = []string{"image.toolkit.fluxcd.io", "notification.toolkit.fluxcd.io"}

// resolveBesideGap is for an object that a unit which is not at hand might make. Where the input keeps a custom kind
// itself, such as its stores or Gateways, a chart adds one of a like name only if its values ask for that.
func (c *Complete) resolveBesideGap(referrer *Entry, wanted Ref, names []string) Resolution {
	if !wanted.isCustom() || !c.HasKind(wanted) || c.IsPart(referrer) || c.GapsMention(wanted.Name) {
		return Resolution{}
	}
	if near := oneWordApart(wanted.Name, names); near != "" {
		return Resolution{State: Misspelt, Near: near}
	}
	if slices.Contains(ownersGroups, wanted.Group) {
		return Resolution{State: Lacking}
	}
	return Resolution{}
}

// HasKind reports whether there is any object of a Ref's kind in its namespace.
func (c *Complete) HasKind(wanted Ref) bool {
	return len(c.matching(wanted, Any, wanted.Namespace)) > 0
}

// matching is Find for a Ref's kind. The group counts only for custom kinds, whose names may be used twice.
// A built-in kind may be served under an older group, or by a platform's own.
func (c *Complete) matching(wanted Ref, name, namespace string) []*Entry {
	found := c.Find(wanted.Kind, name, namespace)
	if wanted.isCustom() && slices.ContainsFunc(found, func(e *Entry) bool { return e.Group != wanted.Group }) {
		return inGroup(wanted.Group, found)
	}
	return found
}
