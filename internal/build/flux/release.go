package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// releaseBuilder builds the unit of a HelmRelease.
type releaseBuilder struct {
	gitops.Object
	cluster *gitops.Cluster
	// chart is the mapping with the chart's name, version and values files.
	// It is nil if the release refers to an artifact directly.
	chart *yaml.Node
	// owner is the object that contains chart: the HelmRelease itself, or a HelmChart.
	owner gitops.Object
	// source is what the chart comes from.
	source reference
}

func followRelease(cluster *gitops.Cluster, o gitops.Object) gitops.UnitSpec {
	r := &releaseBuilder{Object: o, cluster: cluster, owner: o, chart: o.Spec("chart", "spec")}
	r.source = resolve(cluster, o, cmp.Or(o.Spec("chartRef"), yamlnode.Get(r.chart, "sourceRef")))
	if r.source.kind == "HelmChart" && r.source.target.Exists() {
		r.owner = r.source.target
		r.chart = r.owner.Get("spec")
		r.source = resolve(cluster, r.owner, r.owner.Spec("sourceRef"))
	}
	spec := r.chartSpec()
	spec.Build = r.withReview(spec.Build)
	spec.FileFields = r.fileFields
	spec.BuildLast = true
	spec.Destination = destinationOf(o)
	spec.Namespace = r.targetNamespace()
	spec.Apply.Mode = unit.ServerSide
	if !r.appliesOnServer() {
		spec.Apply.Mode = unit.Replacing // Helm's own merge keeps no last-applied annotation
	}
	return spec
}

// withReview adds a review to a build that renders no chart, so that the release still counts as a user of its values.
func (r *releaseBuilder) withReview(build func() (unit.Built, error)) func() (unit.Built, error) {
	return func() (unit.Built, error) {
		built, err := build()
		if len(built.Reviews) == 0 {
			layers := func() []helm.Layer { return r.newValues().withSpecValues().layers }
			built = unit.Merge(built, helm.NotRendered(r.cluster.Input, layers))
		}
		return built, err
	}
}

// firstHelm4Minor is the minor version of Flux 2 from which helm-controller has Helm 4.
const firstHelm4Minor = 8

// appliesOnServer follows newInstall in helm-controller. Server-side apply came with Helm 4.
func (r *releaseBuilder) appliesOnServer() bool {
	if applies, isSet := yamlnode.ParseBool(yamlnode.Text(r.Spec("install", "serverSideApply"))); isSet {
		return applies
	}
	return !r.fluxPredates(firstHelm4Minor) && !r.hasGate(helm3Defaults)
}

// chartNode returns the node at which the release says which chart it wants.
func (r *releaseBuilder) chartNode() *yaml.Node {
	return cmp.Or(r.Spec("chartRef"), r.Spec("chart", "spec", "chart"), r.Get("spec"))
}

func (r *releaseBuilder) targetNamespace() string {
	return cmp.Or(yamlnode.Text(r.Spec("targetNamespace")), r.Namespace())
}

// render renders the chart at a path, and passes the result through the post-renderers.
func (r *releaseBuilder) render(at sourcePath) (unit.Built, error) {
	values := r.valuesAt(at)
	folder := at.input.Files.RealPath(at.path)
	if faults := append(r.checkNames(), values.built.Findings...); len(finding.Errors(faults)) > 0 {
		return unit.Built{Missing: unit.TheBuild, Findings: faults, Reads: []string{folder}}, nil
	}
	if omission := files.OmissionOf(at.input.Files, filepath.Join(at.path, charts.MetadataName)); omission != nil {
		f := r.Invalid(r.chartNode(), "the chart has no %s", charts.MetadataName)
		return unit.Failed(unit.Omitted(f, omission)), nil
	}
	release := helm.Release{
		Chart:        at.path,
		Name:         r.releaseName(),
		Namespace:    r.targetNamespace(),
		Values:       values.layers,
		OnDefaults:   r.Unit.DependsOnMissingValues(),
		SkipDefaults: len(r.valuesFiles()) > 0,
		Stamp:        r.stamp(),
		ObeysLock:    true,
		IncludeCRDs:  yamlnode.Text(r.Spec("install", "crds")) != "Skip", // Flux no longer reads skipCRDs
		SkipSchema:   yamlnode.IsTrue(r.Spec("install", "disableSchemaValidation")),
		CRDs:         r.cluster.CRDs,
		Pulled:       at.isPulled,
		ByController: true,
		Location:     r.LocationOf(r.chartNode()),
	}
	rendered, err := helm.Build(at.input, release)
	if err != nil {
		return rendered, err
	}
	chart := unit.Built{Findings: r.checkChart(at), Reads: []string{folder, filepath.Join(folder, charts.MetadataName)}}
	isUnknown := func(layer helm.Layer) bool { return layer.Unknown }
	hasAllValues := !release.OnDefaults && !slices.ContainsFunc(release.Values, isUnknown)
	return r.postRender(at.input, unit.Merge(rendered, values.built, chart), hasAllValues)
}

// checkNames reports a bad name or namespace on the release, and not on each template that writes it.
func (r *releaseBuilder) checkNames() []finding.Finding {
	isKnown := func(text string) bool { return text != "" && !r.HasPlaceholder(text) }
	namespace := r.Spec("targetNamespace")
	if text := yamlnode.Text(namespace); isKnown(text) && len(validation.IsDNS1123Label(text)) > 0 {
		f := r.Invalid(namespace, "%q is not the name of a namespace", text)
		return []finding.Finding{f.WithHelp(gitops.HelpNamespaceName)}
	}
	name := r.Spec("releaseName")
	if text := yamlnode.Text(name); isKnown(text) && chartutil.ValidateReleaseName(r.releaseName()) != nil {
		f := r.Invalid(name, "Helm refuses %q as the name of a release", text)
		return []finding.Finding{f.WithHelp("write up to 53 lower-case letters, digits, hyphens and dots")}
	}
	if isKnown(r.Name()) && len(r.Name()) > validation.LabelValueMaxLength {
		const message = "the name is too long for the label that Flux puts on each object of the release"
		f := r.Invalid(r.Get("metadata", "name"), message)
		return []finding.Finding{f.WithHelp("write up to 63 characters")}
	}
	return nil
}

// namePrefixLength is how much Flux keeps of a name that is too long for Helm. A hash fills the rest.
const namePrefixLength = 40

func (r *releaseBuilder) releaseName() string {
	name := deployer.ReleaseName(r.Node)
	if len(name) <= gitops.MaxReleaseName {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:namePrefixLength], sha256.Sum256([]byte(name)))[:gitops.MaxReleaseName]
}
