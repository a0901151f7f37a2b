package order

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// excuses say that a need is not to be reported after all. They may be slow, since only a circle's needs are asked.
var excuses = []func(*deployment, cause) bool{
	(*deployment).isHookOrder,
	(*deployment).mayBeConditional,
	(*deployment).mayHaveOwnStage,
}

func (d *deployment) excusedIn(circle []*need) *need {
	for _, n := range circle {
		if n.why != nil && slices.ContainsFunc(excuses, func(excuse func(*deployment, cause) bool) bool { return excuse(d, n.cause) }) {
			return n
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

// mayBeConditional holds if a chart was rendered with a CRD at hand. It may make the custom resource only then.
func (*deployment) mayBeConditional(c cause) bool {
	isOutsideCharts := func(s source) bool { return s.entry != nil && s.unit.ChartName == "" }
	return c.at == nil && c.target.Kind != "Namespace" && c.by.Unit().ChartName != "" && slices.ContainsFunc(c.sources, isOutsideCharts)
}

// mayHaveOwnStage holds if kustomize-controller is told to apply further kinds ahead of the rest.
func (d *deployment) mayHaveOwnStage(c cause) bool {
	return c.why == dryRun && c.at != nil && slices.ContainsFunc(d.cluster.Units, func(u *unit.Unit) bool {
		return u.Mentions("--custom-apply-stage-kinds")
	})
}
