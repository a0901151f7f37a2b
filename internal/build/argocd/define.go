package argocd

import (
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file answers an editor's "go to definition" for paths.

// fileFields lists the fields of the set's template that name files.
// They are needed if the set generates no Application.
func (s *set) fileFields() []unit.FileField {
	template := &application{
		NodeBuilder: fill.NewNodeBuilder(s.cluster, s.Object),
		cluster:     s.cluster,
		specs:       deployer.ArgoSources(s.Spec("template", "spec")),
	}
	return template.fileFields()
}

func (a *application) fileFields() (fields []unit.FileField) {
	for _, spec := range a.specs {
		add := func(targetsOf func(*source, *yaml.Node) []string, keys ...string) {
			inSource := func(n *yaml.Node) []string { return targetsOf(a.openSource(spec), n) }
			yamlnode.Select(spec, keys, func(n *yaml.Node) { fields = append(fields, a.FileFields(inSource, n)...) })
		}
		add((*source).ownFolder, "path")
		add((*source).ownFolder, "chart")
		add((*source).component, "kustomize", "components", "*")
		add((*source).namedFiles, "helm", "valueFiles", "*")
		add((*source).namedFiles, "helm", "fileParameters", "*", "path")
	}
	return fields
}

// openSource returns a source whose folder has been looked up. The folder is "" if it is not available.
func (a *application) openSource(spec *yaml.Node) *source {
	s := &source{application: a, spec: spec}
	if s.text("chart") != "" || s.isChartInRegistry() {
		s.openChart(s.chartItem())
	} else if s.tree = treeOf(s.cluster, spec); s.tree.IsAvailable() && s.open() != nil {
		s.folder = ""
		s.top = ""
	}
	return s
}

func (s *source) ownFolder(*yaml.Node) []string { return s.belowFolder(".") }

func (s *source) component(entry *yaml.Node) []string { return s.belowFolder(entry.Value) }

func (s *source) belowFolder(path string) []string {
	switch {
	case s.folder == "":
		return nil
	case s.tree == nil:
		return []string{filepath.Join(s.folder, path)}
	}
	return []string{s.tree.Editable(filepath.Join(s.folder, path))}
}

func (s *source) namedFiles(entry *yaml.Node) []string {
	file, err := s.findFile(entry)
	if err != nil || file.path == "" {
		return nil
	}
	paths, _ := s.matches(file) // the build reports a folder that cannot be read
	for i, path := range paths {
		if file.tree != nil {
			paths[i] = file.tree.Editable(path)
		}
	}
	return paths
}
