package crossref

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// This file tells where the input is evidently not all that is deployed.
// There, only a near miss shows that a reference is broken.

const (
	// manyApplications is how many units that are judged alone make an input a collection, and not one deployment.
	manyApplications = 10
	// manyAlternatives is how many plain files must define others' objects again to show that they are applied one by one.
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

func (v *inventory) findRepeating() {
	v.repeating = map[*unit.Unit]map[string]bool{}
	for e, twin := range v.twins {
		if twin != nil && twin.File() != e.File() && !e.IsBuilt() && e.Unit().Cluster == "" {
			if v.repeating[e.Unit()] == nil {
				v.repeating[e.Unit()] = map[string]bool{}
			}
			v.repeating[e.Unit()][e.File()] = true
		}
	}
}

// hasAlternatives reports whether a unit's plain files are examples or variants of each other.
func (v *inventory) hasAlternatives(u *unit.Unit) bool {
	return len(v.repeating[u]) >= manyAlternatives
}

func isSample(e *index.Entry) bool {
	return !e.IsBuilt() && slices.Contains([]string{"examples", "samples", "tests"}, filepath.Base(filepath.Dir(e.File())))
}

// isPart reports whether an object is deployed together with others that are not at hand.
func (v *inventory) isPart(e *index.Entry) bool {
	u := e.Unit()
	return u.Unreached || u.IsPart && u.Cluster == "" || v.hasAlternatives(u) || v.isCollection && isSample(e)
}

// mayBeElsewhere reports whether an absent object is more likely kept elsewhere than forgotten.
func (v *inventory) mayBeElsewhere(e *index.Entry, kind, name string) bool {
	switch {
	case v.isPart(e):
		return true
	case kind == "ClusterRole": // Platforms and operators put their own name and a colon before those of their roles.
		return strings.Contains(name, ":")
	case kind == "Secret": // Whoever takes an application from a collection brings its passwords.
		return v.isCollection && e.Unit().Cluster == ""
	case kind == "ConfigMap": // Values for a test often name one that the test makes.
		return v.isCollection && e.Unit().HasTestValues
	}
	return false
}
