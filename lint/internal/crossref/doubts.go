package crossref

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const (
	// manyApplications is how many units that are judged alone make an input a collection, and not one deployment.
	manyApplications = 10
	// manyAlternatives is how many plain files must define others' objects again to show that they are applied one by one.
	manyAlternatives = 3
)

// doubts says where the input is evidently not all that is deployed. There, only a near miss shows that a reference is broken.
type doubts struct {
	isCollection bool
	// alternatives has the units whose plain files are examples or variants of each other.
	alternatives map[*unit.Unit]bool
}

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

func findAlternatives(twins map[*index.Entry]*index.Entry) map[*unit.Unit]bool {
	repeating := map[*unit.Unit]map[string]bool{}
	for f, twin := range twins {
		if twin != nil && twin.File() != f.File() && !f.IsBuilt() && f.Unit().Cluster == "" {
			if repeating[f.Unit()] == nil {
				repeating[f.Unit()] = map[string]bool{}
			}
			repeating[f.Unit()][f.File()] = true
		}
	}
	alternatives := map[*unit.Unit]bool{}
	for u, files := range repeating {
		alternatives[u] = len(files) >= manyAlternatives
	}
	return alternatives
}

// areAlternatives reports whether two objects of one identity are not meant to be applied together.
func (d doubts) areAlternatives(f, twin *index.Entry) bool {
	return twin.File() != f.File() && (d.alternatives[f.Unit()] || isSample(f))
}

func isSample(f *index.Entry) bool {
	return !f.IsBuilt() && slices.Contains([]string{"examples", "samples", "tests"}, filepath.Base(filepath.Dir(f.File())))
}

// isPart reports whether an object is deployed together with others that are not at hand.
func (d doubts) isPart(f *index.Entry) bool {
	return f.Unit().IsPart && f.Unit().Cluster == "" || d.alternatives[f.Unit()] || d.isCollection && isSample(f)
}

// mayBeElsewhere reports whether an absent object is more likely kept elsewhere than forgotten.
func (v *inventory) mayBeElsewhere(f *index.Entry, kind, name string) bool {
	switch {
	case v.isPart(f):
		return true
	case kind == "ClusterRole": // Platforms and operators put their own name and a colon before those of their roles.
		return strings.Contains(name, ":")
	case kind == "Secret": // Whoever takes an application from a collection brings its passwords.
		return v.isCollection && f.Unit().Cluster == ""
	case kind == "ConfigMap": // Values for a test often name one that the test makes.
		return v.isCollection && f.Unit().HasTestValues
	}
	return false
}
