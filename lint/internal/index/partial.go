package index

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// This file recognises an input that is evidently not everything that is deployed.
// In such an input, only a near miss shows that a reference is broken.

const (
	// manyApplications is the number of units without a cluster that makes an input a collection of applications,
	// such as a repository of charts, rather than one deployment.
	manyApplications = 10
	// manyAlternatives is the number of plain files that must redefine objects to show that each is applied alone.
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

func (c *Complete) findRedefiningFiles() {
	c.redefiningFiles = map[*unit.Unit]map[string]bool{}
	for e, first := range c.firstDefinitions {
		if first != nil && first.File() != e.File() && !e.IsBuilt() && e.Unit().Cluster == "" {
			if c.redefiningFiles[e.Unit()] == nil {
				c.redefiningFiles[e.Unit()] = map[string]bool{}
			}
			c.redefiningFiles[e.Unit()][e.File()] = true
		}
	}
}

// HasAlternatives reports whether a unit's plain files are examples, or alternatives to each other.
func (c *Complete) HasAlternatives(u *unit.Unit) bool {
	return len(c.redefiningFiles[u]) >= manyAlternatives
}

// IsSample reports whether an object is in a plain file of a folder of examples or tests.
func (e *Entry) IsSample() bool {
	sampleFolders := []string{"examples", "samples", "tests"}
	return !e.IsBuilt() && slices.Contains(sampleFolders, filepath.Base(filepath.Dir(e.File())))
}

// IsInPartialInput reports whether an object is deployed together with others that are not in the input.
func (c *Complete) IsInPartialInput(e *Entry) bool {
	u := e.Unit()
	return u.Unreached || u.IsPartial && u.Cluster == "" || c.HasAlternatives(u) || c.isCollection && e.IsSample()
}

// mayBeElsewhere reports whether an absent object is more likely kept elsewhere than forgotten.
func (c *Complete) mayBeElsewhere(e *Entry, kind, name string) bool {
	switch {
	case c.IsInPartialInput(e):
		return true
	case kind == "ClusterRole": // Platforms and operators put their own name and a colon before those of their roles.
		return strings.Contains(name, ":")
	case kind == "Secret": // Whoever installs an application from a collection supplies its passwords.
		return c.isCollection && e.Unit().Cluster == ""
	case kind == "ConfigMap": // Values for a test often name a ConfigMap that the test creates.
		return c.isCollection && e.Unit().HasTestValues
	}
	return false
}
