package flux

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file finds a release's chart in its source, and changes the chart as Flux's controllers do.

// chartSpec describes the release's unit, as far as that depends on where the chart comes from.
func (r *releaseBuilder) chartSpec() gitops.UnitSpec {
	switch exists := r.source.target.Exists(); {
	case exists && r.source.kind == "HelmRepository":
		return gitops.UnitSpec{Build: r.fromHelmRepository}
	case exists && r.source.kind == "OCIRepository" && !r.isChartOfCheckout():
		return gitops.UnitSpec{Build: r.fromOCIRepository}
	}
	source, unavailable := filesOf(r.cluster, r.source)
	if source == nil {
		return unavailable
	}
	name := yamlnode.Get(r.chart, "chart")
	render := func(at sourcePath) (unit.Built, error) {
		if r.isWholeArtifact() {
			at.path = cmp.Or(chartIn(at.input.Files, at.path), at.path)
		}
		return r.render(at)
	}
	return gitops.UnitSpec{
		Folders: source.folders(yamlnode.Text(name)),
		Build:   func() (unit.Built, error) { return source.buildAt(r.owner, name, "chart", render) },
	}
}

// isWholeArtifact reports whether the release uses its source's artifact directly, without a HelmChart.
func (r *releaseBuilder) isWholeArtifact() bool { return r.chart == nil }

// isChartOfCheckout reports whether an OCIRepository is made from a local folder that is or contains a chart.
func (r *releaseBuilder) isChartOfCheckout() bool {
	source, _ := r.source.source(r.cluster)
	tree := r.cluster.Checkout(source)
	if tree == nil || !tree.IsAvailable() {
		return false
	}
	if tree.Path(charts.MetadataName) != "" {
		return true
	}
	return tree.Top() != "" && chartIn(r.cluster.Input.Files, tree.Top()) != ""
}

// chartIn returns the only folder of an artifact if that is a chart, and otherwise "".
// Flux loads such a chart, since Helm strips the first folder from each path of an archive.
func chartIn(from files.Files, top string) string {
	entries, _ := from.List(top) // what cannot be listed has no chart
	isHidden := func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }
	entries = slices.DeleteFunc(slices.Clone(entries), isHidden)
	if len(entries) != 1 || !files.IsFile(from, filepath.Join(top, entries[0].Name(), charts.MetadataName)) {
		return ""
	}
	return filepath.Join(top, entries[0].Name())
}

// Stubs for a revision's hash and for a HelmChart's generation. They are constant, so that no plan shows a change.
const (
	stubHash       = "0123456789ab"
	stubGeneration = "1"
)

// stamp returns the build metadata that Flux adds to the chart's version. It follows mutateChartWithSourceRevision
// in helm-controller, and the VersionMetadata of a HelmChart in source-controller.
func (r *releaseBuilder) stamp() helm.Stamp {
	var parts, causes []string
	add := func(part, cause string) {
		parts = append(parts, part)
		causes = append(causes, cause)
	}
	isByRevision := yamlnode.TextAt(r.chart, "reconcileStrategy") == "Revision" && r.source.kind != "HelmRepository"
	switch {
	case r.isWholeArtifact() && !r.hasGate(noDigestTracking):
		add(stubHash, "the digest of its "+r.source.kind)
	case isByRevision:
		add(stubHash, "the commit, for reconcileStrategy: Revision")
	}
	if len(r.valuesFiles()) > 0 {
		add(stubGeneration, "a counter, for valuesFiles")
	}
	metadata := strings.Join(parts, ".")
	const note = "Flux adds to the chart's version a plus and %s; +%s stands in for that"
	return helm.Stamp{Metadata: metadata, Note: fmt.Sprintf(note, strings.Join(causes, ", and "), metadata)}
}

// checkChart reports a chart that Helm would render, but Flux rejects.
func (r *releaseBuilder) checkChart(at sourcePath) []finding.Finding {
	chart := helm.Load(at.input, at.path)
	switch {
	case chart == nil:
	case len(r.valuesFiles()) > 0 && chart.Files[charts.ValuesName] == nil:
		const message = "the chart has no values.yaml, which Flux must replace with these files"
		f := r.owner.Invalid(yamlnode.Get(r.chart, "valuesFiles"), message)
		return []finding.Finding{f.WithHelp("give the chart an empty values.yaml")}
	case r.source.kind == "ExternalArtifact" && at.path == at.top:
		const message = "the artifact has Chart.yaml at its top, and Flux loads a chart only from a folder in it"
		f := r.Invalid(r.chartNode(), message)
		return []finding.Finding{f.WithHelp(`copy the chart to "@artifact/` + chart.Helm.Name() + `/"`)}
	}
	return nil
}
