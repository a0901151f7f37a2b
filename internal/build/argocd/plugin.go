package argocd

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helmfile"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// plugin reports the source as unchecked. The folder's files are only the plugin's input. So they are judged like the
// files of a failed build, only for what would be wrong in any context.
func (s *source) plugin() (unit.Built, error) {
	f := s.Unchecked(s.get("plugin"), "%s is built by a plugin, so it was not checked", s.text("path"))
	unchecked := unit.Failed(f.WithHelp("run the plugin, and pipe its output into slipway lint"))
	folder := s.files().RealPath(s.folder)
	if files.Contains(folder, s.files().RealPath(s.LocationOf(s.Get("spec")).File)) {
		s.extra.Reads = nil // the Application is among the folder's files, so they are judged together with it
		return unchecked, nil
	}
	names, err := s.cluster.Input.Tree(s.folder)
	if err != nil {
		return unit.Built{}, err
	}
	var given unit.Built
	switch s.discoverTool() {
	case "kustomize":
		given, err = s.pluginKustomization()
	case "directory":
		names = outsideBuilds(names)
		unchecked.MayRead = []string{folder}
		given, err = s.pluginManifests(names)
	}
	for _, name := range names {
		if path.Base(name) != charts.MetadataName { // a chart that is not rendered here is judged alone
			s.extra.Reads = append(s.extra.Reads, s.files().RealPath(filepath.Join(s.folder, name)))
		}
	}
	return unit.Merge(unchecked, given), err
}

// pluginKustomization builds the folder's kustomization, unless a chart or a helmfile is beside it.
// The plugin then feeds their output to the kustomization.
func (s *source) pluginKustomization() (unit.Built, error) {
	hasHelmfile := func(entry fs.DirEntry) bool { return helmfile.HasUsualName(entry.Name()) }
	entries, _ := s.files().List(s.folder)
	if hasChart(s.files(), s.folder) || slices.ContainsFunc(entries, hasHelmfile) {
		return unit.Built{}, nil
	}
	request := kustomize.Request{
		Folder:       s.folder,
		Boundary:     s.top,
		Preprocessed: true,
		Locate:       s.Locator(s.get("path")),
	}
	built, err := kustomize.Build(s.cluster.Input.Unfocused(), request)
	built.Findings = slices.DeleteFunc(finding.Errors(built.Findings), func(f finding.Finding) bool {
		document := f.Location().Span.Document
		return f.Rule() == finding.Syntax && document != nil && isTemplate(document.Source)
	})
	return built.Without(isTemplate), err
}

// outsideBuilds leaves out the files of the kustomizations and charts in subfolders, which are judged on their own.
func outsideBuilds(names []string) []string {
	built := files.PathSet{}
	for _, name := range names {
		if load.IsBuildFile(name) {
			built[path.Dir(name)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), built.Contains)
}

func (s *source) pluginManifests(names []string) (built unit.Built, _ error) {
	for _, name := range names {
		path := filepath.Join(s.folder, name)
		if !manifest.HasExtension(name) || !files.Within(s.files(), s.top, path) {
			continue
		}
		file, err := snapshot.Source(s.files(), path)
		if err != nil {
			return unit.Built{}, err
		}
		if plain.IsForCluster(file) && !isTemplate(file) {
			built.Sources = append(built.Sources, file)
		}
	}
	return built, nil
}

// isTemplate reports whether a file must be filled in before it can be read.
func isTemplate(file *yamltext.Source) bool {
	return plain.IsTemplate(file) || slices.ContainsFunc(file.Documents(), templated.NeedsVariables)
}
