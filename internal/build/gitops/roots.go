package gitops

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// candidate is a kustomization, a chart or a folder of plain files that has deployers. It is a root unless another reaches it.
type candidate struct {
	// unit has only the folder's own files if the candidate is plain.
	unit    *unit.Unit
	isPlain bool
	// folder is a real path.
	folder string
	// likelyReached says that the folder lies in one that another candidate names.
	likelyReached bool
}

// search finds the roots among the units that the builders made of the paths.
type search struct {
	input     *load.Input
	followers []Follower
	all       *inventory
	drafts    drafts
	// plain has the plain files that were found in folders, by each folder above them.
	plain        map[string][]*yamltext.Source
	repositories map[string]*Repository
	// namedBy has the candidates that name each folder.
	namedBy map[string][]*candidate
	// explored has the clusters so far.
	explored *clusters
}

// Follow runs the builders' tasks, and adds the units that the roots reach. It leaves out those that are reached, which are not also judged alone.
func Follow(input *load.Input, followers []Follower, tasks []unit.Task) ([]*unit.Unit, error) {
	units, drafts, err := runOrDraft(input.Context, tasks)
	if err != nil {
		return nil, err
	}
	s := &search{
		input:        input,
		followers:    followers,
		all:          &inventory{units: units, drafts: drafts},
		drafts:       drafts,
		repositories: map[string]*Repository{},
		namedBy:      map[string][]*candidate{},
	}
	s.explored = newClusters(s)
	if err := s.explore(s.findCandidates(units)); err != nil {
		return nil, err
	}
	revealing, err := s.finishDrafts()
	if err != nil {
		return nil, err
	}
	if err := s.explore(s.findCandidates(revealing)); err != nil {
		return nil, err
	}
	if len(s.explored.all) == 0 {
		return s.all.units, nil
	}
	return s.gather(), nil
}

// explore starts a cluster at each candidate that none has yet, and drops the clusters that turn out to be part of it.
func (s *search) explore(candidates []*candidate) (err error) {
	for _, c := range s.likelyRootsFirst(candidates) {
		if s.explored.cover(c.unit) {
			continue
		}
		if c.unit, err = s.drafts.finish(c.unit); err != nil {
			return err
		}
		e := s.start(c)
		if err := e.run(); err != nil {
			return err
		}
		s.explored.add(e)
	}
	return nil
}

// finishDrafts builds the drafts that no cluster reaches, and drops the others. It returns the built
// units that may be new roots: their files had no deployers, but a chart or a pulled base may add some.
func (s *search) finishDrafts() (revealing []*unit.Unit, err error) {
	left := slices.DeleteFunc(slices.Clone(s.all.units), func(u *unit.Unit) bool { return s.drafts[u] != nil && s.explored.cover(u) })
	units, err := parallel.Try(s.input.Context, left, s.drafts.finish)
	for i, u := range left {
		if s.drafts[u] != nil && len(deployersIn(u, s.followers)) == 0 {
			revealing = append(revealing, units[i])
		}
	}
	s.all = &inventory{units: units}
	return revealing, err
}

func plainUnit(sources ...*yamltext.Source) *unit.Unit {
	return &unit.Unit{Built: unit.Built{Sources: sources}}
}

func (s *search) realPath(source *yamltext.Source) string { return s.input.Files.RealPath(source.Name) }

func (s *search) findCandidates(units []*unit.Unit) (candidates []*candidate) {
	for _, u := range units {
		if u.IsPlain() {
			candidates = append(candidates, s.plainCandidates(u)...)
		} else if len(deployersIn(u, s.followers)) > 0 {
			candidates = append(candidates, &candidate{unit: u, folder: u.Folder})
		}
	}
	return candidates
}

// plainCandidates leaves out stdin and the files that were named, which are judged as they stand.
func (s *search) plainCandidates(u *unit.Unit) (candidates []*candidate) {
	if !s.input.HasFolders() {
		return nil
	}
	byFolder := map[string]*candidate{}
	var sources []*yamltext.Source
	for _, d := range deployersIn(u, s.followers) {
		sources = append(sources, d.Tree.Document.Source)
	}
	for _, source := range append(sources, unreadableDeployers(u, s.followers)...) {
		if s.input.IsNamed(s.realPath(source)) {
			continue
		}
		folder := filepath.Dir(s.realPath(source))
		if byFolder[folder] == nil {
			byFolder[folder] = &candidate{unit: plainUnit(), isPlain: true, folder: folder}
			candidates = append(candidates, byFolder[folder])
		}
		if own := byFolder[folder].unit; !slices.Contains(own.Sources, source) {
			own.Sources = append(own.Sources, source)
		}
	}
	if len(candidates) > 0 {
		s.indexPlainFiles(u)
	}
	return candidates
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
func (s *search) likelyRootsFirst(candidates []*candidate) []*candidate {
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool {
		cluster, namesFolders := s.newCluster(c.folder, c.unit), false
		for _, d := range deployersIn(c.unit, s.followers) {
			for _, folder := range d.follower.Follow(cluster, d.Object).Folders {
				real := s.input.Files.RealPath(folder)
				s.namedBy[real], namesFolders = append(s.namedBy[real], c), true
			}
		}
		return !c.isPlain && !namesFolders && load.KustomizationIn(s.input.Files, c.folder) == ""
	})
	for _, c := range candidates {
		c.likelyReached = s.liesInNamedFolder(c.folder, c)
	}
	depth := func(c *candidate) int { return strings.Count(c.folder, string(filepath.Separator)) }
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		switch {
		case a.likelyReached == b.likelyReached:
			return depth(a) - depth(b)
		case a.likelyReached:
			return 1
		}
		return -1
	})
	return candidates
}

// liesInNamedFolder reports whether a candidate other than the given one names the folder or one above it.
func (s *search) liesInNamedFolder(folder string, except *candidate) bool {
	for ; ; folder = filepath.Dir(folder) {
		if slices.ContainsFunc(s.namedBy[folder], func(c *candidate) bool { return c != except }) {
			return true
		}
		if folder == filepath.Dir(folder) {
			return false
		}
	}
}

func (s *search) newCluster(folder string, root *unit.Unit) *Cluster {
	top := s.input.Files.CheckoutOf(folder)
	if s.repositories[top] == nil {
		s.repositories[top] = newRepository(s.input, top)
	}
	return &Cluster{Input: s.input, Repository: s.repositories[top], own: &inventory{units: []*unit.Unit{root}}, rest: s.all}
}

func (s *search) start(c *candidate) *exploration {
	root, name := c.unit, c.unit.Name
	if c.isPlain {
		name = s.input.NameOf(c.folder)
		root = plainUnit(s.filesOfRoot(c)...)
		root.Name = "plain files in " + name
	}
	root.Cluster = name
	e := &exploration{Cluster: s.newCluster(c.folder, root), followers: s.followers, root: root, folder: c.folder}
	e.name = name
	return e
}

// filesOfRoot lists the files in a plain root's folder, and those in its subfolders that nothing is known to deploy.
func (s *search) filesOfRoot(c *candidate) (sources []*yamltext.Source) {
	for _, source := range s.plain[c.folder] {
		folder := filepath.Dir(s.realPath(source))
		if folder != c.folder && s.liesInNamedFolder(folder, nil) {
			continue
		}
		if !s.explored.cover(plainUnit(source)) {
			sources = append(sources, source)
		}
	}
	return sources
}

// gather lists the clusters' units, and then those that no cluster has.
func (s *search) gather() (units []*unit.Unit) {
	explored := s.explored.list()
	reached, inRoot := map[string]bool{}, map[*yamltext.Source]bool{}
	for _, e := range explored {
		maps.Copy(reached, e.reached)
		for _, source := range e.root.Sources {
			inRoot[source] = true
		}
	}
	// remains trims a unit of plain files, and reports whether anything is left of a unit.
	remains := func(u *unit.Unit) bool {
		if !u.IsPlain() {
			return !reached[u.Folder]
		}
		u.Drop(func(source *yamltext.Source) bool {
			return reached[s.realPath(source)] || u.Cluster == "" && inRoot[source]
		})
		return len(u.Sources) > 0
	}
	slices.SortStableFunc(explored, func(a, b *exploration) int { return strings.Compare(a.name, b.name) })
	for _, e := range explored {
		if remains(e.root) {
			units = append(units, e.root)
		}
		units = append(units, e.own.units[1:]...)
	}
	for _, u := range s.all.units {
		if u.Cluster == "" && remains(u) {
			units = append(units, u)
		}
	}
	return units
}
