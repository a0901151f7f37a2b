package gitops

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// traversals are the finished traversals of a search.
// They are indexed by real paths, so that a new one need not be compared with all the others.
type traversals struct {
	all []*traversal
	// byReachedPath lists a traversal under each path that it has reached.
	byReachedPath map[string][]*traversal
	// byRootPath lists a traversal under the first of its root's paths.
	byRootPath map[string][]*traversal
	// byRootFile has a traversal under each file of its root.
	byRootFile map[*yamltext.Source]*traversal
}

func newTraversals() traversals {
	return traversals{
		byReachedPath: map[string][]*traversal{},
		byRootPath:    map[string][]*traversal{},
		byRootFile:    map[*yamltext.Source]*traversal{},
	}
}

// add records a traversal, and drops each earlier one whose root it reaches.
func (ts *traversals) add(t *traversal) {
	for path := range t.reached {
		ts.byReachedPath[path] = append(ts.byReachedPath[path], t)
		for _, earlier := range ts.byRootPath[path] {
			if t.reachesAll(earlier.paths) {
				earlier.isDropped = true
				earlier.root.Cluster = ""
			}
		}
	}
	if len(t.paths) > 0 {
		ts.byRootPath[t.paths[0]] = append(ts.byRootPath[t.paths[0]], t)
	}
	for _, source := range t.root.Sources {
		ts.byRootFile[source] = t
	}
	ts.all = append(ts.all, t)
}

// hasRootFile reports whether a plain file is in the root of some cluster.
func (ts *traversals) hasRootFile(source *yamltext.Source) bool {
	return ts.byRootFile[source] != nil && !ts.byRootFile[source].isDropped
}

// anyReaches reports whether a single cluster reaches all the paths.
func (ts *traversals) anyReaches(paths ...string) bool {
	return len(paths) > 0 && slices.ContainsFunc(ts.byReachedPath[paths[0]], func(t *traversal) bool {
		return !t.isDropped && t.reachesAll(paths)
	})
}

func (t *traversal) reachesAll(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !t.reached[path] })
}
