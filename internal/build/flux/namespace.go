package flux

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// systemNamespaces names the owner of each namespace that exists without any file.
var systemNamespaces = map[string]string{
	"default":                "Kubernetes",
	"kube-node-lease":        "Kubernetes",
	"kube-public":            "Kubernetes",
	"kube-system":            "Kubernetes",
	deployer.BootstrapSource: "Flux",
}

// checkRenamedNamespace reports a Namespace that targetNamespace renames to one that something else owns.
func checkRenamedNamespace(cluster *gitops.Cluster, o gitops.Object, built unit.Built) (findings []finding.Finding) {
	at := o.Spec("targetNamespace")
	target := yamlnode.Text(at)
	if target == "" || o.HasPlaceholder(target) || !yamlnode.IsTrue(o.Spec("prune")) {
		return nil
	}
	for _, namespace := range manifest.NewBatch(built.Sources...).Find(reftable.Namespace) {
		if namespace.Name() != target || isKeptFromPruning(namespace) {
			continue
		}
		written := built.Original(namespace)
		if written == nil || written.Name() == target || o.HasPlaceholder(written.Name()) {
			continue
		}
		if owner := ownerOfNamespace(cluster, o, target); owner != "" {
			const message = "this renames the Namespace %q to %q, which belongs to %s, and pruning would delete that"
			f := o.FindingAt(finding.UnmatchedSetting, at, message, written.Name(), target, owner)
			help := "move the Namespace at " + written.Location(nil).String() + " out of this path, " +
				"or annotate it with " + deployer.FluxPrefix + "prune: disabled"
			findings = append(findings, f.WithHelp(help))
		}
	}
	return findings
}

func isKeptFromPruning(o *manifest.Object) bool {
	return deployer.HasFluxSetting(o.Node, deployer.FluxPrefix+"prune", "disabled") || deployer.IsIgnoredByFlux(o.Node)
}

// ownerOfNamespace names the owner of a namespace. It returns "" if no owner other than the Kustomization is known.
func ownerOfNamespace(cluster *gitops.Cluster, o gitops.Object, name string) string {
	if owner := systemNamespaces[name]; owner != "" || destinationOf(o) != "" {
		return owner
	}
	all := cluster.All(reftable.Namespace)
	i := slices.IndexFunc(all, func(other gitops.Object) bool {
		by := other.Unit.Deployer
		isOwn := by != nil && *by.Resource() == *o.Resource()
		return other.Name() == name && other.Unit.Cluster == o.Unit.Cluster && !isOwn
	})
	switch {
	case i >= 0 && all[i].Unit.Deployer != nil:
		return all[i].Unit.Deployer.Resource().String()
	case i >= 0:
		return all[i].Unit.Name
	case name == o.Namespace():
		return "whoever made it for this Kustomization"
	}
	return ""
}
