package index

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// This file tells where the input is evidently not all that is deployed.
// There, only a near miss shows that a reference is broken.

const (
	// manyApplications is how many units that are judged alone make an input a collection, and not one deployment.
	manyApplications = 10
	// manyAlternatives is how many plain files must repeat others' objects to show that each is applied alone.
	manyAlternatives = 3
)

func isCollection(units []*unit.Unit) bool {
	alone := 0
	for _, u := range units {
		if u.Cluster == "" {
			alone++
			if alone >= manyApplications {
				return true
			}
		}
	}
	return false
}

func (c *Complete) findRepeating() {
	c.repeating = map[*unit.Unit]map[string]bool{}
	for e, twin := range c.twins {
		if twin != nil && twin.File() != e.File() && !e.IsBuilt() && e.Unit().Cluster == "" {
			if c.repeating[e.Unit()] == nil {
				c.repeating[e.Unit()] = map[string]bool{}
			}
			c.repeating[e.Unit()][e.File()] = true
		}
	}
}

// HasAlternatives reports whether a unit's plain files are examples or variants of each other.
func (c *Complete) HasAlternatives(u *unit.Unit) bool {
	return len(c.repeating[u]) >= manyAlternatives
}

// IsSample reports whether an object is in a plain file of a folder of examples or tests.
func (e *Entry) IsSample() bool {
	return !e.IsBuilt() &&
		slices.Contains([]string{"examples", "samples", "tests"}, filepath.Base(filepath.Dir(e.File())))
}

// IsPart reports whether an object is deployed together with others that are not at hand.
func (c *Complete) IsPart(e *Entry) bool {
	u := e.Unit()
	return u.Unreached || u.IsPart && u.Cluster == "" || c.HasAlternatives(u) || c.isCollection && e.IsSample()
}

// mayBeElsewhere reports whether an absent object is more likely kept elsewhere than forgotten.
func (c *Complete) mayBeElsewhere(e *Entry, kind, name string) bool {
	switch {
	case c.IsPart(e):
		return true
	case kind == "ClusterRole": // Platforms and operators put their own name and a colon before those of their roles.
		return strings.Contains(name, ":")
	case kind == "Secret": // Whoever takes an application from a collection brings its passwords.
		return c.isCollection && e.Unit().Cluster == ""
	case kind == "ConfigMap": // Values for a test often name one that the test makes.
		return c.isCollection && e.Unit().HasTestValues
	}
	return false
}
