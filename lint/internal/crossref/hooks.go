package crossref

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var hookOrder = &finding.Rule{
	Name: "helm/hook-order", Severity: finding.Warning,
	Reason: "A Job or Pod hook of Helm or Argo CD needs an object that is only made after it, so the first install waits in vain.",
	Remedy: "Make that object a hook too, with a lower weight or wave, or run the hook later.",
}

// examineHookOrder is for the hooks that their tool waits for. It makes any other and goes on.
func (x *examination) examineHookOrder(n need, targets []*index.Entry) {
	switch e := x.entry; {
	case n.strength != reftable.Strong || e.Kind != "Job" && e.Kind != "Pod":
	case e.Unit().Apply.ByArgoCD:
		x.examineSyncOrder(n, targets)
	default:
		x.examineInstallOrder(n, targets)
	}
}

func (x *examination) examineSyncOrder(n need, targets []*index.Entry) {
	own := syncOf(x.entry)
	isThere := func(target *index.Entry) bool {
		return target.Unit() != x.entry.Unit() || syncOf(target).IsSkipped || !syncOf(target).Follows(own)
	}
	if own.IsHook && own.Phase() != "" && !slices.ContainsFunc(targets, isThere) {
		help := "make it a " + own.Phase() + " hook of the same or an earlier wave, or run this one later"
		if own.Phase() == syncOf(targets[0]).Phase() {
			help = "give it the same or an earlier wave"
		}
		x.report(hookOrder, n.name.at, help, "Argo CD makes %s %q only after this %s hook", n.kind.Kind, n.name.text, own.Phase())
	}
}

func (x *examination) examineInstallOrder(n need, targets []*index.Entry) {
	e := x.entry
	for _, event := range []string{hook.PreInstall, hook.PostInstall} {
		isThere := func(target *index.Entry) bool { return isThereFor(e, target, event) }
		if hookOf(e).At(event) && !slices.ContainsFunc(targets, isThere) {
			help := "make it a " + event + " hook with a lower helm.sh/hook-weight, or run this one later"
			x.report(hookOrder, n.name.at, help, "%s %q is only made after this %s hook", n.kind.Kind, n.name.text, event)
			return
		}
	}
}

func isThereFor(e, target *index.Entry, event string) bool {
	targetHook := hookOf(target)
	switch {
	case target.Unit() != e.Unit():
		return true
	case event == hook.PostInstall && (targetHook == nil || targetHook.At(hook.PreInstall)):
		return true
	}
	// Of two with one weight and name, Helm makes what a pod needs first.
	return targetHook.At(event) && !targetHook.Follows(hookOf(e))
}

// hookOf is nil unless Helm makes the object apart from the rest.
func hookOf(e *index.Entry) *hook.Hook { return index.FactOf[*hook.Hook](e) }

func syncOf(e *index.Entry) hook.Sync { return index.FactOf[hook.Sync](e) }
