package argocd

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// values are in Argo CD's order: files, the source's own values, parameters, and parameters from files.
func (s *source) values() ([]helm.Layer, error) {
	fromFiles, err := s.valueFiles()
	if err != nil {
		return nil, err
	}
	own, err := s.ownValues()
	if err != nil {
		return nil, err
	}
	fileParameters, err := s.fileParameters()
	layers := slices.Concat(fromFiles, own, s.parameters(false), s.parameters(true), fileParameters)
	if s.Unit.Placeholders && placeholder.In(string(yamlnode.AppendJSON(nil, s.spec)), placeholder.Variable) {
		layers = append(layers, helm.Layer{Unknown: true, Placeholders: true})
	}
	return layers, err
}

// namedFile is an entry that names a file, or with wildcards some files.
type namedFile struct {
	entry *yaml.Node
	// path is a real path within top. It is empty if the file is not at hand.
	path, top string
	// tree has the file. It is nil in a chart from a chart repository.
	tree *gitops.Tree
}

// findFile resolves a path that starts at the chart, with a slash at the top of its repository, or with $REF at that of another source.
func (s *source) findFile(entry *yaml.Node) (namedFile, error) {
	file, path := namedFile{entry: entry, top: s.top, tree: s.tree}, entry.Value
	notAtHand := func(why finding.Finding) (namedFile, error) {
		s.noted.Findings = append(s.noted.Findings, why)
		return file, nil
	}
	ref, rest, _ := strings.Cut(path, "/")
	if lender := slices.Index(s.refs(), ref); lender >= 0 && ref != "" {
		file.tree, path = treeOf(s.cluster, s.specs[lender]), "/"+rest
		if !file.tree.IsAtHand() {
			gap := file.tree.NotAtHand(s.Object, yamlnode.Get(s.specs[lender], "repoURL"))
			gap.Missing = unit.Nothing // the chart is rendered without the file
			s.noted = unit.Merge(s.noted, gap)
			return file, nil
		}
		s.borrowed = append(s.borrowed, file)
		file.tree.Path(wildcard.LiteralFolder(s.expand(path))) // without git, this finds the top
		file.top = file.tree.Top()
		if file.top == "" {
			return notAtHand(file.tree.Absent(s.Object, entry, "values file", rest))
		}
	}
	if strings.HasPrefix(path, "$") && s.Spec("sources") != nil && !s.IsUnfilled(ref) {
		return file, s.Invalid(entry, "no source has the ref %q", ref[1:]).WithHelp(suggest.DidYouMean(ref, s.refs()))
	}
	switch path = s.expand(path); {
	case hasUnknown(path): // the Application has one finding for all that depends on its cluster
		return file, nil
	case strings.Contains(path, "://") || s.IsUnfilled(path):
		return notAtHand(s.Unchecked(entry, "this file is not at hand, so the chart was rendered without it"))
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

// refs lists each source's $REF, by which other sources name its files. It is empty for a source without a ref.
func (s *source) refs() []string {
	refs := make([]string, len(s.specs))
	for i, spec := range s.specs {
		if ref := yamlnode.TextAt(spec, "ref"); ref != "" {
			refs[i] = "$" + ref
		}
	}
	return refs
}

func (s *source) absentFile(file namedFile) finding.Finding {
	f := s.Invalid(file.entry, "the values file %q does not exist", file.entry.Value)
	ref, _, _ := strings.Cut(file.entry.Value, "/")
	switch {
	case strings.HasPrefix(ref, "$") && !strings.Contains(ref, "ARGOCD_") && !slices.Contains(s.refs(), ref):
		return f.WithHelp("no source has the ref " + ref[1:])
	case s.isInPulledChart(file):
		return f.WithHelp("it is looked for in the chart; for a file of this repository, add a source with a ref, and write $REF/PATH")
	}
	return file.tree.Lacks(f.WithHelp(gitops.NearestName(s.files(), file.path)), file.path)
}

func (s *source) isInPulledChart(file namedFile) bool { return file.tree == nil }

func (s *source) valueFiles() (layers []helm.Layer, err error) {
	var named []namedFile
	// A file that has an entry of its own is merged at that position, even if a pattern matches it too.
	isNamed, isTaken := map[string]bool{}, map[string]bool{}
	for _, entry := range yamlnode.Items(s.get("helm", "valueFiles")) {
		file, err := s.findFile(entry)
		if err != nil {
			return nil, err
		}
		named, isNamed[file.path] = append(named, file), true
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
			return nil, s.absentFile(file)
		}
		for _, path := range paths {
			if isTaken[path] || path != file.path && isNamed[path] {
				continue
			}
			layer, err := s.fileLayer(file, path)
			if err != nil {
				return nil, err
			}
			layers, isTaken[path] = append(layers, layer), true
		}
	}
	return layers, nil
}

// matches lists the files that exist for an entry.
func (s *source) matches(file namedFile) (paths []string, err error) {
	pattern, _ := filepath.Rel(file.top, file.path) // it lies within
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

// fileLayer puts the faults of a pulled file, which the user cannot change, on the entry that names it.
func (s *source) fileLayer(file namedFile, path string) (helm.Layer, error) {
	if !s.isInPulledChart(file) {
		return helm.Layer{File: s.cluster.Input.DisplayPath(path)}, nil
	}
	values, err := s.ReadFile(path)
	if _, isFault := errors.AsType[finding.Finding](err); isFault {
		err = s.Invalid(file.entry, "the chart's file %q is not YAML", file.entry.Value)
	}
	return helm.Layer{Node: values, Locate: s.standingOn(file.entry)}, err
}

// standingOn places all of some values on one node.
func (s *source) standingOn(at *yaml.Node) func([]yamlnode.Step) finding.Location {
	stand := s.MadeFrom(at, &yaml.Node{})
	return func([]yamlnode.Step) finding.Location { return s.LocationOf(stand) }
}

// ownValues are valuesObject or, only without that, the text of values.
func (s *source) ownValues() ([]helm.Layer, error) {
	values, text := s.get("helm", "valuesObject"), s.get("helm", "values")
	if yamlnode.IsNull(values) {
		tree := gitops.FirstTree(yamltext.NewText("", []byte(yamlnode.Text(text))))
		switch {
		case tree == nil:
			return nil, nil
		case tree.Root == nil:
			flaw := tree.Flaws[0]
			f := s.Invalid(text, "the values are not YAML: %s", flaw.Message)
			return nil, f.WithHelp(flaw.Help).In(s.LocateLine(text, finding.LocationOf(flaw.Span)))
		case !yamlnode.IsMapping(tree.Root):
			return nil, s.Invalid(text, "the values are not a mapping")
		}
		inner := manifest.Data(tree)
		values = s.Adopt(tree.Root, func(n *yaml.Node) finding.Location {
			at := unit.FieldAt(inner, inner.Steps(n))
			if location, found := s.LocationInText(text, at); found {
				return location
			}
			return s.LocateLine(text, at.AsWritten())
		})
	}
	return []helm.Layer{{Node: values, Locate: s.Locator(values)}}, nil
}

// bareComma is one that Argo CD escapes in a parameter, unless that is a list in braces.
var bareComma = lazy.Regexp(`\\?,`)

// parameters gives those for --set, or those for --set-string.
func (s *source) parameters(asText bool) (layers []helm.Layer) {
	for _, parameter := range yamlnode.Items(s.get("helm", "parameters")) {
		if yamlnode.IsTrue(yamlnode.Get(parameter, "forceString")) != asText {
			continue
		}
		value := s.expand(yamlnode.TextAt(parameter, "value"))
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = bareComma().ReplaceAllLiteralString(value, `\,`)
		}
		at := cmp.Or(yamlnode.Get(parameter, "value"), parameter)
		layers = append(layers, helm.Layer{
			Set:       yamlnode.TextAt(parameter, "name") + "=" + value,
			AsText:    asText,
			Locate:    s.standingOn(at),
			LocateKey: s.standingOn(cmp.Or(yamlnode.Get(parameter, "name"), parameter)),
		})
	}
	return layers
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
			return nil, s.absentFile(file)
		}
		data, err := s.files().Read(file.path)
		if err != nil {
			return nil, err
		}
		value := gitops.EscapeForSet(string(data))
		layers = append(layers, helm.Layer{Set: yamlnode.TextAt(parameter, "name") + "=" + value, AsText: true, Locate: s.standingOn(file.entry)})
	}
	return layers, nil
}
