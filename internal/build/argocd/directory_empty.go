package argocd

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// checkNotEmpty reports a directory in which Argo CD finds no manifest. Argo CD then deploys nothing, yet shows the
// Application as synced. A kustomization or a chart without objects is taken to be empty on purpose.
func (s *source) checkNotEmpty(built unit.Built) ([]finding.Finding, error) {
	hasContent := len(built.Sources) > 0 || len(built.Findings) > 0 || len(built.Postponed) > 0
	if s.folder == "" || hasContent || built.Missing != unit.Nothing {
		return nil, nil
	}
	isDirectory := isSet(s.get("directory")) || !isBuildable(s.files(), s.folder)
	if !isDirectory || s.text("ref") != "" || yamlnode.IsTrue(s.Spec("syncPolicy", "automated", "allowEmpty")) {
		return nil, nil
	}
	names, err := s.cluster.Input.Tree(s.folder)
	if err != nil {
		return nil, err
	}
	isHidden := func(name string) bool { return strings.HasPrefix(path.Base(name), ".") }
	names = slices.DeleteFunc(slices.Clone(names), isHidden)
	const message = "the folder %q deploys nothing, since Argo CD finds no manifest in it"
	f := s.FindingAt(finding.EmptySource, s.get("path"), message, s.text("path"))
	return []finding.Finding{f.WithHelp(s.helpForEmpty(names))}, nil
}

// helpForEmpty says what the user may have meant to deploy, given the files below the folder.
func (s *source) helpForEmpty(names []string) string {
	depth := func(name string) int { return strings.Count(name, "/") }
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(depth(a), depth(b)) })
	nearest := func(isWanted func(name string) bool) string {
		if i := slices.IndexFunc(names, isWanted); i >= 0 {
			return path.Join(s.text("path"), names[i])
		}
		return ""
	}
	built := nearest(load.IsBuildFile)
	lower := nearest(func(name string) bool {
		return strings.Contains(name, "/") && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
	})
	switch {
	case built != "" && path.Dir(built) == path.Clean(s.text("path")):
		return "leave out the directory settings, so that " + path.Base(built) + " is built"
	case built != "":
		return "only the folder itself is built, and not " + built + ": name that one's folder, or move the file up"
	case lower != "" && !yamlnode.IsTrue(s.get("directory", "recurse")):
		return "to deploy files such as " + lower + ", set directory.recurse: true"
	case s.text("directory", "include") != "" || s.text("directory", "exclude") != "":
		return "correct directory.include or directory.exclude"
	}
	return "correct the path; if it is meant to be empty, set syncPolicy.automated.allowEmpty"
}
