package gitops

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// clusters are those that a search has explored. They are indexed by real paths, so that adding one need not compare it with all others.
type clusters struct {
	search *search
	all    []*exploration
	// dropped has those that turned out to be part of a later one.
	dropped map[*exploration]bool
	// reaching finds clusters by each path that they reach, rootedAt by their root's first path, and holding by their root's files.
	reaching, rootedAt map[string][]*exploration
	holding            map[*yamltext.Source]*exploration
}

func newClusters(s *search) *clusters {
	return &clusters{
		search: s, dropped: map[*exploration]bool{}, holding: map[*yamltext.Source]*exploration{},
		reaching: map[string][]*exploration{}, rootedAt: map[string][]*exploration{},
	}
}

// add also drops the clusters whose roots the new one reaches.
func (c *clusters) add(e *exploration) {
	for path := range e.reached {
		c.reaching[path] = append(c.reaching[path], e)
		for _, earlier := range c.rootedAt[path] {
			if !c.dropped[earlier] && e.reachesAll(c.pathsOf(earlier.root)) {
				c.dropped[earlier], earlier.root.Cluster = true, ""
			}
		}
	}
	if paths := c.pathsOf(e.root); len(paths) > 0 {
		c.rootedAt[paths[0]] = append(c.rootedAt[paths[0]], e)
	}
	for _, source := range e.root.Sources {
		c.holding[source] = e
	}
	c.all = append(c.all, e)
}

// list leaves out the dropped ones.
func (c *clusters) list() []*exploration {
	return slices.DeleteFunc(slices.Clone(c.all), func(e *exploration) bool { return c.dropped[e] })
}

// cover reports whether some cluster has a unit's objects, in its root or in what that reaches.
func (c *clusters) cover(u *unit.Unit) bool {
	if u.IsPlain() {
		if holder := c.holding[u.Sources[0]]; holder != nil && !c.dropped[holder] {
			return true
		}
	}
	paths := c.pathsOf(u)
	return len(paths) > 0 && slices.ContainsFunc(c.reaching[paths[0]], func(e *exploration) bool { return !c.dropped[e] && e.reachesAll(paths) })
}

// pathsOf lists the paths that a cluster must reach to include a unit: its folder or, for plain files, those with deployers.
func (c *clusters) pathsOf(u *unit.Unit) (paths []string) {
	switch {
	case !u.IsPlain():
		return []string{u.Folder}
	case len(u.Sources) == 1:
		return []string{c.search.realPath(u.Sources[0])}
	}
	for _, d := range deployersIn(u, c.search.followers) {
		paths = append(paths, c.search.realPath(d.Tree.Document.Source))
	}
	return paths
}

func (e *exploration) reachesAll(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !e.reached[path] })
}
