package argocd

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// namedFile is an entry of valueFiles or fileParameters. It names a file or, with wildcards, several.
type namedFile struct {
	entry *yaml.Node
	// path is a real path within top. It is empty if the file is not available.
	path, top string
	// tree contains the file. It is nil for a file of a chart from a chart repository.
	tree *gitops.Tree
}

// findFile resolves an entry's path, which is relative to the chart. A path with a leading slash starts at the top of
// the chart's repository, and one with a leading $REF at the top of the source with that ref.
func (s *source) findFile(entry *yaml.Node) (namedFile, error) {
	file := namedFile{entry: entry, top: s.top, tree: s.tree}
	path := entry.Value
	unavailable := func(why finding.Finding) (namedFile, error) {
		s.extra.Findings = append(s.extra.Findings, why)
		return file, nil
	}
	ref, rest, _ := strings.Cut(path, "/")
	if i := slices.Index(s.refs(), ref); i >= 0 && ref != "" {
		file.tree = treeOf(s.cluster, s.specs[i])
		path = "/" + rest
		if !file.tree.IsAvailable() {
			gap := file.tree.UnavailableBuild(s.Object, yamlnode.Get(s.specs[i], "repoURL"))
			gap.Missing = unit.Nothing // the chart is rendered without the file
			s.extra = unit.Merge(s.extra, gap)
			return file, nil
		}
		s.refFiles = append(s.refFiles, file)
		file.tree.Path(wildcard.LiteralFolder(s.expand(path))) // without git, this finds the top
		file.top = file.tree.Top()
		if file.top == "" {
			return unavailable(file.tree.NotFound(s.Object, entry, "values file", rest))
		}
	}
	if strings.HasPrefix(path, "$") && s.Spec("sources") != nil && !s.HasPlaceholder(ref) {
		return file, s.Invalid(entry, "no source has the ref %q", ref[1:]).WithHelp(suggest.DidYouMean(ref, s.refs()))
	}
	switch path = s.expand(path); {
	case hasUnknown(path): // the Application has one finding for all that depends on its cluster
		return file, nil
	case strings.Contains(path, "://") || s.HasPlaceholder(path):
		return unavailable(s.Unchecked(entry, "this file is not at hand, so the chart was rendered without it"))
	case file.top == "": // it is in a chart that has not been pulled
		return file, nil
	case strings.HasPrefix(path, "/"):
		file.path = filepath.Join(file.top, path)
	default:
		file.path = filepath.Join(s.files().RealPath(s.folder), path)
	}
	if !files.Within(s.files(), file.top, file.path) {
		return file, s.Invalid(entry, "the file %q lies outside its source", entry.Value)
	}
	return file, nil
}

func (s *source) missingFile(file namedFile) finding.Finding {
	f := s.Invalid(file.entry, "the values file %q does not exist", file.entry.Value)
	ref, _, _ := strings.Cut(file.entry.Value, "/")
	switch {
	case strings.HasPrefix(ref, "$") && !strings.Contains(ref, "ARGOCD_") && !slices.Contains(s.refs(), ref):
		return f.WithHelp("no source has the ref " + ref[1:])
	case s.isInPulledChart(file):
		return f.WithHelp("it is looked for in the chart; " +
			"for a file of this repository, add a source with a ref, and write $REF/PATH")
	}
	return file.tree.ExplainMissing(f.WithHelp(gitops.NearestName(s.files(), file.path)), file.path)
}

func (s *source) isInPulledChart(file namedFile) bool { return file.tree == nil }

func (s *source) valueFiles() (layers []helm.Layer, err error) {
	var named []namedFile
	// A file that has an entry of its own is merged at that position, even if a pattern matches it too.
	isNamed := map[string]bool{}
	isTaken := map[string]bool{}
	for _, entry := range yamlnode.Items(s.get("helm", "valueFiles")) {
		file, err := s.findFile(entry)
		if err != nil {
			return nil, err
		}
		named = append(named, file)
		isNamed[file.path] = true
	}
	for _, file := range named {
		if file.path == "" {
			layers = append(layers, helm.Layer{Unknown: true})
			continue
		}
		paths, err := s.matches(file)
		if err != nil {
			return nil, err
		}
		if len(paths) == 0 && !yamlnode.IsTrue(s.get("helm", "ignoreMissingValueFiles")) {
			return nil, s.missingFile(file)
		}
		for _, path := range paths {
			if isTaken[path] || path != file.path && isNamed[path] {
				continue
			}
			layer, err := s.fileLayer(file, path)
			if err != nil {
				return nil, err
			}
			layers = append(layers, layer)
			isTaken[path] = true
		}
	}
	return layers, nil
}

// matches lists the existing files that an entry names.
func (s *source) matches(file namedFile) (paths []string, err error) {
	pattern, _ := filepath.Rel(file.top, file.path) // the path is within top
	if !strings.ContainsAny(pattern, "*?[") {
		if files.IsFile(s.files(), file.path) {
			paths = append(paths, file.path)
		}
		return paths, nil
	}
	below, err := filesBelow(s.cluster.Input, file.top, wildcard.LiteralFolder(filepath.ToSlash(pattern)))
	isMatch := wildcard.Path(filepath.ToSlash(pattern))
	for _, path := range below {
		if isMatch(path) {
			paths = append(paths, filepath.Join(file.top, path))
		}
	}
	return paths, err
}

// fileLayer makes a layer of a values file. The user cannot change a file of a pulled chart,
// so findings in such a file are reported on the entry that names it.
func (s *source) fileLayer(file namedFile, path string) (helm.Layer, error) {
	if !s.isInPulledChart(file) {
		return helm.Layer{File: s.cluster.Input.DisplayPath(path)}, nil
	}
	values, err := s.ReadFile(path)
	if _, isFault := errors.AsType[finding.Finding](err); isFault {
		err = s.Invalid(file.entry, "the chart's file %q is not YAML", file.entry.Value)
	}
	return helm.Layer{Node: values, Locate: s.locateAllAt(file.entry)}, err
}

func (s *source) fileParameters() (layers []helm.Layer, err error) {
	for _, parameter := range yamlnode.Items(s.get("helm", "fileParameters")) {
		file, err := s.findFile(cmp.Or(yamlnode.Get(parameter, "path"), parameter))
		switch {
		case err != nil:
			return nil, err
		case file.path == "":
			layers = append(layers, helm.Layer{Unknown: true})
			continue
		case !files.IsFile(s.files(), file.path):
			return nil, s.missingFile(file)
		}
		data, err := s.files().Read(file.path)
		if err != nil {
			return nil, err
		}
		layers = append(layers, helm.Layer{
			Set:    yamlnode.TextAt(parameter, "name") + "=" + gitops.EscapeForSet(string(data)),
			AsText: true,
			Locate: s.locateAllAt(file.entry),
		})
	}
	return layers, nil
}
