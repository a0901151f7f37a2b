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

// git makes parameters of each folder, or of each file's contents, that the generator's patterns match.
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
	s.noteSearch(original, len(paths) > 0, s.emptyGit)
	for _, matched := range paths {
		contents := []*yaml.Node{s.MadeFrom(original, yamlnode.NewMapping())}
		if ofFiles {
			if contents, err = s.contentsOf(tree, matched); err != nil {
				return nil, err
			}
		}
		where := s.pathParameters(matched, ofFiles, yamlnode.TextAt(settings, "pathParamPrefix"))
		s.Adopt(where, func(*yaml.Node) finding.Location { return s.LocationOf(original) })
		for _, content := range contents {
			parameters := s.Merge(s.Without(s.inSyntax(content), yamlnode.Keys(where)...), where)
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

// treeOf gives the files that a generator searches, and records them for the set's build.
func (s *set) treeOf(original, settings *yaml.Node) (*gitops.Tree, error) {
	source := sourceAt(s.cluster, yamlnode.TextAt(settings, "repoURL"), yamlnode.TextAt(settings, "revision"))
	i := slices.IndexFunc(s.searched, func(known searchedTree) bool { return known.item == source.Item && known.generator == original })
	if i < 0 {
		i = len(s.searched)
		s.searched = append(s.searched, searchedTree{Tree: s.cluster.Resolve(source), item: source.Item, generator: original})
	}
	tree := s.searched[i].Tree
	if !tree.IsAtHand() {
		gap := tree.NotAtHand(s.Object, cmp.Or(yamlnode.Get(original, "repoURL"), original))
		s.noted.Wants = append(s.noted.Wants, gap.Wants...)
		return nil, gap.Findings[0]
	}
	return tree, nil
}

// searchedTree is one that a git generator has searched. In a matrix, one generator may search several.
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

// match lists the paths that some pattern includes and none excludes, in whatever order the patterns stand.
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

func (s *set) matchOne(tree *gitops.Tree, entry *yaml.Node, ofFiles bool) ([]string, error) {
	// Braces mean nothing in either sort of pattern.
	pattern := strings.ReplaceAll(yamlnode.TextAt(entry, "path"), "{", `\{`)
	if ofFiles {
		pattern = path.Clean(pattern)
	}
	start := wildcard.LiteralFolder(pattern)
	if tree.Path(start) == "" && tree.Top() == "" || s.IsUnfilled(yamlnode.TextAt(entry, "path")) {
		return nil, tree.Absent(s.Object, entry, "path", yamlnode.TextAt(entry, "path"))
	}
	paths, err := filesBelow(s.cluster.Input, tree.Top(), start)
	if err = cmp.Or(err, s.SpendBytes(entry, len(paths))); err != nil {
		return nil, err
	}
	if ofFiles { // as `git ls-files` does, where * also matches a slash, and a folder stands for its files
		isMatch := wildcard.Text(pattern)
		return slices.DeleteFunc(paths, func(file string) bool { return !isMatch(file) && !strings.HasPrefix(file, pattern+"/") }), nil
	}
	isMatch, depth := wildcard.Path(pattern), strings.Count(pattern, "/")+1
	var folders []string
	for _, file := range paths {
		if parts := strings.Split(file, "/"); len(parts) > depth {
			folders = append(folders, strings.Join(parts[:depth], "/"))
		}
	}
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool {
		isHidden := strings.Contains("/"+folder, "/.")
		return isHidden || !isMatch(folder)
	}), nil
}

// filesBelow lists the files of a repository that lie below one of its folders, by their paths from its top.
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

func (s *set) pathParameters(matched string, isFile bool, prefix string) *yaml.Node {
	folder, parts := matched, yamlnode.NewMapping()
	add := func(key, value string) {
		yamlnode.Put(yamlnode.Put(parts, key, yamlnode.NewString(value)), key+"Normalized", yamlnode.NewString(normalize(value)))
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
		parameters := yamlnode.MappingOf("path", yamlnode.Put(yamlnode.Put(parts, "path", yamlnode.NewString(folder)), "segments", segments))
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
	at, what := cmp.Or(yamlnode.Get(patterns.Content[0], "path"), patterns), "folder"
	if ofFiles {
		what = "file"
	}
	tree := s.searched[slices.IndexFunc(s.searched, func(t searchedTree) bool { return t.generator == settings && t.IsAtHand() })]
	f := s.Fault(finding.EmptyGenerator, at, "the generator matches no %s of %s", what, tree)
	start := filepath.Join(tree.Top(), filepath.Clean("/"+wildcard.LiteralFolder(at.Value)))
	if files.Exists(s.cluster.Input.Files, start) {
		return f
	}
	return tree.Lacks(f.WithHelp(gitops.NearestName(s.cluster.Input.Files, start)), start)
}
