package argocd

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// source builds one of an Application's sources.
type source struct {
	*application
	spec *yaml.Node
	// tree is nil for a chart from a chart repository.
	tree *gitops.Tree
	// folder is the source's folder, as the user would write it.
	folder string
	// top is the real path of the repository's or the chart's top folder. No file outside it is read.
	top string

	// extra has the reads, remote items and findings that are added to the build, even if the build fails.
	extra unit.Built
	// refFiles are the files that the build takes from other sources, as $REF/PATH.
	refFiles []namedFile
}

func (s *source) get(keys ...string) *yaml.Node { return yamlnode.Get(s.spec, keys...) }

func (s *source) text(keys ...string) string { return yamlnode.TextAt(s.spec, keys...) }

func (s *source) files() files.Files { return s.cluster.Input.Files }

// foldersOf lists the folders of checkouts that an Application's spec names.
func foldersOf(cluster *gitops.Cluster, spec *yaml.Node) (folders []string) {
	for _, source := range deployer.ArgoSources(spec) {
		if path := yamlnode.TextAt(source, "path"); path != "" {
			folders = append(folders, treeOf(cluster, source).Folders(path)...)
		}
	}
	return folders
}

func (s *source) build() (unit.Built, error) {
	url := s.text("repoURL")
	switch {
	case url == "":
		return unit.Built{}, s.missingField(s.spec, "the source has no repoURL")
	case s.text("chart") != "" || s.isChartInRegistry():
		return s.pulledChart()
	case s.text("path") == "" && s.text("ref") != "" && s.Spec("sources") != nil:
		return unit.Built{}, nil // it only provides files to the other sources
	case s.text("path") == "":
		return unit.Built{}, s.missingField(s.spec, "the source has neither a path nor a chart")
	}
	if s.tree = treeOf(s.cluster, s.spec); !s.tree.IsAvailable() {
		return s.tree.UnavailableBuild(s.Object, s.get("repoURL")), nil
	}
	if err := s.open(); err != nil {
		return unit.Built{}, err
	}
	if err := s.addOverrides(); err != nil {
		return unit.Built{}, err
	}
	return s.buildWithTool()
}

// isChartInRegistry reports whether the source is a whole OCI artifact with helm settings, and no checkout has it.
func (s *source) isChartInRegistry() bool {
	url := s.text("repoURL")
	if !strings.HasPrefix(url, "oci://") || !isSet(s.get("helm")) || filepath.Clean(s.text("path")) != "." {
		return false
	}
	return s.cluster.Checkout(sourceAt(s.cluster, url, s.text("targetRevision"))) == nil
}

// relocate moves each location in a pulled file, or in a file at another ref, to the entry that names the file.
func (s *source) relocate(built unit.Built) unit.Built {
	if s.tree != nil {
		built = s.tree.Relocate(built, s.Object, s.get("path"))
	}
	for _, file := range s.refFiles {
		built = file.tree.Relocate(built, s.Object, file.entry)
	}
	return built
}

// open finds the source's folder in its tree.
func (s *source) open() error {
	at := s.get("path")
	path := s.text("path")
	s.folder = s.tree.Path(path)
	s.top = s.tree.Top()
	if chart := s.packedChart(); chart != "" && filepath.Clean(path) == "." {
		s.folder = chart
		s.top = chart
	}
	switch {
	case strings.HasPrefix(path, "/"):
		return s.Invalid(at, "the path %q starts with a slash, which Argo CD refuses", path)
	case !filepath.IsLocal(path) || s.folder != "" && !files.Contains(s.top, s.files().RealPath(s.folder)):
		return s.Invalid(at, "the path %q leads out of the repository", path)
	case s.folder == "":
		return s.tree.NotFound(s.Object, at, "path", path)
	case !files.IsFolder(s.files(), s.folder):
		f := s.Invalid(at, "the path %q is a file, and must be a folder", path)
		return f.WithHelp("name its folder, and the file under directory.include")
	}
	return nil
}

// packedChart returns the chart's folder if the source is a pulled chart, or "". Argo CD treats that folder as the top.
func (s *source) packedChart() string {
	url := s.text("repoURL")
	if !strings.HasPrefix(url, "oci://") || !s.tree.IsPulled() {
		return ""
	}
	if folder := s.tree.Path(filepath.Base(url)); folder != "" && hasChart(s.files(), folder) {
		return folder
	}
	return ""
}

// addOverrides merges in the files by which a folder changes the settings of the Applications that deploy it.
func (s *source) addOverrides() error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.Name() + ".yaml"} {
		path := filepath.Join(s.folder, name)
		if filepath.Base(name) != name || !files.MayBeFile(s.files(), path) {
			continue
		}
		overrides, err := s.ReadFile(path)
		if err != nil {
			return err
		}
		s.spec = s.Merge(s.spec, s.Without(overrides, "repoURL", "path", "chart", "targetRevision"))
	}
	return nil
}

// buildWithTool builds the folder with the tool that the source has settings for, or else with the one that fits it.
func (s *source) buildWithTool() (unit.Built, error) {
	tools := slices.DeleteFunc([]string{"kustomize", "helm", "directory", "plugin"}, func(tool string) bool {
		isChosen := isSet(s.get(tool)) || tool == "plugin" && !yamlnode.IsNull(s.get(tool))
		return !isChosen
	})
	if len(tools) == 0 {
		tools = []string{s.discoverTool()}
	}
	if len(tools) > 1 || tools[0] != "directory" {
		s.extra.Reads = append(s.extra.Reads, s.files().RealPath(s.folder))
	}
	switch {
	case len(tools) > 1:
		const message = "the source has settings for both %s and %s, and may have those of only one"
		return unit.Built{}, s.Invalid(s.get(tools[1]), message, tools[0], tools[1])
	case tools[0] == "kustomize":
		return s.kustomization()
	case tools[0] == "helm":
		return s.localChart()
	case tools[0] == "plugin":
		return s.plugin()
	}
	return s.directory()
}

func (s *source) discoverTool() string {
	switch {
	case load.KustomizationIn(s.files(), s.folder) != "":
		return "kustomize"
	case hasChart(s.files(), s.folder):
		return "helm"
	}
	return "directory"
}
