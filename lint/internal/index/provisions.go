package index

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// AnyKind is the kind of what an unknown operator may make.
const AnyKind = "*"

// AnyName is the name in a provision of something that may make objects of its kind under any name.
const AnyName = "*"

// Provisions is the fact that some objects will exist because of this one, although they are not in the input.
type Provisions []Provision

// Provision is an object that will be made from another, or another name for that one.
type Provision struct {
	// An empty Namespace stands for all.
	Kind, Namespace, Name string
	// IsPrefix says that Name is only how the names start. With AnyKind, it may also be how they end.
	IsPrefix bool
	// IsAlias says that Name is another one for the very object, so no further keys or ports are added to it.
	IsAlias bool
	// Maker is the object that has the fact. Complete sets it.
	Maker *Entry
}

// addProvisions leaves out the guesses at what a deployer makes, if it has been built in full.
func (c *Complete) addProvisions() {
	c.provided = Table[Provision]{}
	for _, e := range c.All {
		provisions := FactOf[Provisions](e)
		if len(provisions) == 0 {
			continue
		}
		isKnown := c.IsBuiltInFull(e)
		for _, p := range provisions {
			if isKnown && !p.IsAlias {
				continue
			}
			p.Maker = e
			c.provided.Add(p.Kind, Any, p.Namespace, p)
			if p.Name != Any {
				c.provided.Add(p.Kind, p.Name, p.Namespace, p)
			}
		}
	}
}

// IsBuiltInFull reports whether an object is a deployer, and all that it deploys is in this cluster's input.
func (c *Complete) IsBuiltInFull(e *Entry) bool {
	return c.isBuilt[deployerID{e.Unit(), e.Kind, e.Name}]
}

type deployerID struct {
	unit       *unit.Unit
	kind, name string
}

// builtDeployers is true for each deployer whose units lack nothing.
func builtDeployers(units []*unit.Unit) map[deployerID]bool {
	isBuilt := map[deployerID]bool{}
	for _, u := range units {
		if u.Deployer != nil {
			id := deployerID{u.Parent, u.Deployer.Kind, u.Deployer.Name()}
			wasBuilt, isSeen := isBuilt[id]
			isBuilt[id] = isWhole(u) && (wasBuilt || !isSeen)
		}
	}
	return isBuilt
}

// HasOperated reports whether a namespace has a custom resource or a release of some name, or of Any,
// from which objects that are not at hand may be made.
func (c *Complete) HasOperated(name, namespace string) bool {
	return len(c.provided.Find(AnyKind, name, namespace)) > 0
}

// isNamedAfterMaker reports whether an operator may make an object.
// Operators name what they make after their resource, as in db-app or prometheus-db.
func (c *Complete) isNamedAfterMaker(wanted Ref) bool {
	isPrefix := func(kind, name string) bool {
		found := c.provided.Find(kind, name, wanted.Namespace)
		return name != Any && slices.ContainsFunc(found, func(p Provision) bool { return p.IsPrefix })
	}
	if isPrefix(wanted.Kind, AnyName) {
		return true
	}
	for i, char := range wanted.Name {
		if char != '-' && char != '.' {
			continue
		}
		start, end := wanted.Name[:i], wanted.Name[i+1:]
		if isPrefix(wanted.Kind, start) || isPrefix(AnyKind, start) || isPrefix(AnyKind, end) {
			return true
		}
	}
	return false
}
