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

// helmReleaseBuilder builds the unit of a HelmRelease.
type helmReleaseBuilder struct {
	gitops.Object
	cluster *gitops.Cluster
	// chart has the chart's name, version and values files. It lies in owner, which is the release or a HelmChart.
	chart *yaml.Node
	owner gitops.Object
	// source is what the chart comes from.
	source reference
}

func followRelease(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	r := &helmReleaseBuilder{Object: o, cluster: cluster, owner: o, chart: o.Spec("chart", "spec")}
	r.source = resolve(cluster, o, cmp.Or(o.Spec("chartRef"), yamlnode.Get(r.chart, "sourceRef")))
	if r.source.kind == "HelmChart" && r.source.target.Exists() {
		r.owner, r.chart = r.source.target, r.source.target.Get("spec")
		r.source = resolve(cluster, r.owner, r.owner.Spec("sourceRef"))
	}
	lead := r.leadToChart()
	lead.Build = r.withReview(lead.Build)
	lead.Paths = r.paths
	lead.Last = true
	lead.Destination = destinationOf(o)
	lead.Namespace = r.targetNamespace()
	lead.Apply.Mode = unit.ServerSide
	if !r.appliesOnServer() {
		lead.Apply.Mode = unit.Replacing // Helm's own merge keeps no last-applied annotation
	}
	return lead
}

// withReview lets a release whose chart is not rendered still count among those that share its values.
func (r *helmReleaseBuilder) withReview(build func() (unit.Built, error)) func() (unit.Built, error) {
	return func() (unit.Built, error) {
		built, err := build()
		if len(built.Reviews) == 0 {
			built = unit.Merge(built, helm.NotRendered(r.cluster.Input, func() []helm.Layer { return (&values{helmReleaseBuilder: r}).withGiven().layers }))
		}
		return built, err
	}
}

// appliesOnServer follows newInstall in helm-controller. Flux has Helm 4, and with it server-side apply, from 2.8 on.
func (r *helmReleaseBuilder) appliesOnServer() bool {
	if applies, isSet := yamlnode.ParseBool(yamlnode.Text(r.Spec("install", "serverSideApply"))); isSet {
		return applies
	}
	return !r.fluxPredates(8) && !r.hasGate(helm3Defaults)
}

// chartNode is where the release says which chart it wants.
func (r *helmReleaseBuilder) chartNode() *yaml.Node {
	return cmp.Or(r.Spec("chartRef"), r.Spec("chart", "spec", "chart"), r.Get("spec"))
}

func (r *helmReleaseBuilder) targetNamespace() string {
	return cmp.Or(yamlnode.Text(r.Spec("targetNamespace")), r.Namespace())
}

func (r *helmReleaseBuilder) render(at opened) (unit.Built, error) {
	values, folder := r.valuesAt(at), at.input.Files.RealPath(at.path)
	if faults := append(r.checkNames(), values.built.Findings...); len(finding.Errors(faults)) > 0 {
		return unit.Built{Missing: unit.TheBuild, Findings: faults, Reads: []string{folder}}, nil
	}
	if omission := files.OmissionOf(at.input.Files, filepath.Join(at.path, charts.MetadataName)); omission != nil {
		return unit.Failed(unit.Omitted(r.Invalid(r.chartNode(), "the chart has no %s", charts.MetadataName), omission)), nil
	}
	asked := helm.Release{
		Chart:        at.path,
		Name:         r.releaseName(),
		Namespace:    r.targetNamespace(),
		Values:       values.layers,
		OnDefaults:   r.Unit.RestsOnDefaults(),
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
	rendered, err := helm.Build(at.input, asked)
	if err != nil {
		return rendered, err
	}
	chart := unit.Built{Findings: r.checkChart(at), Reads: []string{folder, filepath.Join(folder, charts.MetadataName)}}
	hasAllValues := !asked.OnDefaults && !slices.ContainsFunc(asked.Values, func(layer helm.Layer) bool { return layer.Unknown })
	return r.postRender(at.input, unit.Merge(rendered, values.built, chart), hasAllValues)
}

// checkNames reports a bad name or namespace on the release, and not on each template that writes it.
func (r *helmReleaseBuilder) checkNames() []finding.Finding {
	namespace, name := r.Spec("targetNamespace"), r.Spec("releaseName")
	if text := yamlnode.Text(namespace); text != "" && !r.IsUnfilled(text) && len(validation.IsDNS1123Label(text)) > 0 {
		f := r.Invalid(namespace, "%q is not the name of a namespace", text)
		return []finding.Finding{f.WithHelp("write up to 63 lower-case letters, digits and hyphens")}
	}
	if text := yamlnode.Text(name); text != "" && !r.IsUnfilled(text) && chartutil.ValidateReleaseName(r.releaseName()) != nil {
		f := r.Invalid(name, "Helm refuses %q as the name of a release", text)
		return []finding.Finding{f.WithHelp("write up to 53 lower-case letters, digits, hyphens and dots")}
	}
	if !r.IsUnfilled(r.Name()) && len(r.Name()) > validation.LabelValueMaxLength {
		f := r.Invalid(r.Get("metadata", "name"), "the name is too long for the label that Flux puts on each object of the release")
		return []finding.Finding{f.WithHelp("write up to 63 characters")}
	}
	return nil
}

// Helm's limit on a release's name, and how much of a longer one Flux keeps before a hash.
const longestName, keptOfName = 53, 40

func (r *helmReleaseBuilder) releaseName() string {
	name := deployer.ReleaseName(r.Node)
	if len(name) <= longestName {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:keptOfName], sha256.Sum256([]byte(name)))[:longestName]
}
