package index

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// AnyKind is the Kind of a GeneratedObject that an unknown operator may create.
const AnyKind = "*"

// AnyName is the Name of a GeneratedObject whose producer may choose any name.
const AnyName = "*"

// GeneratedObjects is a fact that lists the objects outside the input that will exist because of this one.
type GeneratedObjects []GeneratedObject

// GeneratedObject is an object that will be created from another object, or an alias of that other object.
type GeneratedObject struct {
	// An empty Namespace means every namespace.
	Kind, Namespace, Name string
	// IsPrefix means that Name is only the start of the real names. With AnyKind, it may also be their end.
	IsPrefix bool
	// IsAlias means that Name is another name for the producer itself, so it adds no keys or ports.
	IsAlias bool
	// Producer is the object that has this fact. Complete sets it.
	Producer *Entry
}

// indexGenerated indexes the generated objects. It drops the guesses about a deployer that has been built in full.
func (c *Complete) indexGenerated() {
	c.generated = Table[GeneratedObject]{}
	for _, e := range c.All {
		objects := FactOf[GeneratedObjects](e)
		if len(objects) == 0 {
			continue
		}
		isKnown := c.IsBuiltInFull(e)
		for _, g := range objects {
			if isKnown && !g.IsAlias {
				continue
			}
			g.Producer = e
			c.generated.Add(g.Kind, Any, g.Namespace, g)
			if g.Name != Any {
				c.generated.Add(g.Kind, g.Name, g.Namespace, g)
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

// builtDeployers records, for each deployer, whether all of its units were built completely.
func builtDeployers(units []*unit.Unit) map[deployerID]bool {
	isBuilt := map[deployerID]bool{}
	for _, u := range units {
		if u.Deployer != nil {
			id := deployerID{u.Parent, u.Deployer.Kind, u.Deployer.Name()}
			wasBuilt, isSeen := isBuilt[id]
			isBuilt[id] = isFullyBuilt(u) && (wasBuilt || !isSeen)
		}
	}
	return isBuilt
}

// HasOperatorResource reports whether a namespace has a custom resource or a release with a name, which may be Any,
// from which a controller may create objects that are not in the input.
func (c *Complete) HasOperatorResource(name, namespace string) bool {
	return len(c.generated.Find(AnyKind, name, namespace)) > 0
}

// isNamedAfterProducer reports whether the wanted object's name suggests that an operator creates it.
// Operators name what they create after their custom resource, as in db-app or prometheus-db.
func (c *Complete) isNamedAfterProducer(wanted Ref) bool {
	isPrefix := func(kind, name string) bool {
		found := c.generated.Find(kind, name, wanted.Namespace)
		return name != Any && slices.ContainsFunc(found, func(g GeneratedObject) bool { return g.IsPrefix })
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
