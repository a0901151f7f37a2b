package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The annotations by which an object tells its deployment tool how to apply it.
const (
	argoHook        = "argocd.argoproj.io/hook"
	argoSyncOptions = "argocd.argoproj.io/sync-options"
	fluxForce       = "kustomize.toolkit.fluxcd.io/force"
	fluxPolicy      = "kustomize.toolkit.fluxcd.io/ssa"
)

// ApplyMode is how the object reaches the server. Its own annotations win over its unit's builder, and that over the user's setting.
func (s *Subject) ApplyMode() unit.ApplyMode {
	mode := cmp.Or(s.Unit.Apply.Mode, s.Scope.ApplyMode)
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

// IsHook reports whether Helm or Argo CD makes the object anew for each run.
func (s *Subject) IsHook() bool {
	phase := s.Annotation(argoHook)
	return s.Annotation(hook.Annotation) != "" || phase != "" && phase != "Skip"
}

// IsAlwaysRecreated reports whether the object is deleted before it is applied, or gets a new name each time.
func (s *Subject) IsAlwaysRecreated() bool {
	return s.IsHook() || s.Name() == "" || s.hasSyncOption("Force=true") && s.ApplyMode() == unit.Replacing
}

// IsCreatedOnce reports whether Flux leaves the object alone if the cluster has it already.
func (s *Subject) IsCreatedOnce() bool {
	return s.tellsFlux(fluxPolicy, "IfNotPresent")
}

// SetPrevious gives the object its earlier state, which may be nil.
// Flux's force deletes that state if the update is refused, so such an object needs only to be valid as a new one.
func (s *Subject) SetPrevious(previous *manifest.Object) {
	if previous == nil {
		return
	}
	if s.IsAlwaysRecreated() || s.IsCreatedOnce() || s.Unit.Apply.Recreates || s.tellsFlux(fluxForce, "enabled") {
		s.Replaced = previous
	} else {
		s.Previous = previous
	}
}

// tellsFlux reports whether the object has a setting as an annotation or a label, since Flux reads both.
func (s *Subject) tellsFlux(key, value string) bool {
	return strings.EqualFold(s.Annotation(key), value) || strings.EqualFold(yamlnode.TextAt(s.Node, "metadata", "labels", key), value)
}

func (s *Subject) hasSyncOption(option string) bool {
	options := s.Annotation(argoSyncOptions)
	return options != "" && slices.ContainsFunc(strings.Split(options, ","), func(given string) bool { return strings.TrimSpace(given) == option })
}
