package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/hook"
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

// IsHook reports whether Helm or Argo CD makes the object anew for each run.
func (s *Subject) IsHook() bool {
	phase := s.Annotation(argoHook)
	return s.Annotation(hook.Annotation) != "" || phase != "" && phase != "Skip"
}

// Applying says what applying an object does if the cluster has it already.
type Applying struct {
	// Replaces says that the object needs only to be valid as a new one. Flux's force, for one, deletes the earlier
	// state if the update is refused.
	Replaces bool
	// AlwaysRecreates says that the object is deleted before it is applied, or gets a new name each time.
	AlwaysRecreates bool
	// CreatesOnce says that Flux leaves the object alone.
	CreatesOnce bool
}

// Applying rests on the object's annotations and on its unit.
func (s *Subject) Applying() Applying {
	a := Applying{
		AlwaysRecreates: s.IsHook() || s.Name() == "" || s.hasSyncOption("Force=true") && s.ApplyMode() == unit.Replacing,
		CreatesOnce:     s.tellsFlux(fluxPolicy, "IfNotPresent"),
	}
	a.Replaces = a.AlwaysRecreates || a.CreatesOnce || s.apply.Recreates || s.tellsFlux(fluxForce, "enabled")
	return a
}

// tellsFlux reports whether the object has a setting as an annotation or a label, since Flux reads both.
func (s *Subject) tellsFlux(key, value string) bool {
	return strings.EqualFold(s.Annotation(key), value) || strings.EqualFold(yamlnode.TextAt(s.Node, "metadata", "labels", key), value)
}

func (s *Subject) hasSyncOption(option string) bool {
	options := s.Annotation(argoSyncOptions)
	return options != "" && slices.ContainsFunc(strings.Split(options, ","), func(given string) bool { return strings.TrimSpace(given) == option })
}
