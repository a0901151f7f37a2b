package flux

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// ofInstance returns the installation that a FluxInstance's spec describes.
func (c controller) ofInstance(spec *yaml.Node, locationOf gitops.Locator) installation {
	version := yamlnode.Get(spec, "distribution", "version")
	i := installation{
		minors:   minorsIn(yamlnode.Text(version)),
		location: func() finding.Location { return locationOf(cmp.Or(version, spec)) },
	}
	if yamlnode.IsTrue(yamlnode.Get(spec, "cluster", "multitenant")) {
		i.args = append(i.args, crossNamespaceFlag)
	}
	for _, patch := range yamlnode.Items(yamlnode.Get(spec, "kustomize", "patches")) {
		tree := gitops.FirstTreeIn(yamlnode.TextAt(patch, "patch"))
		if tree != nil && tree.Root != nil && c.isTargetOf(yamlnode.Get(patch, "target"), tree.Root) {
			i.args = append(i.args, argsOfPatch(tree.Root)...)
		}
	}
	return i
}

// argsOfPatch lists the arguments that a patch may set. The operator's own arguments are not known,
// so a patch that replaces or removes any of them is taken to lift the multi-tenant lockdown.
func argsOfPatch(patch *yaml.Node) (args []string) {
	const unlocked = crossNamespaceFlag + "=false"
	for _, container := range yamlnode.Items(yamlnode.Get(patch, "spec", "template", "spec", "containers")) {
		if all := yamlnode.Get(container, "args"); all != nil {
			args = slices.Concat(args, []string{unlocked}, yamlnode.Texts(all))
		}
	}
	for _, operation := range yamlnode.Items(patch) {
		op := yamlnode.TextAt(operation, "op")
		if op == "test" {
			continue
		}
		if op != "add" && strings.Contains(yamlnode.TextAt(operation, "path"), "/args") {
			args = append(args, unlocked)
		}
		args = append(args, yamlnode.Texts(yamlnode.Get(operation, "value"))...)
	}
	return args
}

// isTargetOf reports whether a patch of a FluxInstance applies to the controller's Deployment.
func (c controller) isTargetOf(target, patch *yaml.Node) bool {
	if yamlnode.IsNull(target) {
		return yamlnode.TextAt(patch, "metadata", "name") == string(c)
	}
	labels := yamlnode.TextAt(target, "labelSelector")
	isNegated := strings.Contains(labels, "!=") || strings.Contains(labels, " notin ")
	isForOthers := strings.Contains(labels, "-controller") && strings.Contains(labels, string(c)) == isNegated
	return !isForOthers &&
		deployer.TargetMatches(target, "kind", deploymentKind.Kind) &&
		deployer.TargetMatches(target, "name", string(c))
}
