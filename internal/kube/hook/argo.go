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
	// mainPhase has the ordinary objects.
	mainPhase = "Sync"
	failPhase = "SyncFail"
	skip      = "Skip"
)

// ArgoHooks are the names that Argo CD knows in its own annotation, and ArgoDeletePolicies its policies.
var (
	ArgoHooks          = slices.Concat(syncPhases, []string{skip, "PreDelete", "PostDelete"})
	ArgoDeletePolicies = []string{"BeforeHookCreation", "HookSucceeded", "HookFailed"}
)

// inArgo has Argo CD's word for each of Helm's that it reads. It cannot tell an install from an upgrade.
var inArgo = map[string]string{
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
	// IsHook says that the object is made for some phases, or for its Application's deletion, and is not kept in sync.
	IsHook bool
	// IsSkipped says that Argo CD is told to leave the object to others.
	IsSkipped bool
	// IsIgnored says that it is a hook of Helm's for which Argo CD has no time, such as a test.
	IsIgnored bool
	// IsRecreated says that the hook of an earlier sync is deleted before the next is applied.
	IsRecreated bool

	// hookPhase is the first phase that has the hook. It is empty if none does.
	hookPhase string
	wave      int
}

// SyncOf reads Argo CD's annotations, and Helm's where those say nothing.
func SyncOf(o *manifest.Object) Sync {
	if o.Get("metadata", "annotations") == nil {
		return Sync{}
	}
	own, helms := Listed(o.Annotation(ArgoAnnotation)), translated(o, Annotation)
	hasOwn := o.Get("metadata", "annotations", ArgoAnnotation) != nil
	named := slices.DeleteFunc(own, func(name string) bool { return name != skip && !slices.Contains(syncPhases, name) })
	if len(named) == 0 {
		named = helms
	}
	s := Sync{IsSkipped: len(named) > 0 && !slices.ContainsFunc(named, func(name string) bool { return name != skip })}
	s.IsHook = !s.IsSkipped && (hasOwn || !slices.Contains([]string{"", "crd-install"}, o.Annotation(Annotation)))
	s.IsIgnored = s.IsHook && !hasOwn && len(helms) == 0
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
	policies := append(Listed(o.Annotation(ArgoDeletePolicy)), translated(o, "helm.sh/hook-delete-policy")...)
	has := func(policy string) bool { return slices.Contains(policies, policy) }
	return !has("HookFailed") || has("BeforeHookCreation") || has("HookSucceeded")
}

// translated gives the items of one of Helm's annotations in Argo CD's words, less those that it has none for.
func translated(o *manifest.Object, annotation string) (names []string) {
	for _, name := range Listed(o.Annotation(annotation)) {
		if word := inArgo[name]; word != "" {
			names = append(names, word)
		}
	}
	return names
}

// Listed splits an annotation at its commas, as Argo CD does.
func Listed(annotation string) (items []string) {
	for item := range strings.SplitSeq(annotation, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Phase is the first phase of a sync in which the object is applied. It is empty if no sync applies it.
func (s Sync) Phase() string {
	if s.IsHook || s.IsSkipped {
		return s.hookPhase
	}
	return mainPhase
}

// IsInGoodSync reports whether a sync in which nothing fails applies the object.
func (s Sync) IsInGoodSync() bool { return s.Phase() != "" && s.Phase() != failPhase }

// Wave is the objects that Argo CD applies before it waits for any.
type Wave struct {
	Phase  string
	Number int
}

// Wave is the first that has the object.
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
