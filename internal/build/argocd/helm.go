package argocd

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func hasChart(from files.Files, folder string) bool {
	return files.MayBeFile(from, filepath.Join(folder, charts.MetadataName))
}

// isChart reports whether one of the sources renders a chart.
func (a *application) isChart(spec *yaml.Node) bool {
	if yamlnode.TextAt(spec, "chart") != "" {
		return true
	}
	path := yamlnode.TextAt(spec, "path")
	if path == "" {
		return false
	}
	tree := treeOf(a.cluster, spec)
	return tree.IsAvailable() && tree.Path(path) != "" && hasChart(a.cluster.Input.Files, tree.Path(path))
}

func (s *source) localChart() (unit.Built, error) {
	if !hasChart(s.files(), s.folder) {
		const message = "the source has helm settings, but %s has no Chart.yaml"
		return unit.Built{}, s.Invalid(s.get("path"), message, s.text("path"))
	}
	return s.render(s.get("path"))
}

func (s *source) pulledChart() (unit.Built, error) {
	version := s.text("targetRevision")
	at := cmp.Or(s.get("chart"), s.get("repoURL"))
	switch {
	case s.HasPlaceholder(s.text("repoURL") + s.text("chart") + version):
		return unit.Built{}, s.ChartNotKnown(at)
	case version == "":
		return unit.Built{}, s.missingField(cmp.Or(s.get("targetRevision"), at), "the chart has no targetRevision")
	}
	if item := s.chartItem(); s.openChart(item) {
		s.extra = unit.Pulled(item)
	} else {
		s.extra = unit.NotPulled(item, s.LocationOf(at), s.Subject())
	}
	return s.render(at)
}

func (s *source) chartItem() cache.Item {
	url := s.text("repoURL")
	name := s.text("chart")
	switch {
	case strings.HasPrefix(url, "oci://") && strings.HasSuffix(url, "/"+name):
		name = "" // such a URL names the chart itself
	case !strings.Contains(url, "://"):
		url = "oci://" + url
	}
	return cache.Chart(url, name, s.text("targetRevision"))
}

// openChart finds the source's folder in the cache.
func (s *source) openChart(item cache.Item) (isPulled bool) {
	if s.folder, isPulled = s.cluster.Input.Pulled(item); isPulled {
		s.top = s.files().RealPath(s.folder)
	}
	return isPulled
}

func (s *source) isPulled() bool { return s.tree == nil || s.tree.IsPulled() }

// render renders the chart as `helm template` does. Findings on the release as a whole are reported on the node at.
func (s *source) render(at *yaml.Node) (unit.Built, error) {
	// A missing values file of this repository is reported even if the chart has not been pulled.
	values, err := s.values()
	if err != nil || s.folder == "" {
		notRendered := helm.NotRendered(s.cluster.Input, func() []helm.Layer { return values })
		return unit.Merge(unit.Failed(), notRendered), err
	}
	name := s.Get("metadata", "name")
	if isSet(s.get("helm", "releaseName")) {
		name = s.get("helm", "releaseName")
	}
	if chartutil.ValidateReleaseName(name.Value) != nil && !s.HasPlaceholder(name.Value) {
		f := s.Invalid(name, "Helm refuses %q as the name of a release", name.Value)
		return unit.Built{}, f.WithHelp("give helm.releaseName up to 53 lower-case letters, digits, hyphens and dots")
	}
	kubeVersion, err := s.kubeVersion("helm")
	if err != nil {
		return unit.Built{}, err
	}
	return helm.Build(s.cluster.Input, helm.Release{
		Chart:             s.folder,
		Name:              name.Value,
		Namespace:         cmp.Or(s.text("helm", "namespace"), s.namespace()),
		Values:            values,
		OnDefaults:        s.Unit.DependsOnMissingValues(),
		IncludeCRDs:       !yamlnode.IsTrue(s.get("helm", "skipCrds")),
		SkipSchema:        yamlnode.IsTrue(s.get("helm", "skipSchemaValidation")),
		SkipTests:         yamlnode.IsTrue(s.get("helm", "skipTests")),
		KubernetesVersion: kubeVersion,
		APIVersions:       yamlnode.Texts(s.get("helm", "apiVersions")),
		OnlyAPIVersions:   isSet(s.get("helm", "apiVersions")),
		CRDs:              s.cluster.CRDs,
		Pulled:            s.isPulled(),
		ByController:      true,
		WithoutCluster:    true,
		Location:          s.LocationOf(at),
	})
}

// kubeVersion returns the Kubernetes version that a tool's settings pass to charts, without any suffix.
// It returns "" if the charts get the cluster's version.
func (s *source) kubeVersion(tool string) (string, error) {
	given := s.text(tool, "kubeVersion")
	if given == "" || s.HasPlaceholder(given) {
		return "", nil
	}
	parsed, err := version.ParseGeneric(given)
	if err != nil {
		f := s.Invalid(s.get(tool, "kubeVersion"), "%q is not a version of Kubernetes", given)
		return "", f.WithHelp("write one such as 1.33.0")
	}
	return parsed.String(), nil
}
