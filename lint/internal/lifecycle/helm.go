package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// helmRelease follows applyCRDs and reconcileDelete of helm-controller, and Helm's upgrade and uninstall.
type helmRelease struct{ baseController }

func (h helmRelease) WhyPaused() string { return h.whySuspended() }

func (h helmRelease) WhyNotCreated(o *manifest.Object) string {
	return cmp.Or(
		h.reasonIfDeployer(h.unit.IsChartCRD(o) && h.crdPolicy() == "Skip", "has upgrade.crds: Skip"),
		reasonIf(isSkippedByUpgrade(hook.Of(o)), "an upgrade does not run this hook"),
	)
}

// isSkippedByUpgrade reports whether a hook does not run on an upgrade. Flux runs a release's tests after each one.
func isSkippedByUpgrade(h *hook.Hook) bool {
	return h != nil && !slices.ContainsFunc([]string{"pre-upgrade", "post-upgrade", "test", "test-success"}, h.At)
}

// WhyNotUpdated depends on how the release is applied. The policy Create leaves an existing CRD alone only with
// client-side apply. With server-side apply it updates the CRD.
func (h helmRelease) WhyNotUpdated(o *manifest.Object) string {
	onlyCreates := h.unit.IsChartCRD(o) && h.crdPolicy() == "Create" && h.upgradesOnClient()
	return cmp.Or(h.WhyNotCreated(o), h.reasonIfDeployer(onlyCreates, "lacks upgrade.crds: CreateReplace"))
}

// crdPolicy returns upgrade.crds. Flux's docs give Skip as the default, but its code has Create.
func (h helmRelease) crdPolicy() string {
	return cmp.Or(yamlnode.TextAt(h.spec, "upgrade", "crds"), "Create")
}

func (h helmRelease) upgradesOnClient() bool {
	setting := cmp.Or(yamlnode.TextAt(h.spec, "upgrade", "serverSideApply"), "auto")
	return setting == "disabled" || setting == "auto" && h.unit.Apply.Mode != unit.ServerSide
}

func (helmRelease) WhyNotPruned(o Applied) string { return whyHelmKeeps(o) }

func (h helmRelease) WhyOrphaned(o Applied) string { return cmp.Or(h.whySuspended(), whyHelmKeeps(o)) }

func whyHelmKeeps(o Applied) string {
	isLeftHook := o.Annotation(hook.Annotation) != "" && !isDeletedOnSuccess(o.Object)
	return cmp.Or(
		reasonIf(o.IsChartCRD, "Helm deletes nothing of crds/"),
		keptByPolicy(o.Object),
		reasonIf(isLeftHook, "Helm does not delete a hook"),
	)
}

func keptByPolicy(o *manifest.Object) string {
	const key = "helm.sh/resource-policy"
	return reasonIf(o.Annotation(key) == "keep", "it has "+key+": keep")
}

// isDeletedOnSuccess reports whether a hook is deleted once it has run.
func isDeletedOnSuccess(o *manifest.Object) bool {
	return strings.Contains(o.Annotation("helm.sh/hook-delete-policy"), "hook-succeeded") ||
		strings.Contains(o.Annotation(hook.ArgoDeletePolicy), "HookSucceeded")
}

// WhyReinstalled says why Flux uninstalls a release before it installs the new state, as in ReleaseTargetChanged.
func WhyReinstalled(before, after *unit.Unit) string {
	if !IsRelease(before) || !IsRelease(after) {
		return ""
	}
	was, now := targetOf(before), targetOf(after)
	strategy := yamlnode.TextAt(after.Deployer.Node, "spec", "upgrade", "chartNameChangeStrategy")
	upgradesInPlace := strategy == "InPlaceUpdate"
	changed := cmp.Or(
		reasonIf(was.namespace != now.namespace, "target namespace"),
		reasonIf(was.storage != now.storage, "storage namespace"),
		reasonIf(was.name != now.name, "name"),
		reasonIf(was.chart != now.chart && was.chart != "" && now.chart != "" && !upgradesInPlace, "chart"),
	)
	return reasonIf(changed != "", "its release's "+changed+" changes, so Flux uninstalls it first")
}

// IsRelease reports whether a HelmRelease deploys a unit.
func IsRelease(u *unit.Unit) bool {
	return u.Deployer != nil && u.Deployer.GroupKind() == deployer.HelmRelease
}

// releaseTarget identifies an installation of a chart. The chart is empty if it is not known.
type releaseTarget struct{ name, namespace, storage, chart string }

func targetOf(u *unit.Unit) releaseTarget {
	release := u.Deployer
	storage := yamlnode.TextAt(release.Node, "spec", "storageNamespace")
	return releaseTarget{
		name:      deployer.ReleaseName(release.Node),
		namespace: u.Namespace,
		storage:   cmp.Or(storage, release.Namespace(), u.Parent.Namespace),
		chart:     u.ChartName,
	}
}
