package index

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// Ref names an object. Its Namespace is empty if the object has none, or if that is not known.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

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
}

// FewEnough bounds the search for a near name, which would otherwise be quadratic.
const FewEnough = 200

// Resolve looks for what an object refers to.
func (c *Complete) Resolve(referrer *Entry, wanted Ref) Resolution {
	if wanted.Kind == "" || placeholder.In(wanted.Name, placeholder.Any) || placeholder.In(wanted.Namespace, placeholder.Any) {
		return Resolution{}
	}
	if IsWellKnown(wanted.Kind, wanted.Namespace, wanted.Name) {
		return Resolution{State: Made}
	}
	found := Resolution{
		Entries:    c.matching(wanted, wanted.Name, wanted.Namespace),
		Provisions: c.provided.Find(wanted.Kind, wanted.Name, wanted.Namespace),
	}
	addsToIt := func(p Provision) bool { return !p.IsAlias && p.Namespace != "" }
	switch {
	case len(found.Entries) > 0 && !slices.ContainsFunc(found.Provisions, addsToIt):
		found.State = Here
	case len(found.Provisions) > 0:
		found.State = Made
	case !c.HasOperated(wanted.Name, wanted.Namespace) && !c.mayGoAlong(referrer, wanted):
		return c.resolveAbsent(referrer, wanted)
	}
	return found
}

func (c *Complete) resolveAbsent(referrer *Entry, wanted Ref) Resolution {
	mayBeOperated := c.isNamedAfterMaker(wanted)
	if namesakes := c.matching(wanted, wanted.Name, ""); len(namesakes) > 0 && !mayBeOperated {
		return Resolution{State: Elsewhere, Namespace: namesakes[0].ScopedNamespace()}
	}
	if c.unreadable[wanted.Name] || c.isForeign(referrer, wanted.Namespace) {
		return Resolution{}
	}
	// What an operator or a chart makes has names much like those beside it, so only a plain typo counts there.
	mayBeMade := mayBeOperated || c.HasGap(wanted.Namespace)
	nearest := suggest.Nearest
	if mayBeMade {
		nearest = suggest.Typo
	}
	switch near := nearest(wanted.Name, c.namesBeside(wanted)); {
	case near != "":
		return Resolution{State: Misspelt, Near: near}
	case mayBeMade || !c.IsKnownInFull(referrer, wanted.Namespace) || c.mayBeElsewhere(referrer, wanted.Kind, wanted.Name):
		return Resolution{}
	}
	return Resolution{State: Lacking}
}

// matching is Find for a Ref's kind. The group counts only for custom kinds, whose names may be used twice.
// A built-in kind may be served under an older group, or by a platform's own.
func (c *Complete) matching(wanted Ref, name, namespace string) []*Entry {
	found := c.Find(wanted.Kind, name, namespace)
	isCustom := strings.Contains(wanted.Group, ".") && wanted.Group != rbacGroup
	if isCustom && slices.ContainsFunc(found, func(e *Entry) bool { return e.Group != wanted.Group }) {
		return inGroup(wanted.Group, found)
	}
	return found
}

// namesBeside lists the names that a kind has, or will have, in a namespace. It gives none if they are too many.
func (c *Complete) namesBeside(wanted Ref) []string {
	made := c.provided.Find(wanted.Kind, Any, wanted.Namespace)
	if len(c.Find(wanted.Kind, Any, wanted.Namespace))+len(made) > FewEnough {
		return nil
	}
	names := Names(c.matching(wanted, Any, wanted.Namespace))
	for _, p := range made {
		if !p.IsPrefix && !p.IsAlias {
			names = append(names, p.Name)
		}
	}
	return names
}
