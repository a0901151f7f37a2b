package crossref

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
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

func findAlternatives(twins map[*facts]*facts) map[*unit.Unit]bool {
	repeating := map[*unit.Unit]map[string]bool{}
	for f, twin := range twins {
		if twin != nil && twin.source != f.source && !f.built && f.unit.Cluster == "" {
			if repeating[f.unit] == nil {
				repeating[f.unit] = map[string]bool{}
			}
			repeating[f.unit][f.source] = true
		}
	}
	alternatives := map[*unit.Unit]bool{}
	for u, files := range repeating {
		alternatives[u] = len(files) >= manyAlternatives
	}
	return alternatives
}

// areAlternatives reports whether two objects of one identity are not meant to be applied together.
func (d doubts) areAlternatives(f, twin *facts) bool {
	return twin.source != f.source && (d.alternatives[f.unit] || isSample(f))
}

func isSample(f *facts) bool {
	return !f.built && slices.Contains([]string{"examples", "samples", "tests"}, filepath.Base(filepath.Dir(f.source)))
}

// isPart reports whether an object is deployed together with others that are not at hand.
func (d doubts) isPart(f *facts) bool {
	return f.unit.IsPart && f.unit.Cluster == "" || d.alternatives[f.unit] || d.isCollection && isSample(f)
}

// mayBeElsewhere reports whether an absent object is more likely kept elsewhere than forgotten.
func (v *inventory) mayBeElsewhere(f *facts, kind, name string) bool {
	switch {
	case v.isPart(f):
		return true
	case kind == "ClusterRole": // Platforms and operators put their own name and a colon before those of their roles.
		return strings.Contains(name, ":")
	case kind == "Secret": // Whoever takes an application from a collection brings its passwords.
		return v.isCollection && f.unit.Cluster == ""
	case kind == "ConfigMap": // Values for a test often name one that the test makes.
		return v.isCollection && f.unit.HasTestValues
	}
	return false
}
