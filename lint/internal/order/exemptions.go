package order

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// exemptions are the reasons not to report a need after all. They may be slow, since they run only on a cycle's needs.
var exemptions = []func(*deployment, cause) bool{
	(*deployment).isHookOrder,
	(*deployment).mayBeConditional,
	(*deployment).mayHaveOwnStage,
	(*deployment).isIgnoredByFlux,
	(*deployment).isBootstrappedByHand,
	(*deployment).isInBootstrapFiles,
}

// firstExempt returns the first need in a cycle that is exempt, or nil.
func (d *deployment) firstExempt(cycle []*need) *need {
	for _, n := range cycle {
		for _, isExempt := range exemptions {
			if n.why != nil && isExempt(d, n.cause) {
				return n
			}
		}
	}
	return nil
}

// isHookOrder exempts what the rule helm/hook-order reports: a hook that needs an object of its own unit.
func (*deployment) isHookOrder(c cause) bool {
	isHook := syncOf(c.referrer).IsHook || index.FactOf[*hook.Hook](c.referrer) != nil
	isInSameUnit := func(p provider) bool { return p.unit == c.referrer.Unit() && p.entry.Kind == c.target.Kind }
	isAwaitedHook := c.why == running && isHook && isJob(c.referrer)
	return isAwaitedHook && c.target.Group == "" && slices.ContainsFunc(c.providers, isInSameUnit)
}

// mayBeConditional exempts a custom resource of a chart that may render it only if its CRD exists.
func (*deployment) mayBeConditional(c cause) bool {
	return c.isForCRD() && c.referrer.Unit().AsksForKinds
}

// mayHaveOwnStage exempts a dry run if kustomize-controller is told to apply further kinds ahead of the rest.
func (d *deployment) mayHaveOwnStage(c cause) bool {
	return c.why == dryRun && c.at != nil && slices.ContainsFunc(d.cluster.Units, func(u *unit.Unit) bool {
		return u.Mentions("--custom-apply-stage-kinds")
	})
}

// isIgnoredByFlux exempts a need if Flux is told to ignore either object, so that it neither validates nor creates it.
func (*deployment) isIgnoredByFlux(c cause) bool {
	isIgnored := func(e *index.Entry) bool {
		if e == nil || e.Unit().Deployer == nil || e.Unit().Deployer.GroupKind() != deployer.FluxKustomization {
			return false
		}
		return deployer.IsIgnoredByFlux(e.Object().Node)
	}
	isLeftOut := func(p provider) bool { return isIgnored(p.entry) }
	return c.why != dependency && (isIgnored(c.referrer) || slices.ContainsFunc(c.providers, isLeftOut))
}

// isBootstrappedByHand exempts an object that a helmfile or a script also creates, before any controller runs.
func (*deployment) isBootstrappedByHand(c cause) bool {
	isBootstrapped := c.referrer.Unit().IsBootstrapped
	if isBootstrapped == nil || c.why == dependency {
		return false
	}
	isInstalled := func(name string) bool { return isBootstrapped(deployer.HelmRelease.Kind, name) }
	return isBootstrapped(c.target.Kind, c.target.Name) || slices.ContainsFunc(releasesProviding(c), isInstalled)
}

// releasesProviding lists the names of the releases and charts from which the needed object may come.
func releasesProviding(c cause) (names []string) {
	for _, p := range c.providers {
		owner := p.unit.Deployer
		if owner != nil && p.unit != c.referrer.Unit() && owner.GroupKind() != deployer.FluxKustomization {
			names = append(names, owner.Name(), p.unit.ChartName)
		}
	}
	if c.isForCRD() {
		names = append(names, chartsDefining(kindDefinedBy(c.target))...)
	}
	return names
}

// isInBootstrapFiles exempts an object that is also in a file for bootstrapping, which no controller applies.
func (d *deployment) isInBootstrapFiles(c cause) bool {
	isCopy := func(e *index.Entry) bool {
		isTarget := e.Name == c.target.Name || definedBy(e) == c.target
		return isTarget && strings.Contains(strings.ToLower(e.File()), "bootstrap")
	}
	if c.why == dependency {
		return false
	}
	return slices.ContainsFunc(d.cluster.OutsideClusters().Named(c.target.GroupKind, index.Any), isCopy)
}
