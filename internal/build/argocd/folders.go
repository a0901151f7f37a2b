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
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// maxOpenFolders is how many folders a parameter that is not known may stand for.
const maxOpenFolders = 4

// noteMayRead records the folders that the sources of an Application or of a template may name.
func (s *set) noteMayRead(sources []*yaml.Node) {
	for _, source := range sources {
		url, folder := yamlnode.TextAt(source, "repoURL"), yamlnode.TextAt(source, "path")
		top := s.cluster.Repository.Top() // a URL that is not known may be this repository's
		if !s.IsUnfilled(url) && !strings.Contains(url, "{{") {
			tree := s.cluster.Checkout(sourceAt(s.cluster, url, ""))
			if tree == nil || !tree.IsAtHand() {
				continue
			}
			top = tree.Top()
		}
		top = cmp.Or(top, s.cluster.Input.Root())
		for _, pattern := range patternsFor(folder) {
			s.noted.MayRead = append(s.noted.MayRead, filepath.Join(wildcard.Literal(top), pattern))
		}
	}
}

// patternsFor gives the patterns of all that a path with actions or unknown parameters may come to.
func patternsFor(folder string) (patterns []string) {
	if folder == "" {
		return nil
	}
	// No path has these characters. A name or a label has no slash, and any other text may.
	const oneName, anyText = "\x00", "\x01"
	for _, at := range actionPattern().FindAllStringSubmatchIndex(folder, -1) {
		if controlPattern().MatchString(folder[at[4]:at[5]]) {
			folder = folder[:at[0]] + anyText
			break
		}
	}
	folder = unknownPattern().ReplaceAllStringFunc(actionPattern().ReplaceAllString(folder, anyText), func(found string) string {
		if name := unknownPattern().FindStringSubmatch(found)[2]; strings.HasPrefix(name, "name") || strings.HasPrefix(name, labelPrefix) {
			return oneName
		}
		return anyText
	})
	folder = wildcard.Literal(path.Clean("/" + folder))
	for depth := range maxOpenFolders {
		pattern := strings.Replace(folder, anyText, "*"+strings.Repeat("/*", depth), 1)
		patterns = append(patterns, strings.NewReplacer(oneName, "*", anyText, "*").Replace(pattern))
	}
	return slices.Compact(patterns)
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
		warning := func(cluster string) finding.Finding {
			f := s.Fault(finding.EmptySource, absent, "the path %q does not exist, so nothing is deployed to %s", absent.Value, cluster)
			return f.WithHelp(cmp.Or(near, "if Argo CD has such a cluster, its Application fails"))
		}
		switch c := s.standIns[g.alias]; {
		case len(present) == 0:
			return g != made[0] && c.isTold // one error is enough
		case !c.isTold && near != "":
			return false // it is a typo
		case !c.isTold:
			s.noted.Findings = append(s.noted.Findings, warning("a cluster that the merge leaves out").Lacking(s.Name(), finding.ListClusters))
		case !c.isListed() || !existsBeside(s.cluster.Input.Files, top, absent.Value):
			s.noted.Findings = append(s.noted.Findings, warning(c.String()))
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
	return load.KustomizationIn(from, folder) != "" || files.MayBeFile(from, filepath.Join(folder, charts.MetadataName))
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
