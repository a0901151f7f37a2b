package gitops

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// clusters are those that a search has explored. They are indexed by real paths, so that adding one need not compare it with all others.
type clusters struct {
	all []*exploration
	// reaching finds clusters by each path that they reach, rootedAt by their root's first path, and holding by their root's files.
	reaching, rootedAt map[string][]*exploration
	holding            map[*yamltext.Source]*exploration
}

// add also drops the clusters whose roots the new one reaches.
func (c *clusters) add(e *exploration) {
	for path := range e.reached {
		c.reaching[path] = append(c.reaching[path], e)
		for _, earlier := range c.rootedAt[path] {
			if e.reachesAll(earlier.paths) {
				earlier.isDropped = true
				earlier.root.Cluster = ""
			}
		}
	}
	if len(e.paths) > 0 {
		c.rootedAt[e.paths[0]] = append(c.rootedAt[e.paths[0]], e)
	}
	for _, source := range e.root.Sources {
		c.holding[source] = e
	}
	c.all = append(c.all, e)
}

// hold reports whether a plain file is in some cluster's root.
func (c *clusters) hold(source *yamltext.Source) bool {
	return c.holding[source] != nil && !c.holding[source].isDropped
}

// reach reports whether one cluster reaches all of some paths.
func (c *clusters) reach(paths ...string) bool {
	return len(paths) > 0 && slices.ContainsFunc(c.reaching[paths[0]], func(e *exploration) bool {
		return !e.isDropped && e.reachesAll(paths)
	})
}

func (e *exploration) reachesAll(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !e.reached[path] })
}
