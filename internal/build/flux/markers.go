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
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/syncs"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var automationKind = schema.GroupKind{Group: "image.toolkit.fluxcd.io", Kind: "ImageUpdateAutomation"}

// marker matches the comment after a value, and in it the namespace of the policy.
// One with a variable is part of a template, since an automation reads the files as they are written.
var marker = lazy.Regexp(`(?m)^[ \t]*[^#\s].*[ \t]#[ \t]*(\{[ \t]*"\$imagepolicy"[ \t]*:[ \t]*"([^":$]*):[^$\n]*\})`)

// checkImageMarkers goes through each checkout that one of a unit's automations writes to.
// Without an automation at hand, a marker may be meant for one in another repository.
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
		if tree := cluster.Checkout(source); tree != nil && tree.IsAtHand() && tree.Top() != "" {
			type markersIn string
			found, _ := load.Once(cluster.Input, markersIn(tree.Top()), func() ([]finding.Finding, error) {
				return uncoveredMarkers(cluster, tree.Top()), nil
			})
			findings = append(findings, found...)
		}
	}
	return findings
}

// uncoveredMarkers reports the first such marker of each deployed file.
// Any automation of the input may be for this checkout.
func uncoveredMarkers(cluster *gitops.Cluster, top string) (findings []finding.Finding) {
	input, automations := cluster.Input, cluster.AllInInput(automationKind)
	for _, f := range input.Listed {
		if f.Unwanted || !isYAML(f.Path) || !files.Holds(top, f.Real) {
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
	if findings != nil && syncs.IsMentionedOutside(input, "kind: "+automationKind.Kind) {
		return nil
	}
	return findings
}

// whyNotUpdated is empty if one of the automations may update a marker, which names the namespace of its policy.
func whyNotUpdated(automations []gitops.Object, top, real, namespace string) string {
	pathOf := func(o gitops.Object) string { return cmp.Or(yamlnode.Text(o.Spec("update", "path")), "./") }
	folderOf := func(o gitops.Object) string { return filepath.Join(top, cleanBelow(pathOf(o))) }
	hasFile := func(o gitops.Object) bool { return o.IsUnfilled(pathOf(o)) || files.Holds(folderOf(o), real) }
	hasPolicy := func(o gitops.Object) bool {
		return o.Namespace() == namespace || o.Namespace() == "" || o.IsUnfilled(o.Namespace())
	}
	if slices.ContainsFunc(automations, func(o gitops.Object) bool { return hasFile(o) && hasPolicy(o) }) {
		return ""
	}
	if i := slices.IndexFunc(automations, hasFile); i >= 0 {
		return fmt.Sprintf("%s takes only the policies of its own namespace", automations[i])
	}
	nearness := func(o gitops.Object) int { return lengthInCommon(folderOf(o), real) }
	nearest := slices.MaxFunc(automations, func(a, b gitops.Object) int { return nearness(a) - nearness(b) })
	return fmt.Sprintf("%s has the path %q; widen that, or remove the marker", nearest, pathOf(nearest))
}

func lengthInCommon(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
