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
	Reason: "A Job or Pod hook of Helm or Argo CD needs an object that is only made after it, " +
		"so the first install waits in vain.",
	Remedy: "Make that object a hook too, with a lower weight or wave, or run the hook later.",
}

// examineHookOrder checks that a hook's dependency exists by the time the hook runs.
// It covers only Jobs and Pods, since Helm and Argo CD do not wait for any other kind of hook.
func (x *examination) examineHookOrder(d dependency, targets []*index.Entry) {
	switch e := x.entry; {
	case d.strength != reftable.Strong || e.Kind != "Job" && e.Kind != "Pod":
	case e.Unit().Apply.ByArgoCD:
		x.examineSyncOrder(d, targets)
	default:
		x.examineInstallOrder(d, targets)
	}
}

func (x *examination) examineSyncOrder(d dependency, targets []*index.Entry) {
	own := syncOf(x.entry)
	isThere := func(target *index.Entry) bool {
		return target.Unit() != x.entry.Unit() || syncOf(target).IsSkipped || !syncOf(target).Follows(own)
	}
	if own.IsHook && own.Phase() != "" && !slices.ContainsFunc(targets, isThere) {
		help := "make it a " + own.Phase() + " hook of the same or an earlier wave, or run this one later"
		if own.Phase() == syncOf(targets[0]).Phase() {
			help = "give it the same or an earlier wave"
		}
		const message = "Argo CD makes %s %q only after this %s hook"
		x.report(hookOrder, d.name.at, help, message, d.kind.Kind, d.name.text, own.Phase())
	}
}

func (x *examination) examineInstallOrder(d dependency, targets []*index.Entry) {
	e := x.entry
	for _, event := range []string{hook.PreInstall, hook.PostInstall} {
		isThere := func(target *index.Entry) bool { return isThereFor(e, target, event) }
		if hookOf(e).At(event) && !slices.ContainsFunc(targets, isThere) {
			help := "make it a " + event + " hook with a lower helm.sh/hook-weight, or run this one later"
			const message = "%s %q is only made after this %s hook"
			x.report(hookOrder, d.name.at, help, message, d.kind.Kind, d.name.text, event)
			return
		}
	}
}

// isThereFor reports whether target exists by the time Helm runs hook e for an event.
func isThereFor(e, target *index.Entry, event string) bool {
	targetHook := hookOf(target)
	switch {
	case target.Unit() != e.Unit():
		return true
	case event == hook.PostInstall && (targetHook == nil || targetHook.At(hook.PreInstall)):
		return true
	}
	// If two hooks have the same weight and name, Helm creates the one that a pod needs first.
	return targetHook.At(event) && !targetHook.Follows(hookOf(e))
}

// hookOf returns an object's settings as a Helm hook, or nil if it is not one.
func hookOf(e *index.Entry) *hook.Hook { return index.FactOf[*hook.Hook](e) }

func syncOf(e *index.Entry) hook.Sync { return index.FactOf[hook.Sync](e) }
