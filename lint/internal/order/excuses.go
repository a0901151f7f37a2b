package order

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// excuses say that a need is not to be reported after all. They may be slow, since only a circle's needs are asked.
var excuses = []func(*deployment, cause) bool{
	(*deployment).isHookOrder,
	(*deployment).mayBeConditional,
	(*deployment).mayHaveOwnStage,
	(*deployment).isInstalledByHelmfile,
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
	return c.target.GroupKind == manifest.CRDKind && c.at == nil && c.by.Unit().AsksForKinds
}

// mayHaveOwnStage holds if kustomize-controller is told to apply further kinds ahead of the rest.
func (d *deployment) mayHaveOwnStage(c cause) bool {
	return c.why == dryRun && c.at != nil && slices.ContainsFunc(d.cluster.Units, func(u *unit.Unit) bool {
		return u.Mentions("--custom-apply-stage-kinds")
	})
}

// isInstalledByHelmfile holds for what a release brings that a helmfile has too, as is usual for starting a cluster.
func (*deployment) isInstalledByHelmfile(c cause) bool {
	return c.at == nil && slices.ContainsFunc(c.sources, func(s source) bool {
		by := s.unit.Deployer
		return by != nil && s.unit.IsInHelmfile != nil && s.unit.IsInHelmfile(by.Name())
	})
}

// isInBootstrapFiles holds for an object that is also in a file which no controller applies, and which is for starting.
func (d *deployment) isInBootstrapFiles(c cause) bool {
	isCopy := func(e *index.Entry) bool {
		isTarget := e.Name == c.target.Name || definedBy(e) == c.target
		return isTarget && strings.Contains(strings.ToLower(e.File()), "bootstrap")
	}
	return c.why != dependency && slices.ContainsFunc(d.cluster.Loose().Named(c.target.GroupKind, index.Any), isCopy)
}
