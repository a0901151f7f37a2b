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

// recordMayRead records the folders that the sources of an Application or of a template may name.
func (s *set) recordMayRead(sources []*yaml.Node) {
	for _, source := range sources {
		url := yamlnode.TextAt(source, "repoURL")
		folder := yamlnode.TextAt(source, "path")
		tree := s.cluster.Repository.Tree // a URL that is not known may be this repository's
		if !s.HasPlaceholder(url) && !strings.Contains(url, "{{") {
			tree = s.cluster.Checkout(sourceAt(s.cluster, url, ""))
		}
		if folder != "" && tree != nil && tree.IsAvailable() {
			s.extra.MayRead = append(s.extra.MayRead, tree.Pattern(patternFor(folder)))
		}
	}
}

// patternFor turns a path into a pattern. It puts a * in place of each action and each unknown parameter,
// and in place of everything from the first condition on.
func patternFor(folder string) string {
	for _, at := range actionPattern().FindAllStringSubmatchIndex(folder, -1) {
		if controlPattern().MatchString(folder[at[4]:at[5]]) {
			folder = folder[:at[0]] + "*"
			break
		}
	}
	folder = actionPattern().ReplaceAllString(folder, "*")
	folder = unknownPattern().ReplaceAllString(folder, "*")
	return path.Clean("/" + folder)
}

// dropUnlikely drops the Applications that a merge generates for stub clusters which probably do not exist. A cluster
// that the merge singles out may belong to another Argo CD, and there may be no cluster that it does not single out.
// So a missing folder is seldom an error.
func (s *set) dropUnlikely(made []generated) []generated {
	isSingledOut := func(g generated) bool { return s.stubs[g.alias].isSingledOut }
	if !slices.ContainsFunc(made, isSingledOut) {
		return made
	}
	var present []string
	for _, g := range made {
		present = append(present, foldersOf(s.cluster, g.spec())...)
	}
	return slices.DeleteFunc(slices.Clone(made), func(g generated) bool {
		missing, top := s.missingPath(g.spec())
		if missing == nil {
			containsOthers := func(folder string) bool { return s.onlyContains(folder, present) }
			return !isSingledOut(g) && slices.ContainsFunc(foldersOf(s.cluster, g.spec()), containsOthers)
		}
		if len(present) == 0 {
			return g != made[0] && isSingledOut(g) // one error is enough
		}
		return s.excuseMissingPath(s.stubs[g.alias], missing, top)
	})
}

// excuseMissingPath reports whether a stub's Application can be dropped although its path does not exist below top.
// If that is worth a milder finding than an error, it records one.
func (s *set) excuseMissingPath(c stubCluster, missing *yaml.Node, top string) (isExcused bool) {
	near := gitops.NearestName(s.cluster.Input.Files, filepath.Join(top, missing.Value))
	switch {
	case !c.isSingledOut && near != "":
		return false // it is a typo
	case !c.isSingledOut: // many sets name a missing folder on purpose, for clusters that do not exist
		const message = "the path %q does not exist, which matters only if the merge leaves out a cluster"
		f := s.Unchecked(missing, message, missing.Value).WithHelp(finding.ListClusters.Help)
		s.extra.Findings = append(s.extra.Findings, f.WithMissingInput(s.Name(), finding.ListClusters))
	case !c.isListed() || !existsBeside(s.cluster.Input.Files, top, missing.Value):
		const message = "the path %q does not exist, so nothing is deployed to %s"
		f := s.FindingAt(finding.EmptySource, missing, message, missing.Value, c.String())
		help := cmp.Or(near, "if Argo CD has such a cluster, its Application fails")
		s.extra.Findings = append(s.extra.Findings, f.WithHelp(help))
	}
	return true
}

// missingPath returns the first path of an Application that does not exist, or nil, and the top folder of its source.
func (s *set) missingPath(spec *yaml.Node) (missing *yaml.Node, top string) {
	for _, source := range deployer.ArgoSources(spec) {
		folder := yamlnode.TextAt(source, "path")
		if !filepath.IsLocal(folder) || s.HasPlaceholder(folder) {
			continue
		}
		if tree := treeOf(s.cluster, source); tree.IsAvailable() && tree.FirstMissing(folder) != "" {
			return yamlnode.Get(source, "path"), tree.Top()
		}
	}
	return nil, ""
}

// onlyContains reports whether a folder builds nothing itself, and contains the folder of another cluster.
func (s *set) onlyContains(folder string, others []string) bool {
	from := s.cluster.Input.Files
	isBelow := func(other string) bool {
		return other != folder && files.Contains(from.RealPath(folder), from.RealPath(other))
	}
	return !isBuildable(from, folder) && slices.ContainsFunc(others, isBelow)
}

func isBuildable(from files.Files, folder string) bool {
	return load.KustomizationIn(from, folder) != "" || hasChart(from, folder)
}

// existsBeside reports whether a missing path exists for another environment, as production/edge does for staging/edge.
func existsBeside(from files.Files, top, missing string) bool {
	parent := filepath.Join(top, missing)
	rest := ""
	for !files.Exists(from, parent) && parent != top {
		rest = filepath.Join(filepath.Base(parent), rest)
		parent = filepath.Dir(parent)
	}
	if parent == top {
		return false
	}
	siblings, _ := from.List(filepath.Dir(parent)) // a folder that cannot be listed shows no other environment
	return slices.ContainsFunc(siblings, func(sibling fs.DirEntry) bool {
		return files.Exists(from, filepath.Join(filepath.Dir(parent), sibling.Name(), rest))
	})
}
