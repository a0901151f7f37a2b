package check

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
)

// ApplyMode returns how the object reaches the server. The object's annotations take precedence over its unit's mode,
// and the unit's mode over the user's setting.
func (s *Subject) ApplyMode() unit.ApplyMode {
	mode := cmp.Or(s.apply.Mode, s.Cluster.ApplyMode)
	switch {
	case s.hasSyncOption("Replace=true"):
		return unit.Replacing
	case s.hasSyncOption("ServerSideApply=true") && mode != unit.Replacing:
		return unit.ServerSide
	case s.hasSyncOption("ServerSideApply=false") && mode != unit.Replacing:
		return unit.ClientSide
	}
	return mode
}

// IsAppliedByArgoCD reports whether an Application applies the object.
func (s *Subject) IsAppliedByArgoCD() bool { return s.apply.ByArgoCD }

// IsHook reports whether the object is a Helm or Argo CD hook, which is created separately from the rest of its unit.
func (s *Subject) IsHook() bool { return s.isHelmHook() || hook.SyncOf(s.Object).IsHook }

// isHelmHook reports whether Helm runs the object as a hook. Argo CD interprets Helm's annotations in its own way.
func (s *Subject) isHelmHook() bool {
	return !s.IsAppliedByArgoCD() && s.Annotation(hook.Annotation) != ""
}

// ApplyEffect describes what applying an object does when the cluster already has it.
type ApplyEffect struct {
	// Replaces means that the object only has to be valid as a new object, not as an update.
	// For example, Flux's force setting deletes the existing object if the update is refused.
	Replaces bool
	// AlwaysRecreates means that the object is deleted before it is applied, or gets a new name each time.
	AlwaysRecreates bool
	// IsForced means that the object is replaced because the server would refuse it as an update.
	IsForced bool
}

// ApplyEffect works out the effect of applying the object from its annotations and its unit.
func (s *Subject) ApplyEffect() ApplyEffect {
	isFreshHook := s.isHelmHook() || hook.SyncOf(s.Object).IsRecreated
	isForceReplaced := s.hasSyncOption("Force=true") && s.ApplyMode() == unit.Replacing
	if isFreshHook || s.Name() == "" || isForceReplaced {
		return ApplyEffect{Replaces: true, AlwaysRecreates: true}
	}
	isRecreatedIfRefused := s.apply.Recreates || deployer.HasFluxSetting(s.Node, deployer.FluxPrefix+"force", "enabled")
	return ApplyEffect{Replaces: isRecreatedIfRefused}
}

func (s *Subject) hasSyncOption(option string) bool {
	return slices.Contains(hook.SplitList(s.Annotation(deployer.ArgoSyncOptions)), option)
}
