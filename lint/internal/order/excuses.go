package order

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// excuses say that a need is not to be reported after all. They may be slow, since only a circle's needs are asked.
var excuses = []func(*deployment, cause) bool{
	(*deployment).isHookOrder,
	(*deployment).mayBeConditional,
	(*deployment).mayHaveOwnStage,
	(*deployment).isIgnoredByFlux,
	(*deployment).isSetUpByHand,
	(*deployment).isInBootstrapFiles,
}

func (d *deployment) excusedIn(circle []*need) *need {
	for _, n := range circle {
		for _, isExcused := range excuses {
			if n.why != nil && isExcused(d, n.cause) {
				return n
			}
		}
	}
	return nil
}

// isHookOrder holds for what helm/hook-order reports: a hook that needs an object of its own unit.
func (*deployment) isHookOrder(c cause) bool {
	isHook := syncOf(c.by).IsHook || index.FactOf[*hook.Hook](c.by) != nil
	isBeside := func(s source) bool { return s.unit == c.by.Unit() && s.entry.Kind == c.target.Kind }
	return c.why == running && isHook && isJob(c.by) && c.target.Group == "" && slices.ContainsFunc(c.sources, isBeside)
}

// mayBeConditional holds for a custom resource of a chart that may make it only where its CRD is.
func (*deployment) mayBeConditional(c cause) bool {
	return c.isForCRD() && c.by.Unit().AsksForKinds
}

// mayHaveOwnStage holds if kustomize-controller is told to apply further kinds ahead of the rest.
func (d *deployment) mayHaveOwnStage(c cause) bool {
	return c.why == dryRun && c.at != nil && slices.ContainsFunc(d.cluster.Units, func(u *unit.Unit) bool {
		return u.Mentions("--custom-apply-stage-kinds")
	})
}

// isIgnoredByFlux holds if either object is left to others, so that Flux neither tries it nor makes it.
func (*deployment) isIgnoredByFlux(c cause) bool {
	isIgnored := func(e *index.Entry) bool {
		if e == nil || e.Unit().Deployer == nil || e.Unit().Deployer.GroupKind() != deployer.FluxKustomization {
			return false
		}
		return deployer.IsIgnoredByFlux(e.Object().Node)
	}
	isLeftOut := func(s source) bool { return isIgnored(s.entry) }
	return c.why != dependency && (isIgnored(c.by) || slices.ContainsFunc(c.sources, isLeftOut))
}

// isSetUpByHand holds for what a helmfile, a script or the like makes too, as is usual for starting a cluster.
func (*deployment) isSetUpByHand(c cause) bool {
	isSetUp := c.by.Unit().IsSetUp
	if isSetUp == nil || c.why == dependency {
		return false
	}
	isInstalled := func(name string) bool { return isSetUp(deployer.HelmRelease.Kind, name) }
	return isSetUp(c.target.Kind, c.target.Name) || slices.ContainsFunc(releasesBringing(c), isInstalled)
}

// releasesBringing has the names of the releases and charts from which the wanted object may come.
func releasesBringing(c cause) (names []string) {
	for _, s := range c.sources {
		if by := s.unit.Deployer; by != nil && s.unit != c.by.Unit() && by.GroupKind() != deployer.FluxKustomization {
			names = append(names, by.Name(), s.unit.ChartName)
		}
	}
	if c.isForCRD() {
		names = append(names, chartsDefining(kindDefinedBy(c.target))...)
	}
	return names
}

// isInBootstrapFiles holds for an object that is also in a file which no controller applies, and which is for starting.
func (d *deployment) isInBootstrapFiles(c cause) bool {
	isCopy := func(e *index.Entry) bool {
		isTarget := e.Name == c.target.Name || definedBy(e) == c.target
		return isTarget && strings.Contains(strings.ToLower(e.File()), "bootstrap")
	}
	return c.why != dependency && slices.ContainsFunc(d.cluster.Loose().Named(c.target.GroupKind, index.Any), isCopy)
}
