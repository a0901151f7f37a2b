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

// search finds the roots among the units that the builders made of the input. A candidate is a kustomization or a chart
// with deployers, or those plain files of one folder that have deployers. It is a root unless another root reaches it.
type search struct {
	input       *load.Input
	controllers []Controller
	all         *inventory
	// plain lists each plain file under every folder above it. It leaves out the files that the user has named.
	plain map[string][]*yamltext.Source
	// namedBy maps a folder to the candidates whose deployers name it.
	namedBy   map[string][]*unit.Unit
	traversed traversals
}

// Follow runs the builders' tasks, finds the roots among their units, and follows the deployers from each root.
// It returns all units. A task's unit that a cluster deploys is replaced by the unit as the cluster builds it.
func Follow(input *load.Input, controllers []Controller, tasks []unit.Task) ([]*unit.Unit, error) {
	all, err := runOrDraft(input.Context, tasks, controllers)
	if err != nil {
		return nil, err
	}
	s := &search{
		input:       input,
		controllers: controllers,
		all:         all,
		namedBy:     map[string][]*unit.Unit{},
		traversed:   newTraversals(),
	}
	if err := s.traverse(all.units); err != nil {
		return nil, err
	}
	newCandidates, err := s.finishDrafts()
	if err != nil {
		return nil, err
	}
	if err := s.traverse(newCandidates); err != nil {
		return nil, err
	}
	if len(s.traversed.all) == 0 {
		return s.all.units, nil
	}
	return s.gather(), nil
}

// traverse finds the candidates among some units, and builds a cluster from each that no cluster includes yet.
func (s *search) traverse(units []*unit.Unit) error {
	for _, candidate := range s.likelyRootsFirst(s.findCandidates(units)) {
		isInRoot := candidate.IsPlain() && s.traversed.hasRootFile(candidate.Sources[0])
		if isInRoot || s.traversed.anyReaches(s.pathsOf(candidate)...) {
			continue
		}
		root, err := s.all.finish(candidate)
		if err != nil {
			return err
		}
		folder := s.folderOf(candidate)
		name := root.Name
		if root.IsPlain() {
			name = s.input.NameOf(folder)
			root = plainUnit(s.filesOfRoot(folder))
			root.Name = "plain files in " + name
		}
		root.Cluster = name
		t := &traversal{
			Cluster:     s.newCluster(folder, root),
			controllers: s.controllers,
			root:        root,
			folder:      folder,
			paths:       s.pathsOf(root),
		}
		if err := t.run(); err != nil {
			return err
		}
		s.traversed.add(t)
	}
	return s.input.Context.Err() // a controller that was cancelled may have hidden a candidate
}

// finishDrafts builds the drafts that no cluster reaches, and drops the others. It returns the built
// units that may be new roots: their files had no deployers, but a chart or a pulled base may add some.
func (s *search) finishDrafts() (newCandidates []*unit.Unit, err error) {
	isDraft := func(u *unit.Unit) bool { return s.all.drafts[u] != nil }
	left := slices.DeleteFunc(slices.Clone(s.all.units), func(u *unit.Unit) bool {
		return isDraft(u) && s.traversed.anyReaches(u.Folder)
	})
	units, err := parallel.Try(s.input.Context, left, s.all.finish)
	for i, u := range left {
		if isDraft(u) && len(deployersIn(u, s.controllers)) == 0 {
			newCandidates = append(newCandidates, units[i])
		}
	}
	s.all = &inventory{units: units}
	return newCandidates, err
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

// pathsOf lists the paths that a cluster must reach to include a unit.
// That is the unit's folder or, for plain files, the files with deployers.
func (s *search) pathsOf(u *unit.Unit) (paths []string) {
	switch {
	case !u.IsPlain():
		return []string{u.Folder}
	case len(u.Sources) == 1:
		return []string{s.realPath(u.Sources[0])}
	}
	for _, d := range deployersIn(u, s.controllers) {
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
		case !u.IsPlain() && len(deployersIn(u, s.controllers)) > 0:
			candidates = append(candidates, u)
		}
	}
	return candidates
}

// deployingFiles lists the plain files that have deployers.
// It leaves out stdin and the files that the user has named, whose deployers are not followed.
func (s *search) deployingFiles(u *unit.Unit) (sources []*yamltext.Source) {
	seen := map[*yamltext.Source]bool{}
	add := func(source *yamltext.Source) {
		if !seen[source] && !s.input.IsNamed(s.realPath(source)) {
			sources = append(sources, source)
		}
		seen[source] = true
	}
	for _, d := range deployersIn(u, s.controllers) {
		add(d.Tree.Document.Source)
	}
	// A document that looks like a deployer but cannot be parsed counts too.
	// A syntax error would otherwise make a plan delete a whole cluster.
	for _, controller := range s.controllers {
		if !u.Mentions(controller.Kind.Group) {
			continue
		}
		for _, document := range u.Documents().Documents {
			looksLikeDeployer := document.Mentions(controller.Kind.Group) && document.Mentions(controller.Kind.Kind)
			if looksLikeDeployer && document.Parse().Root == nil {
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

// likelyRootsFirst sorts the candidates, so that a candidate which another reaches is seldom traversed in vain.
// It drops each chart that names no folder of this repository, since its Applications and releases are only examples.
// An environment of a chart stays, since its values are real.
func (s *search) likelyRootsFirst(candidates []*unit.Unit) []*unit.Unit {
	candidates = slices.DeleteFunc(candidates, func(c *unit.Unit) bool {
		if namesFolders := s.indexNamedFolders(c); namesFolders {
			return false
		}
		return !c.IsPlain() && !c.HasEnvironmentValues && load.KustomizationIn(s.input.Files, c.Folder) == ""
	})
	depth := func(c *unit.Unit) int { return strings.Count(s.folderOf(c), string(filepath.Separator)) }
	slices.SortStableFunc(candidates, func(a, b *unit.Unit) int { return depth(a) - depth(b) })
	var unnamed, named []*unit.Unit
	for _, c := range candidates {
		if s.isInNamedFolder(s.folderOf(c), c) {
			named = append(named, c)
		} else {
			unnamed = append(unnamed, c)
		}
	}
	return append(unnamed, named...)
}

// indexNamedFolders adds the folders that a candidate's deployers name to namedBy, and reports whether there are any.
func (s *search) indexNamedFolders(candidate *unit.Unit) (namesFolders bool) {
	cluster := s.newCluster(s.folderOf(candidate), candidate)
	for _, d := range deployersIn(candidate, s.controllers) {
		for _, folder := range d.controller.Follow(cluster, d.Object).Folders {
			real := s.input.Files.RealPath(folder)
			s.namedBy[real] = append(s.namedBy[real], candidate)
			namesFolders = true
		}
	}
	return namesFolders
}

// isInNamedFolder reports whether a candidate other than the given one names the folder or one above it.
func (s *search) isInNamedFolder(folder string, except *unit.Unit) bool {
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
		traversed:  &s.traversed,
	}
}

// filesOfRoot lists the files of a plain root: those in its folder and subfolders that nothing else is known to deploy.
func (s *search) filesOfRoot(root string) []*yamltext.Source {
	return slices.DeleteFunc(slices.Clone(s.plain[root]), func(source *yamltext.Source) bool {
		folder := s.realFolder(source)
		isInNamedSubfolder := folder != root && s.isInNamedFolder(folder, nil)
		return isInNamedSubfolder || s.traversed.hasRootFile(source) || s.traversed.anyReaches(s.realPath(source))
	})
}
