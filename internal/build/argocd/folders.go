package argocd

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// noteMayRead records the folders that the sources of an Application or of a template may name.
func (s *set) noteMayRead(sources []*yaml.Node) {
	for _, source := range sources {
		url, folder := yamlnode.TextAt(source, "repoURL"), yamlnode.TextAt(source, "path")
		tree := s.cluster.Repository.Tree // a URL that is not known may be this repository's
		if !s.IsUnfilled(url) && !strings.Contains(url, "{{") {
			tree = s.cluster.Checkout(sourceAt(s.cluster, url, ""))
		}
		if folder != "" && tree != nil && tree.IsAtHand() {
			s.noted.MayRead = append(s.noted.MayRead, tree.Pattern(patternFor(folder)))
		}
	}
}

// patternFor puts a * for each action and each unknown parameter of a path, and for all from a condition on.
func patternFor(folder string) string {
	for _, at := range actionPattern().FindAllStringSubmatchIndex(folder, -1) {
		if controlPattern().MatchString(folder[at[4]:at[5]]) {
			folder = folder[:at[0]] + "*"
			break
		}
	}
	return path.Clean("/" + unknownPattern().ReplaceAllString(actionPattern().ReplaceAllString(folder, "*"), "*"))
}

// dropUnlikely sifts the Applications that a merge gives for stand-ins. A cluster that it singles out may be
// another Argo CD's, and there may be none that it leaves out. So an absent folder is seldom an error.
func (s *set) dropUnlikely(made []generated) []generated {
	isTold := func(g generated) bool { return s.standIns[g.alias].isTold }
	if !slices.ContainsFunc(made, isTold) {
		return made
	}
	var present []string
	for _, g := range made {
		present = append(present, foldersOf(s.cluster, g.spec())...)
	}
	return slices.DeleteFunc(slices.Clone(made), func(g generated) bool {
		absent, top := s.absentPath(g.spec())
		if absent == nil {
			holdsOthers := func(folder string) bool { return s.onlyHolds(folder, present) }
			return !isTold(g) && slices.ContainsFunc(foldersOf(s.cluster, g.spec()), holdsOthers)
		}
		near := gitops.NearestName(s.cluster.Input.Files, filepath.Join(top, absent.Value))
		switch c := s.standIns[g.alias]; {
		case len(present) == 0:
			return g != made[0] && c.isTold // one error is enough
		case !c.isTold && near != "":
			return false // it is a typo
		case !c.isTold: // many name an absent folder on purpose, for clusters that do not exist
			f := s.Unchecked(absent, "the path %q does not exist, which matters only if the merge leaves out a cluster", absent.Value)
			s.noted.Findings = append(s.noted.Findings, f.WithHelp(finding.ListClusters.Help).Lacking(s.Name(), finding.ListClusters))
		case !c.isListed() || !existsBeside(s.cluster.Input.Files, top, absent.Value):
			f := s.Fault(finding.EmptySource, absent, "the path %q does not exist, so nothing is deployed to %s", absent.Value, c.String())
			s.noted.Findings = append(s.noted.Findings, f.WithHelp(cmp.Or(near, "if Argo CD has such a cluster, its Application fails")))
		}
		return true
	})
}

// absentPath finds a path that its source lacks, and the top folder of that source. The path may be nil.
func (s *set) absentPath(spec *yaml.Node) (absent *yaml.Node, top string) {
	for _, source := range deployer.ArgoSources(spec) {
		folder := yamlnode.TextAt(source, "path")
		if !filepath.IsLocal(folder) || s.IsUnfilled(folder) {
			continue
		}
		if tree := treeOf(s.cluster, source); tree.IsAtHand() && tree.AbsentPart(folder) != "" {
			return yamlnode.Get(source, "path"), tree.Top()
		}
	}
	return nil, ""
}

// onlyHolds reports whether a folder builds nothing itself, and lies above that of another cluster.
func (s *set) onlyHolds(folder string, others []string) bool {
	from := s.cluster.Input.Files
	isBelow := func(other string) bool {
		return other != folder && files.Holds(from.RealPath(folder), from.RealPath(other))
	}
	return !isBuildable(from, folder) && slices.ContainsFunc(others, isBelow)
}

func isBuildable(from files.Files, folder string) bool {
	return load.KustomizationIn(from, folder) != "" || hasChart(from, folder)
}

// existsBeside reports whether an absent path, such as staging/edge, exists for another environment, as production/edge does.
func existsBeside(from files.Files, top, absent string) bool {
	parent, rest := filepath.Join(top, absent), ""
	for !files.Exists(from, parent) && parent != top {
		parent, rest = filepath.Dir(parent), filepath.Join(filepath.Base(parent), rest)
	}
	if parent == top {
		return false
	}
	siblings, _ := from.List(filepath.Dir(parent)) // a folder that cannot be listed shows no other environment
	return slices.ContainsFunc(siblings, func(sibling fs.DirEntry) bool {
		return files.Exists(from, filepath.Join(filepath.Dir(parent), sibling.Name(), rest))
	})
}
