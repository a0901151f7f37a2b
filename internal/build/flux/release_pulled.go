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
	// item is the one that Flux takes.
	item cache.Item
	// helms is Helm's choice for the same text, which an older cache may have instead.
	helms cache.Item
}

// fromHelmRepository follows getChartVersion in source-controller.
func (r *helmReleaseBuilder) fromHelmRepository() (unit.Built, error) {
	repository, version := r.source.target, yamlnode.Get(r.chart, "version")
	chart := r.inHelmRepository()
	helms := chart.helms
	if text := helms.Version; text != "" && !r.IsUnfilled(text) && !isVersion(text) && !isRange(text) {
		f := r.owner.Invalid(version, "%q is neither a version nor a range of versions", text)
		return unit.Failed(f.WithHelp(`write "*" for the highest version; only an OCIRepository can name another tag`)), nil
	}
	built, err := r.renderPulled(chart)
	if kind := yamlnode.Text(repository.Spec("type")); helms.IsOCI() && kind != "oci" && !r.IsUnfilled(kind) {
		f := repository.Invalid(repository.Spec("url"), "Flux takes an oci:// URL only in a HelmRepository of the type oci")
		built = unit.Merge(built, unit.Built{Findings: []finding.Finding{f.WithHelp("add type: oci")}})
	}
	return built, err
}

func (r *helmReleaseBuilder) inHelmRepository() remoteChart {
	url := yamlnode.Text(r.source.target.Spec("url"))
	helms := cache.Chart(url, yamlnode.TextAt(r.chart, "chart"), yamlnode.TextAt(r.chart, "version"))
	chart := remoteChart{item: helms, helms: helms}
	if helms.IsOCI() && isVersion(helms.Version) && !isFullVersion(helms.Version) {
		chart.item.Version = "~" + helms.Version // 1.2 is a range to Flux, and a tag to Helm
	}
	return chart
}

// fromOCIRepository follows getArtifactRef in source-controller.
func (r *helmReleaseBuilder) fromOCIRepository() (unit.Built, error) {
	repository := r.source.target
	version := cmp.Or(repository.Spec("ref", "digest"), repository.Spec("ref", "semver"), repository.Spec("ref", "tag"))
	chart := remoteChart{
		item:  cache.ChartIn(artifactItem(repository.Get("spec"))),
		helms: cache.Chart(yamlnode.Text(repository.Spec("url")), "", yamlnode.Text(version)),
	}
	built, err := r.renderPulled(chart)
	return unit.Merge(built, unit.Built{Findings: r.checkTag(chart.item)}), err
}

func (r *helmReleaseBuilder) renderPulled(chart remoteChart) (unit.Built, error) {
	if item := chart.item; r.IsUnfilled(item.URL + item.Name + item.Version + item.TagFilter + item.MediaType) {
		return unit.Failed(r.Unchecked(r.chartNode(), "the chart's address or version is filled in later, so it was not rendered")), nil
	}
	folder, noted := r.find(chart)
	if folder == "" {
		return noted, nil
	}
	built, err := r.render(opened{input: r.cluster.Input, top: folder, path: folder, isPulled: true})
	return unit.Merge(built, noted), err
}

// find gives the chart's folder in the cache, or "", and a build that says what is wanted of the cache.
func (r *helmReleaseBuilder) find(chart remoteChart) (folder string, noted unit.Built) {
	if folder, isPulled := r.cluster.Input.Pulled(chart.item); isPulled {
		return folder, unit.Pulled(chart.item)
	}
	absent := unit.NotPulled(chart.item, r.LocationOf(r.chartNode()), r.Subject())
	folder, isPulled := r.cluster.Input.Pulled(chart.helms)
	if !isPulled {
		return "", absent
	}
	f := absent.Findings[0]
	f = f.WithMessage(f.Message() + ", so the version that Helm chose was judged, which Flux may not take")
	return folder, unit.Built{Findings: []finding.Finding{f}, Wants: absent.Wants}
}

// checkTag reports a tag that is a version, and not the chart's own. mutateChartWithSourceRevision in helm-controller refuses that.
func (r *helmReleaseBuilder) checkTag(item cache.Item) []finding.Finding {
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

// isFullVersion holds for what Flux's ParseVersion takes: three numbers, and perhaps a v before them.
func isFullVersion(text string) bool { return isVersion(text) && strings.Count(text, ".") >= 2 }

// isVersion also holds for a short one, such as 1.2.
func isVersion(text string) bool {
	_, err := semver.NewVersion(text)
	return err == nil
}

func isRange(text string) bool {
	_, err := semver.NewConstraint(text)
	return err == nil
}
