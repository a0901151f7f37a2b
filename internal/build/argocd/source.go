package argocd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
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
	// folder has the files, as the user would type it. No file is read outside top, which is a real path.
	folder, top string

	// noted has the reads, the wants and the findings that count even if the build fails.
	noted unit.Built
	// borrowed has an entry for each other source whose files the build names.
	borrowed []namedFile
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
		return unit.Built{}, s.lacks(s.spec, "the source has no repoURL")
	case s.text("chart") != "" || s.isChartInRegistry():
		return s.pulledChart()
	case s.text("path") == "" && s.text("ref") != "" && s.Spec("sources") != nil:
		return unit.Built{}, nil // it only lends files to the others
	case s.text("path") == "":
		return unit.Built{}, s.lacks(s.spec, "the source has neither a path nor a chart")
	}
	if s.tree = treeOf(s.cluster, s.spec); !s.tree.IsAtHand() {
		return s.tree.NotAtHand(s.Object, s.get("repoURL")), nil
	}
	if err := s.open(); err != nil {
		return unit.Built{}, err
	}
	if err := s.addOverrides(); err != nil {
		return unit.Built{}, err
	}
	return s.buildWithTool()
}

// isChartInRegistry reports whether the source has helm settings for all of an artifact that no checkout makes.
func (s *source) isChartInRegistry() bool {
	url := s.text("repoURL")
	if !strings.HasPrefix(url, "oci://") || !isSet(s.get("helm")) || filepath.Clean(s.text("path")) != "." {
		return false
	}
	return s.cluster.Checkout(sourceAt(s.cluster, url, s.text("targetRevision"))) == nil
}

// blame puts what stands in a pulled file, or in one at another ref, on the entry that names it.
func (s *source) blame(built unit.Built) unit.Built {
	if s.tree != nil {
		built = s.tree.Blame(built, s.Object, s.get("path"))
	}
	for _, file := range s.borrowed {
		built = file.tree.Blame(built, s.Object, file.entry)
	}
	return built
}

// open finds the source's folder in its tree.
func (s *source) open() error {
	at, path := s.get("path"), s.text("path")
	s.folder, s.top = s.tree.Path(path), s.tree.Top()
	if chart := s.packedChart(); chart != "" && filepath.Clean(path) == "." {
		s.folder, s.top = chart, chart
	}
	switch {
	case strings.HasPrefix(path, "/"):
		return s.Invalid(at, "the path %q starts with a slash, which Argo CD refuses", path)
	case !filepath.IsLocal(path) || s.folder != "" && !files.Holds(s.top, s.files().RealPath(s.folder)):
		return s.Invalid(at, "the path %q leads out of the repository", path)
	case s.folder == "":
		return s.tree.Absent(s.Object, at, "path", path)
	case !files.IsFolder(s.files(), s.folder):
		return s.Invalid(at, "the path %q is a file, and must be a folder", path).WithHelp("name its folder, and the file under directory.include")
	}
	return nil
}

// packedChart is the one folder of a pulled artifact that is a chart, or "". Argo CD takes that folder for the top.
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

// addOverrides takes in the files by which a folder changes the settings of the Applications that deploy it.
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

func (s *source) buildWithTool() (unit.Built, error) {
	tools := slices.DeleteFunc([]string{"kustomize", "helm", "directory", "plugin"}, func(tool string) bool {
		return !isSet(s.get(tool)) && (tool != "plugin" || yamlnode.IsNull(s.get(tool)))
	})
	if len(tools) == 0 {
		tools = []string{s.discoverTool()}
	}
	if len(tools) > 1 || tools[0] != "directory" {
		s.noted.Reads = append(s.noted.Reads, s.files().RealPath(s.folder))
	}
	switch {
	case len(tools) > 1:
		return unit.Built{}, s.Invalid(s.get(tools[1]), "the source has settings for both %s and %s, and may have those of only one", tools[0], tools[1])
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

// standInRevision is the same at every commit, so that a diff shows only what the files change.
const standInRevision = "abcdef0123456789abcdef0123456789abcdef01"

// expand fills in Argo CD's build environment. Any other variable becomes empty, unless Flux may still fill it in.
func (s *source) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	environment := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.Name(),
		"ARGOCD_APP_NAMESPACE":              s.namespace(),
		"ARGOCD_APP_PROJECT_NAME":           yamlnode.Text(s.Spec("project")),
		"ARGOCD_APP_REVISION":               standInRevision,
		"ARGOCD_APP_REVISION_SHORT":         standInRevision[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       standInRevision[:8],
		"ARGOCD_APP_SOURCE_REPO_URL":        cache.WithoutCredentials(s.text("repoURL")),
		"ARGOCD_APP_SOURCE_PATH":            s.text("path"),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.text("targetRevision"),
	}
	return os.Expand(text, func(name string) string {
		if s.Unit.Placeholders {
			return cmp.Or(environment[name], "${"+name+"}")
		}
		return environment[name]
	})
}
