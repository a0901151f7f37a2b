package flux

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// remoteChart names a chart in the cache.
type remoteChart struct {
	// item is the version that Flux chooses.
	item cache.Item
	// helmChoice is the version that Helm chooses for the same text. An older cache may have only this one.
	helmChoice cache.Item
}

// fromHelmRepository follows getChartVersion in source-controller.
func (r *releaseBuilder) fromHelmRepository() (unit.Built, error) {
	repository := r.source.target
	version := yamlnode.Get(r.chart, "version")
	chart := r.inHelmRepository()
	helmChoice := chart.helmChoice
	if text := helmChoice.Version; text != "" && !r.HasPlaceholder(text) && !isVersion(text) && !isRange(text) {
		f := r.owner.Invalid(version, "%q is neither a version nor a range of versions", text)
		const help = `write "*" for the highest version; only an OCIRepository can name another tag`
		return unit.Failed(f.WithHelp(help)), nil
	}
	built, err := r.renderPulled(chart)
	if kind := yamlnode.Text(repository.Spec("type")); helmChoice.IsOCI() && kind != "oci" && !r.HasPlaceholder(kind) {
		const message = "Flux takes an oci:// URL only in a HelmRepository of the type oci"
		f := repository.Invalid(repository.Spec("url"), message)
		built = unit.Merge(built, unit.Built{Findings: []finding.Finding{f.WithHelp("add type: oci")}})
	}
	return built, err
}

func (r *releaseBuilder) inHelmRepository() remoteChart {
	url := yamlnode.Text(r.source.target.Spec("url"))
	helmChoice := cache.Chart(url, yamlnode.TextAt(r.chart, "chart"), yamlnode.TextAt(r.chart, "version"))
	chart := remoteChart{item: helmChoice, helmChoice: helmChoice}
	if helmChoice.IsOCI() && isVersion(helmChoice.Version) && !isFullVersion(helmChoice.Version) {
		chart.item.Version = "~" + helmChoice.Version // 1.2 is a range to Flux, and a tag to Helm
	}
	return chart
}

// fromOCIRepository follows getArtifactRef in source-controller.
func (r *releaseBuilder) fromOCIRepository() (unit.Built, error) {
	repository := r.source.target
	version := cmp.Or(repository.Spec("ref", "digest"), repository.Spec("ref", "semver"), repository.Spec("ref", "tag"))
	chart := remoteChart{
		item:       cache.ChartInArtifact(artifactItem(repository.Get("spec"))),
		helmChoice: cache.Chart(yamlnode.Text(repository.Spec("url")), "", yamlnode.Text(version)),
	}
	built, err := r.renderPulled(chart)
	return unit.Merge(built, unit.Built{Findings: r.checkTag(chart.item)}), err
}

func (r *releaseBuilder) renderPulled(chart remoteChart) (unit.Built, error) {
	if item := chart.item; r.HasPlaceholder(item.URL + item.Name + item.Version + item.TagFilter + item.MediaType) {
		return unit.Failed(r.ChartNotKnown(r.chartNode())), nil
	}
	folder, cacheUse := r.findInCache(chart)
	if folder == "" {
		return cacheUse, nil
	}
	built, err := r.render(sourcePath{input: r.cluster.Input, top: folder, path: folder, isPulled: true})
	return unit.Merge(built, cacheUse), err
}

// findInCache returns the chart's folder in the cache, or "". The build records what slipway pull must fetch.
func (r *releaseBuilder) findInCache(chart remoteChart) (folder string, cacheUse unit.Built) {
	if folder, isPulled := r.cluster.Input.Pulled(chart.item); isPulled {
		return folder, unit.Pulled(chart.item)
	}
	notPulled := unit.NotPulled(chart.item, r.LocationOf(r.chartNode()), r.Subject())
	folder, isPulled := r.cluster.Input.Pulled(chart.helmChoice)
	if !isPulled {
		return "", notPulled
	}
	f := notPulled.Findings[0]
	f = f.WithMessage(f.Message() + ", so the version that Helm chose was judged, which Flux may not take")
	return folder, unit.Built{Findings: []finding.Finding{f}, RemoteItems: notPulled.RemoteItems}
}

// checkTag reports an OCI tag that is a version, but not the chart's version.
// mutateChartWithSourceRevision in helm-controller rejects such a chart.
func (r *releaseBuilder) checkTag(item cache.Item) []finding.Finding {
	folder, isPulled := r.cluster.Input.Pulled(item)
	tagged, err := semver.NewVersion(strings.ReplaceAll(item.Version, "_", "+"))
	if !isPulled || item.IsRange || err != nil {
		return nil
	}
	chart := helm.Load(r.cluster.Input, folder)
	if chart == nil {
		return nil
	}
	own := chart.Helm.Metadata.Version
	if version, err := semver.NewVersion(own); err != nil || version.Equal(tagged) {
		return nil
	}
	repository := r.source.target
	const message = "Flux refuses the chart, since it has the version %s and the tag %s"
	f := repository.Invalid(repository.Spec("ref", "tag"), message, own, item.Version)
	return []finding.Finding{f.WithHelp("push it under its own version, or under a tag that is no version")}
}

// isFullVersion reports whether Flux's ParseVersion accepts a text: three numbers, and perhaps a v before them.
func isFullVersion(text string) bool { return isVersion(text) && strings.Count(text, ".") >= 2 }

// isVersion also accepts a short version, such as 1.2.
func isVersion(text string) bool {
	_, err := semver.NewVersion(text)
	return err == nil
}

func isRange(text string) bool {
	_, err := semver.NewConstraint(text)
	return err == nil
}
