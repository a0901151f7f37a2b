package unit

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Cluster is a set of units that are judged together, so that references, CRDs and policies apply across them.
type Cluster struct {
	Units []*Unit
	// Documents are the units' documents, or what rendering makes of them.
	Documents *manifest.Batch
}

// NewCluster returns one cluster of the given units.
func NewCluster(units ...*Unit) *Cluster {
	order := map[*yamltext.Source]int{}
	for _, u := range units {
		for _, source := range u.Sources {
			order[source] = u.Order.Of(source)
		}
	}
	return &Cluster{Units: units, Documents: manifest.Merge(order, parallel.Map(units, (*Unit).Documents)...)}
}

// Clusters groups units by their Cluster, in the order of each group's first unit.
func Clusters(units []*Unit) []*Cluster {
	var groups [][]*Unit
	indices := map[string]int{}
	for _, u := range units {
		i, known := indices[u.Cluster]
		if !known || u.Cluster == "" {
			i = len(groups)
			indices[u.Cluster] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], u)
	}
	return parallel.Map(groups, func(group []*Unit) *Cluster { return NewCluster(group...) })
}

// Owners maps each source to the unit that it belongs to.
func Owners(units []*Unit) map[*yamltext.Source]*Unit {
	owners := map[*yamltext.Source]*Unit{}
	for _, u := range units {
		for _, source := range u.Sources {
			owners[source] = u
		}
	}
	return owners
}

// CRDs lists the CustomResourceDefinitions of the units, in order.
func CRDs(units []*Unit) []*yaml.Node {
	return slices.Concat(parallel.Map(units, func(u *Unit) []*yaml.Node {
		return append(manifest.NewBatch(u.Definitions...).CRDs(), u.Documents().CRDs()...)
	})...)
}

// Deployed leaves out the units that nothing applies.
func Deployed(units []*Unit) []*Unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return u.Undeployed })
}

// ReadsOf returns the real paths that controllers build the units from.
func ReadsOf(units []*Unit) map[string]bool {
	isRead := map[string]bool{}
	for _, u := range units {
		for _, path := range u.Reads {
			isRead[path] = true
		}
	}
	return isRead
}

// MayReadMatcher returns a function that reports whether a real path is in or below the MayRead of any of the units.
func MayReadMatcher(units []*Unit) func(path string) bool {
	paths := files.PathSet{}
	patterns := map[string]func(string) bool{}
	for _, u := range units {
		for _, path := range u.MayRead {
			if !strings.Contains(path, "*") {
				paths[path] = true
			} else if patterns[path] == nil {
				patterns[path] = wildcard.Stars(filepath.ToSlash(path) + "/*")
			}
		}
	}
	return func(path string) bool {
		for _, matches := range patterns {
			if matches(filepath.ToSlash(path) + "/") {
				return true
			}
		}
		return paths.Contains(path)
	}
}
