package flux

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/bootstrap"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var automationKind = schema.GroupKind{Group: "image.toolkit.fluxcd.io", Kind: "ImageUpdateAutomation"}

// marker matches the $imagepolicy comment after a value. It captures the marker's JSON, and the policy's namespace.
// It skips a marker with a variable. That is part of a template, since an automation reads files as they are written.
var marker = lazy.Regexp(
	`(?m)^[ \t]*[^#\s].*[ \t]#[ \t]*(\{[ \t]*"\$imagepolicy"[ \t]*:[ \t]*"([^":$]*):[^$\n]*\})`,
)

// checkImageMarkers reports the image policy markers that are never updated, in each checkout that one of a unit's
// automations writes to. Elsewhere, a marker may be meant for an automation in another repository.
func checkImageMarkers(cluster *gitops.Cluster, u *unit.Unit) (findings []finding.Finding) {
	if u.Unreached || !u.Mentions(automationKind.Kind) {
		return nil
	}
	for _, o := range u.Documents().Find(automationKind) {
		automation := gitops.Object{Object: o, Unit: u}
		source, hasFiles := resolve(cluster, automation, automation.Spec("sourceRef")).source(cluster)
		if !hasFiles {
			continue
		}
		if tree := cluster.Checkout(source); tree != nil && tree.IsAvailable() && tree.Top() != "" {
			type markersIn string
			found, _ := load.Once(cluster.Input, markersIn(tree.Top()), func() ([]finding.Finding, error) {
				return uncoveredMarkers(cluster, tree.Top()), nil
			})
			findings = append(findings, found...)
		}
	}
	return findings
}

// uncoveredMarkers reports, for each deployed file of a checkout, the first marker that no automation covers.
// It considers all automations of the input, since any of them may be for this checkout.
func uncoveredMarkers(cluster *gitops.Cluster, top string) (findings []finding.Finding) {
	input := cluster.Input
	automations := cluster.AllInInput(automationKind)
	for _, f := range input.Listed {
		if f.Unwanted || !isYAML(f.Path) || !files.Contains(top, f.Real) {
			continue
		}
		source, err := snapshot.Source(input.Files, f.Path)
		if err != nil || !bytes.Contains(source.Text, []byte("$imagepolicy")) { // its builder reports the error
			continue
		}
		if !cluster.IsDeployed(f.Real) {
			continue
		}
		for _, match := range marker().FindAllSubmatchIndex(source.Text, -1) {
			help := whyNotUpdated(automations, top, f.Real, string(source.Text[match[4]:match[5]]))
			if help != "" {
				const message = "no ImageUpdateAutomation covers this marker, so it is never updated"
				location := finding.LocationOf(source.Spans()(match[2], match[3]))
				findings = append(findings, finding.New(finding.UnmatchedSetting, message).WithHelp(help).In(location))
				break
			}
		}
	}
	if findings != nil && bootstrap.IsMentionedOutside(input, "kind: "+automationKind.Kind) {
		return nil
	}
	return findings
}

// whyNotUpdated says why no automation updates a marker, given the marker's file and the namespace of its policy.
// It returns "" if some automation may update it.
func whyNotUpdated(automations []gitops.Object, top, real, namespace string) string {
	pathOf := func(o gitops.Object) string { return cmp.Or(yamlnode.Text(o.Spec("update", "path")), "./") }
	folderOf := func(o gitops.Object) string { return filepath.Join(top, cleanBelow(pathOf(o))) }
	hasFile := func(o gitops.Object) bool { return o.HasPlaceholder(pathOf(o)) || files.Contains(folderOf(o), real) }
	hasPolicy := func(o gitops.Object) bool {
		return o.Namespace() == namespace || o.Namespace() == "" || o.HasPlaceholder(o.Namespace())
	}
	if slices.ContainsFunc(automations, func(o gitops.Object) bool { return hasFile(o) && hasPolicy(o) }) {
		return ""
	}
	if i := slices.IndexFunc(automations, hasFile); i >= 0 {
		return fmt.Sprintf("%s takes only the policies of its own namespace", automations[i])
	}
	nearness := func(o gitops.Object) int { return commonPrefixLength(folderOf(o), real) }
	nearest := slices.MaxFunc(automations, func(a, b gitops.Object) int { return nearness(a) - nearness(b) })
	return fmt.Sprintf("%s has the path %q; widen that, or remove the marker", nearest, pathOf(nearest))
}

func commonPrefixLength(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
