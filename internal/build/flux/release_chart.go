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

// This file finds a release's chart in its source, and makes of it what Flux's controllers do.

func (r *helmReleaseBuilder) leadToChart() gitops.Lead {
	switch exists := r.source.target.Exists(); {
	case exists && r.source.kind == "HelmRepository":
		return gitops.Lead{Build: r.fromHelmRepository}
	case exists && r.source.kind == "OCIRepository" && !r.isChartOfCheckout():
		return gitops.Lead{Build: r.fromOCIRepository}
	}
	tree, deadEnd := contentsOf(r.cluster, r.source)
	if tree == nil {
		return deadEnd
	}
	name := yamlnode.Get(r.chart, "chart")
	return gitops.Lead{Folders: tree.folders(yamlnode.Text(name)), Build: func() (unit.Built, error) {
		return tree.within(r.owner, name, "chart", func(at opened) (unit.Built, error) {
			if r.isWholeArtifact() {
				at.path = cmp.Or(chartIn(at.input.Files, at.path), at.path)
			}
			return r.render(at)
		})
	}}
}

// isWholeArtifact reports whether the release takes its source's artifact as it is, and no HelmChart comes between.
func (r *helmReleaseBuilder) isWholeArtifact() bool { return r.chart == nil }

// isChartOfCheckout reports whether an OCIRepository is made from a folder at hand that is or holds a chart.
func (r *helmReleaseBuilder) isChartOfCheckout() bool {
	source, _ := r.source.source(r.cluster)
	tree := r.cluster.Checkout(source)
	if tree == nil || !tree.IsAtHand() {
		return false
	}
	return tree.Path(charts.MetadataName) != "" || tree.Top() != "" && chartIn(r.cluster.Input.Files, tree.Top()) != ""
}

// chartIn gives the only folder of an artifact if that is a chart, since Helm takes the first folder off each path. Otherwise it gives "".
func chartIn(from files.Files, top string) string {
	entries, _ := from.List(top) // what cannot be listed has no chart
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") })
	if len(entries) != 1 || !files.IsFile(from, filepath.Join(top, entries[0].Name(), charts.MetadataName)) {
		return ""
	}
	return filepath.Join(top, entries[0].Name())
}

// These stand for a revision's hash and for a HelmChart's generation. They never change, so that no plan shows them.
const standInHash, standInGeneration = "0123456789ab", "1"

// stamp follows mutateChartWithSourceRevision in helm-controller, and the VersionMetadata of a HelmChart in source-controller.
func (r *helmReleaseBuilder) stamp() helm.Stamp {
	var parts, causes []string
	isByRevision := yamlnode.TextAt(r.chart, "reconcileStrategy") == "Revision" && r.source.kind != "HelmRepository"
	switch {
	case r.isWholeArtifact() && !r.hasGate(noDigestTracking):
		parts, causes = []string{standInHash}, []string{"the digest of its " + r.source.kind}
	case isByRevision:
		parts, causes = []string{standInHash}, []string{"the commit, for reconcileStrategy: Revision"}
	}
	if len(r.valuesFiles()) > 0 {
		parts, causes = append(parts, standInGeneration), append(causes, "a counter, for valuesFiles")
	}
	metadata := strings.Join(parts, ".")
	note := fmt.Sprintf("Flux adds to the chart's version a plus and %s; +%s stands in for that", strings.Join(causes, ", and "), metadata)
	return helm.Stamp{Metadata: metadata, Note: note}
}

// checkChart reports what Helm would render and Flux refuses.
func (r *helmReleaseBuilder) checkChart(at opened) []finding.Finding {
	chart := helm.Load(at.input, at.path)
	switch {
	case chart == nil:
	case len(r.valuesFiles()) > 0 && chart.Files[charts.ValuesName] == nil:
		f := r.owner.Invalid(yamlnode.Get(r.chart, "valuesFiles"), "the chart has no values.yaml, which Flux must replace with these files")
		return []finding.Finding{f.WithHelp("give the chart an empty values.yaml")}
	case r.source.kind == "ExternalArtifact" && at.path == at.top:
		f := r.Invalid(r.chartNode(), "the artifact has Chart.yaml at its top, and Flux loads a chart only from a folder in it")
		return []finding.Finding{f.WithHelp(`copy the chart to "@artifact/` + chart.Helm.Name() + `/"`)}
	}
	return nil
}
