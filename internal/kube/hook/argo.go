package hook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// The annotations by which an object tells Argo CD when to apply it, and when to delete it again.
const (
	ArgoAnnotation   = "argocd.argoproj.io/hook"
	ArgoWave         = "argocd.argoproj.io/sync-wave"
	ArgoDeletePolicy = "argocd.argoproj.io/hook-delete-policy"
)

// syncPhases are the phases of a sync, in their order.
var syncPhases = []string{"PreSync", mainPhase, "PostSync", failPhase}

const (
	// mainPhase is the phase in which ordinary objects are applied.
	mainPhase = "Sync"
	failPhase = "SyncFail"
	skip      = "Skip"
)

// ArgoHooks are the valid values of ArgoAnnotation, and ArgoDeletePolicies those of ArgoDeletePolicy.
var (
	ArgoHooks          = slices.Concat(syncPhases, []string{skip, "PreDelete", "PostDelete"})
	ArgoDeletePolicies = []string{"BeforeHookCreation", "HookSucceeded", "HookFailed"}
)

// helmToArgo maps the Helm hooks and delete policies that Argo CD supports to Argo CD's own.
// Argo CD does not distinguish an install from an upgrade.
var helmToArgo = map[string]string{
	PreInstall:             "PreSync",
	"pre-upgrade":          "PreSync",
	PostInstall:            "PostSync",
	"post-upgrade":         "PostSync",
	"pre-delete":           "PreDelete",
	"post-delete":          "PostDelete",
	"before-hook-creation": "BeforeHookCreation",
	"hook-succeeded":       "HookSucceeded",
	"hook-failed":          "HookFailed",
}

// Sync says when Argo CD applies an object. The zero value is that of an object without annotations.
type Sync struct {
	// IsHook is set if the object is created in certain phases, or when its Application is deleted,
	// and is not kept in sync.
	IsHook bool
	// IsSkipped is set if Argo CD is told not to apply the object.
	IsSkipped bool
	// IsIgnored is set for a Helm hook that Argo CD never runs, such as a test.
	IsIgnored bool
	// IsRecreated is set if the hook from an earlier sync is deleted before the new one is applied.
	IsRecreated bool

	// hookPhase is the first phase in which the hook runs, or "" if there is none.
	hookPhase string
	wave      int
}

// SyncOf reads an object's Argo CD annotations, and falls back on its Helm annotations.
func SyncOf(o *manifest.Object) Sync {
	if o.Get("metadata", "annotations") == nil {
		return Sync{}
	}
	hasArgoHook := o.Get("metadata", "annotations", ArgoAnnotation) != nil
	hasHelmHook := !slices.Contains([]string{"", "crd-install"}, o.Annotation(Annotation))
	helmHooks := translated(o, Annotation)
	named := slices.DeleteFunc(SplitList(o.Annotation(ArgoAnnotation)), func(name string) bool {
		return name != skip && !slices.Contains(syncPhases, name)
	})
	if len(named) == 0 {
		named = helmHooks
	}
	var s Sync
	s.IsSkipped = len(named) > 0 && !slices.ContainsFunc(named, func(name string) bool { return name != skip })
	s.IsHook = !s.IsSkipped && (hasArgoHook || hasHelmHook)
	s.IsIgnored = s.IsHook && !hasArgoHook && len(helmHooks) == 0
	s.IsRecreated = s.IsHook && isRecreated(o)
	if i := slices.IndexFunc(syncPhases, func(phase string) bool { return slices.Contains(named, phase) }); i >= 0 {
		s.hookPhase = syncPhases[i]
	}
	var err error
	if s.wave, err = strconv.Atoi(o.Annotation(ArgoWave)); err != nil {
		s.wave = weightOf(o)
	}
	return s
}

// isRecreated is false only for a hook that is deleted when it fails, and at no other time.
func isRecreated(o *manifest.Object) bool {
	policies := append(SplitList(o.Annotation(ArgoDeletePolicy)), translated(o, "helm.sh/hook-delete-policy")...)
	has := func(policy string) bool { return slices.Contains(policies, policy) }
	return !has("HookFailed") || has("BeforeHookCreation") || has("HookSucceeded")
}

// translated returns the items of a Helm annotation under Argo CD's names. It drops those that Argo CD lacks.
func translated(o *manifest.Object, annotation string) (names []string) {
	for _, name := range SplitList(o.Annotation(annotation)) {
		if word := helmToArgo[name]; word != "" {
			names = append(names, word)
		}
	}
	return names
}

// SplitList splits an annotation at its commas, as Argo CD does.
func SplitList(annotation string) (items []string) {
	for item := range strings.SplitSeq(annotation, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Phase returns the first phase of a sync in which the object is applied, or "" if no sync applies it.
func (s Sync) Phase() string {
	if s.IsHook || s.IsSkipped {
		return s.hookPhase
	}
	return mainPhase
}

// IsInSuccessfulSync reports whether a sync in which nothing fails applies the object.
func (s Sync) IsInSuccessfulSync() bool { return s.Phase() != "" && s.Phase() != failPhase }

// Wave identifies a group of objects that Argo CD applies together, before it waits for them to be healthy.
type Wave struct {
	Phase  string
	Number int
}

// Wave returns the first wave in which the object is applied.
func (s Sync) Wave() Wave { return Wave{s.Phase(), s.wave} }

func (w Wave) String() string {
	if w.Phase == mainPhase {
		return "wave " + strconv.Itoa(w.Number)
	}
	return w.Phase + " wave " + strconv.Itoa(w.Number)
}

// Compare orders two objects by their waves.
func (s Sync) Compare(other Sync) int {
	rank := func(s Sync) int { return slices.Index(syncPhases, s.Phase()) }
	return cmp.Or(cmp.Compare(rank(s), rank(other)), cmp.Compare(s.wave, other.wave))
}

// Follows reports whether Argo CD applies this object only once another one is healthy, or in no sync at all.
func (s Sync) Follows(other Sync) bool { return s.Phase() == "" || s.Compare(other) > 0 }
