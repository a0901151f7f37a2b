package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// git runs a git generator. It makes parameters of each folder, or of each file's contents, that the patterns match.
func (s *set) git(original *yaml.Node, in scope) (sets []*yaml.Node, err error) {
	settings, err := s.filledIn(in, s.Without(original, "values", "template"))
	if err != nil {
		return nil, err
	}
	tree, err := s.treeOf(original, settings)
	if err != nil {
		return nil, err
	}
	patterns, ofFiles := patternsOf(settings)
	if len(yamlnode.Items(patterns)) == 0 {
		return nil, s.Invalid(original, "the git generator has neither directories nor files")
	}
	paths, err := s.match(tree, patterns, ofFiles)
	if err != nil {
		return nil, err
	}
	s.recordSearch(original, len(paths) > 0, s.emptyGit)
	for _, matched := range paths {
		contents := []*yaml.Node{s.MadeFrom(original, yamlnode.NewMapping())}
		if ofFiles {
			if contents, err = s.contentsOf(tree, matched); err != nil {
				return nil, err
			}
		}
		where := s.pathParameters(matched, ofFiles, yamlnode.TextAt(settings, "pathParamPrefix"))
		s.WithOrigin(where, func(*yaml.Node) finding.Location { return s.LocationOf(original) })
		for _, content := range contents {
			parameters := s.Merge(s.Without(s.forTemplates(content), yamlnode.Keys(where)...), where)
			if parameters, err = s.withValues(parameters, yamlnode.Get(original, "values"), in); err != nil {
				return nil, err
			}
			if err := s.SpendBytes(original, fill.SizeOf(parameters)); err != nil {
				return nil, err
			}
			sets = append(sets, parameters)
		}
	}
	return sets, nil
}

// treeOf returns the files that a generator searches, and records them for the set's build.
func (s *set) treeOf(original, settings *yaml.Node) (*gitops.Tree, error) {
	source := sourceAt(s.cluster, yamlnode.TextAt(settings, "repoURL"), yamlnode.TextAt(settings, "revision"))
	i := slices.IndexFunc(s.searched, func(known searchedTree) bool {
		return known.item == source.Item && known.generator == original
	})
	if i < 0 {
		i = len(s.searched)
		resolved := searchedTree{Tree: s.cluster.Resolve(source), item: source.Item, generator: original}
		s.searched = append(s.searched, resolved)
	}
	tree := s.searched[i].Tree
	if !tree.IsAvailable() {
		gap := tree.UnavailableBuild(s.Object, cmp.Or(yamlnode.Get(original, "repoURL"), original))
		s.extra.RemoteItems = append(s.extra.RemoteItems, gap.RemoteItems...)
		return nil, gap.Findings[0]
	}
	return tree, nil
}

// searchedTree is a tree that a git generator has searched. In a matrix, one generator may search several.
type searchedTree struct {
	*gitops.Tree
	item      cache.Item
	generator *yaml.Node
}

func patternsOf(settings *yaml.Node) (patterns *yaml.Node, ofFiles bool) {
	if directories := yamlnode.Get(settings, "directories"); isSet(directories) {
		return directories, false
	}
	return yamlnode.Get(settings, "files"), true
}

// match lists the paths that some pattern includes and none excludes. The order of the patterns does not matter.
func (s *set) match(tree *gitops.Tree, patterns *yaml.Node, ofFiles bool) ([]string, error) {
	key := fmt.Sprint(tree.Top(), ofFiles, string(yamlnode.AppendJSON(nil, patterns)))
	if paths, known := s.matched[key]; known {
		return paths, nil
	}
	isIncluded := map[string]bool{}
	for _, entry := range patterns.Content {
		paths, err := s.matchOne(tree, entry, ofFiles)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			wasIncluded, isKnown := isIncluded[path]
			isIncluded[path] = !yamlnode.IsTrue(yamlnode.Get(entry, "exclude")) && (wasIncluded || !isKnown)
		}
	}
	maps.DeleteFunc(isIncluded, func(_ string, included bool) bool { return !included })
	s.matched[key] = slices.Sorted(maps.Keys(isIncluded))
	return s.matched[key], nil
}

// matchOne lists the files or the folders that one entry of the patterns matches.
func (s *set) matchOne(tree *gitops.Tree, entry *yaml.Node, ofFiles bool) ([]string, error) {
	written := yamlnode.TextAt(entry, "path")
	pattern := strings.ReplaceAll(written, "{", `\{`) // braces have no special meaning to Argo CD here
	if ofFiles {
		pattern = path.Clean(pattern)
	}
	start := wildcard.LiteralFolder(pattern)
	if tree.Path(start) == "" && tree.Top() == "" || s.HasPlaceholder(written) {
		return nil, tree.NotFound(s.Object, entry, "path", written)
	}
	paths, err := filesBelow(s.cluster.Input, tree.Top(), start)
	if err = cmp.Or(err, s.SpendBytes(entry, len(paths))); err != nil {
		return nil, err
	}
	if ofFiles {
		return matchingFiles(pattern, paths), nil
	}
	return matchingFolders(pattern, paths), nil
}

// matchingFiles filters paths as `git ls-files` does: * also matches a slash, and a folder matches all its files.
func matchingFiles(pattern string, paths []string) []string {
	isMatch := wildcard.Text(pattern)
	return slices.DeleteFunc(paths, func(file string) bool {
		return !isMatch(file) && !strings.HasPrefix(file, pattern+"/")
	})
}

// matchingFolders lists the folders that match a pattern, are not hidden, and contain one of some sorted files.
func matchingFolders(pattern string, paths []string) []string {
	depth := strings.Count(pattern, "/") + 1
	var folders []string
	for _, file := range paths {
		if parts := strings.Split(file, "/"); len(parts) > depth {
			folders = append(folders, strings.Join(parts[:depth], "/"))
		}
	}
	isMatch := wildcard.Path(pattern)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool {
		isHidden := strings.Contains("/"+folder, "/.")
		return isHidden || !isMatch(folder)
	})
}

// filesBelow lists the files below a folder of a repository, by their paths from its top folder.
func filesBelow(input *load.Input, top, folder string) (paths []string, err error) {
	if !files.Within(input.Files, top, filepath.Join(top, folder)) {
		return nil, nil
	}
	names, err := input.Tree(filepath.Join(top, folder))
	for _, name := range names {
		paths = append(paths, path.Join(folder, name))
	}
	return paths, err
}

// contentsOf reads a file that has one mapping of parameters, or a list of them.
func (s *set) contentsOf(tree *gitops.Tree, file string) ([]*yaml.Node, error) {
	if !files.Within(s.cluster.Input.Files, tree.Top(), filepath.Join(tree.Top(), file)) {
		return nil, nil // Argo CD follows no link out of the repository
	}
	root, err := s.ReadFile(tree.Path(file))
	contents := []*yaml.Node{cmp.Or(root, yamlnode.NewMapping())}
	if yamlnode.IsList(root) {
		contents = root.Content
	}
	if err == nil && !areMappings(contents) {
		err = s.Invalid(root, "a generator's file must hold a mapping, or a list of them")
	}
	return contents, err
}

// pathParameters returns the parameters that describe a matched path, such as path.basename.
func (s *set) pathParameters(matched string, isFile bool, prefix string) *yaml.Node {
	folder := matched
	parts := yamlnode.NewMapping()
	add := func(key, value string) {
		yamlnode.Put(parts, key, yamlnode.NewString(value))
		yamlnode.Put(parts, key+"Normalized", yamlnode.NewString(normalize(value)))
	}
	if isFile {
		folder = path.Dir(matched)
		add("filename", path.Base(matched))
	}
	add("basename", path.Base(folder))
	segments := yamlnode.NewList()
	for segment := range strings.SplitSeq(folder, "/") {
		segments.Content = append(segments.Content, yamlnode.NewString(segment))
	}
	if s.GoTemplates != nil {
		yamlnode.Put(parts, "path", yamlnode.NewString(folder))
		yamlnode.Put(parts, "segments", segments)
		parameters := yamlnode.MappingOf("path", parts)
		if prefix != "" {
			return yamlnode.MappingOf(prefix, parameters)
		}
		return parameters
	}
	name := strings.TrimPrefix(prefix+".path", ".")
	parameters := yamlnode.MappingOf(name, yamlnode.NewString(folder))
	for key, value := range yamlnode.Entries(parts) {
		yamlnode.Put(parameters, name+"."+key, value)
	}
	for i, segment := range segments.Content {
		yamlnode.Put(parameters, fmt.Sprintf("%s[%d]", name, i), segment)
	}
	return parameters
}

func (s *set) emptyGit(settings *yaml.Node) finding.Finding {
	patterns, ofFiles := patternsOf(settings)
	at := cmp.Or(yamlnode.Get(patterns.Content[0], "path"), patterns)
	what := "folder"
	if ofFiles {
		what = "file"
	}
	i := slices.IndexFunc(s.searched, func(t searchedTree) bool { return t.generator == settings && t.IsAvailable() })
	tree := s.searched[i]
	f := s.FindingAt(finding.EmptyGenerator, at, "the generator matches no %s of %s", what, tree)
	start := filepath.Join(tree.Top(), filepath.Clean("/"+wildcard.LiteralFolder(at.Value)))
	if files.Exists(s.cluster.Input.Files, start) {
		return f
	}
	return tree.ExplainMissing(f.WithHelp(gitops.NearestName(s.cluster.Input.Files, start)), start)
}
