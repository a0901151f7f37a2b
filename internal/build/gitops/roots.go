package gitops

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// search finds the roots among the units that the builders made of the paths. A candidate is a kustomization
// or a chart with deployers, or the plain files of one folder that have some. It is a root unless another reaches it.
type search struct {
	input     *load.Input
	followers []Follower
	all       *inventory
	// plain has the plain files that were found in folders, by each folder above them.
	plain map[string][]*yamltext.Source
	// namedBy has the candidates that name each folder.
	namedBy  map[string][]*unit.Unit
	explored clusters
}

// Follow runs the builders' tasks, and adds the units that the roots reach. A task's unit that is reached is not also judged alone.
func Follow(input *load.Input, followers []Follower, tasks []unit.Task) ([]*unit.Unit, error) {
	all, err := runOrDraft(input.Context, tasks, followers)
	if err != nil {
		return nil, err
	}
	s := &search{input: input, followers: followers, all: all, namedBy: map[string][]*unit.Unit{}}
	s.explored.reaching = map[string][]*exploration{}
	s.explored.rootedAt = map[string][]*exploration{}
	s.explored.holding = map[*yamltext.Source]*exploration{}
	if err := s.explore(all.units); err != nil {
		return nil, err
	}
	revealing, err := s.finishDrafts()
	if err != nil {
		return nil, err
	}
	if err := s.explore(revealing); err != nil {
		return nil, err
	}
	if len(s.explored.all) == 0 {
		return s.all.units, nil
	}
	return s.gather(), nil
}

// explore starts a cluster at each candidate among some units that no cluster has yet.
func (s *search) explore(units []*unit.Unit) error {
	for _, candidate := range s.likelyRootsFirst(s.findCandidates(units)) {
		if candidate.IsPlain() && s.explored.hold(candidate.Sources[0]) || s.explored.reach(s.pathsOf(candidate)...) {
			continue
		}
		root, err := s.all.finish(candidate)
		if err != nil {
			return err
		}
		folder, name := s.folderOf(candidate), root.Name
		if root.IsPlain() {
			name = s.input.NameOf(folder)
			root = plainUnit(s.filesOfRoot(folder))
			root.Name = "plain files in " + name
		}
		root.Cluster = name
		e := &exploration{
			Cluster:   s.newCluster(folder, root),
			followers: s.followers,
			root:      root,
			folder:    folder,
			paths:     s.pathsOf(root),
		}
		if err := e.run(); err != nil {
			return err
		}
		s.explored.add(e)
	}
	return s.input.Context.Err() // a follower that was cut short may have hidden a candidate
}

// finishDrafts builds the drafts that no cluster reaches, and drops the others. It returns the built
// units that may be new roots: their files had no deployers, but a chart or a pulled base may add some.
func (s *search) finishDrafts() (revealing []*unit.Unit, err error) {
	isDraft := func(u *unit.Unit) bool { return s.all.drafts[u] != nil }
	left := slices.DeleteFunc(slices.Clone(s.all.units), func(u *unit.Unit) bool { return isDraft(u) && s.explored.reach(u.Folder) })
	units, err := parallel.Try(s.input.Context, left, s.all.finish)
	for i, u := range left {
		if isDraft(u) && len(deployersIn(u, s.followers)) == 0 {
			revealing = append(revealing, units[i])
		}
	}
	s.all = &inventory{units: units}
	return revealing, err
}

func plainUnit(sources []*yamltext.Source) *unit.Unit {
	return &unit.Unit{Built: unit.Built{Sources: sources}}
}

func (s *search) realPath(source *yamltext.Source) string { return s.input.Files.RealPath(source.Name) }

func (s *search) realFolder(source *yamltext.Source) string { return filepath.Dir(s.realPath(source)) }

func (s *search) folderOf(candidate *unit.Unit) string {
	if candidate.IsPlain() {
		return s.realFolder(candidate.Sources[0])
	}
	return candidate.Folder
}

// pathsOf lists the paths that a cluster must reach to include a unit: its folder or, for plain files, those with deployers.
func (s *search) pathsOf(u *unit.Unit) (paths []string) {
	switch {
	case !u.IsPlain():
		return []string{u.Folder}
	case len(u.Sources) == 1:
		return []string{s.realPath(u.Sources[0])}
	}
	for _, d := range deployersIn(u, s.followers) {
		paths = append(paths, s.realPath(d.Tree.Document.Source))
	}
	return paths
}

func (s *search) findCandidates(units []*unit.Unit) (candidates []*unit.Unit) {
	for _, u := range units {
		switch {
		case u.IsPlain() && s.input.HasFolders():
			for _, sources := range group.By(s.deployingFiles(u), s.realFolder) {
				candidates = append(candidates, plainUnit(sources))
			}
			if len(candidates) > 0 {
				s.indexPlainFiles(u)
			}
		case !u.IsPlain() && len(deployersIn(u, s.followers)) > 0:
			candidates = append(candidates, u)
		}
	}
	return candidates
}

// deployingFiles leaves out stdin and the files that were named, which are judged as they stand.
func (s *search) deployingFiles(u *unit.Unit) (sources []*yamltext.Source) {
	seen := map[*yamltext.Source]bool{}
	add := func(source *yamltext.Source) {
		if !seen[source] && !s.input.IsNamed(s.realPath(source)) {
			sources = append(sources, source)
		}
		seen[source] = true
	}
	for _, d := range deployersIn(u, s.followers) {
		add(d.Tree.Document.Source)
	}
	// What looks like a deployer but cannot be read counts too. A syntax error would otherwise delete a whole cluster.
	for _, follower := range s.followers {
		if !u.Mentions(follower.Kind.Group) {
			continue
		}
		for _, document := range u.Documents().Documents {
			if document.Mentions(follower.Kind.Group) && document.Mentions(follower.Kind.Kind) && document.Parse().Root == nil {
				add(document.Source)
			}
		}
	}
	return sources
}

func (s *search) indexPlainFiles(u *unit.Unit) {
	s.plain = map[string][]*yamltext.Source{}
	for _, source := range u.Sources {
		real := s.realPath(source)
		for below := real; below != filepath.Dir(below) && !s.input.IsNamed(real); below = filepath.Dir(below) {
			s.plain[filepath.Dir(below)] = append(s.plain[filepath.Dir(below)], source)
		}
	}
}

// likelyRootsFirst sorts the candidates, so that one which another reaches is seldom explored in vain.
// It drops the charts that name no folder of this repository, since their Applications and releases are only examples.
// Those of an environment are real.
func (s *search) likelyRootsFirst(candidates []*unit.Unit) []*unit.Unit {
	candidates = slices.DeleteFunc(candidates, func(c *unit.Unit) bool {
		cluster, namesFolders := s.newCluster(s.folderOf(c), c), false
		for _, d := range deployersIn(c, s.followers) {
			for _, folder := range d.follower.Follow(cluster, d.Object).Folders {
				real := s.input.Files.RealPath(folder)
				s.namedBy[real] = append(s.namedBy[real], c)
				namesFolders = true
			}
		}
		return !c.IsPlain() && !c.IsEnvironment && !namesFolders && load.KustomizationIn(s.input.Files, c.Folder) == ""
	})
	depth := func(c *unit.Unit) int { return strings.Count(s.folderOf(c), string(filepath.Separator)) }
	slices.SortStableFunc(candidates, func(a, b *unit.Unit) int { return depth(a) - depth(b) })
	var unnamed, named []*unit.Unit
	for _, c := range candidates {
		if s.liesInNamedFolder(s.folderOf(c), c) {
			named = append(named, c)
		} else {
			unnamed = append(unnamed, c)
		}
	}
	return append(unnamed, named...)
}

// liesInNamedFolder reports whether a candidate other than the given one names the folder or one above it.
func (s *search) liesInNamedFolder(folder string, except *unit.Unit) bool {
	for ; ; folder = filepath.Dir(folder) {
		if slices.ContainsFunc(s.namedBy[folder], func(c *unit.Unit) bool { return c != except }) {
			return true
		}
		if folder == filepath.Dir(folder) {
			return false
		}
	}
}

func (s *search) newCluster(folder string, root *unit.Unit) *Cluster {
	repository := repositoryAt(s.input, s.input.Files.CheckoutOf(folder))
	if s.input.Postpones() { // the root may lose files to other units before a postponed build looks into it
		root = &unit.Unit{Built: root.Built, Placement: root.Placement}
	}
	return &Cluster{
		Input:      s.input,
		Repository: repository,
		rootFolder: folder,
		own:        &inventory{units: []*unit.Unit{root}},
		rest:       s.all,
		explored:   &s.explored,
	}
}

// filesOfRoot lists the files in a plain root's folder, and those in its subfolders that nothing is known to deploy.
func (s *search) filesOfRoot(root string) []*yamltext.Source {
	return slices.DeleteFunc(slices.Clone(s.plain[root]), func(source *yamltext.Source) bool {
		folder := s.realFolder(source)
		return folder != root && s.liesInNamedFolder(folder, nil) || s.explored.hold(source) || s.explored.reach(s.realPath(source))
	})
}

// gather lists the clusters' units, and then those that no cluster has.
func (s *search) gather() (units []*unit.Unit) {
	// remains trims a unit of plain files, and reports whether anything is left of a unit.
	remains := func(u *unit.Unit) bool {
		if !u.IsPlain() {
			return !s.explored.reach(u.Folder) || s.keepUnrendered(u)
		}
		u.Drop(func(source *yamltext.Source) bool {
			return s.explored.reach(s.realPath(source)) || u.Cluster == "" && s.explored.hold(source)
		})
		return len(u.Sources) > 0
	}
	explored := slices.DeleteFunc(slices.Clone(s.explored.all), func(e *exploration) bool { return e.isDropped })
	slices.SortStableFunc(explored, func(a, b *exploration) int { return strings.Compare(a.root.Cluster, b.root.Cluster) })
	strays, hasCluster := s.findStrays(explored)
	for _, e := range explored {
		for _, u := range append(e.own.units, e.root) {
			u.Unreached = strays[e]
		}
		if !e.isRootReplaced && remains(e.root) {
			units = append(units, e.withReviews(e.root)...)
		}
		units = append(units, e.withReviews(e.own.units[1:]...)...)
	}
	for _, u := range s.all.units {
		switch {
		case u.Cluster != "" || !remains(u):
		case hasCluster:
			units = append(units, s.markUnreached(u)...)
		default:
			units = append(units, u)
		}
	}
	return units
}
