package order

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// controllers add the stages in which each applies a unit, and then the event at which its deployer is ready.
// What a FluxInstance makes is there from the start, since nothing runs without it.
var controllers = map[schema.GroupKind]func(*rollout){
	deployer.FluxKustomization: (*rollout).addFluxStages,
	deployer.ResourceSet:       (*rollout).addFluxStages,
	deployer.HelmRelease:       (*rollout).addHelmStages,
	deployer.Application:       (*rollout).addWaves,
	deployer.ApplicationSet:    func(r *rollout) { r.apply(r.objects, nil) },
}

func (r *rollout) spec(keys ...string) *yaml.Node {
	return yamlnode.Get(r.unit.Deployer.Get("spec"), keys...)
}

// fluxDefinitions are the kinds that Flux applies first. Then come those whose names end in Class, and then the rest.
var fluxDefinitions = []schema.GroupKind{
	manifest.CRDKind,
	reftable.Namespace,
	{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"},
	{Group: "storage.k8s.io", Kind: "CSIDriver"},
}

// addFluxStages follows ApplyAllStaged in fluxcd/pkg/ssa. Nothing of a stage is applied until all of it passes a dry run.
func (r *rollout) addFluxStages() {
	var stages [3][]*index.Entry
	for _, e := range r.objects {
		switch {
		case slices.Contains(fluxDefinitions, e.GroupKind()):
			stages[0] = append(stages[0], e)
		case strings.HasSuffix(e.Kind, "Class"):
			stages[1] = append(stages[1], e)
		default:
			stages[2] = append(stages[2], e)
		}
	}
	for _, objects := range stages {
		switch {
		case r.spec("steps") != nil: // a ResourceSet's steps are each applied apart
			r.apply(objects, nil)
		case len(objects) > 0:
			r.apply(objects, func() []*need { return r.toAdmit(objects, dryRun, kindOf, namespaceOf, lookedUpFor) })
		}
	}
	if yamlnode.IsTrue(r.spec("wait")) {
		r.then(func() []*need { return r.toBeReady(r.objects) })
	} else if r.deployer != nil && r.spec("healthChecks") != nil {
		r.goals = append(r.goals, r.then(func() []*need { return r.follow(r.deployer, healthChecks) }))
	}
}

// addHelmStages follows Helm's install, which must know every kind of a stage before it makes any object of that.
func (r *rollout) addHelmStages() {
	var crds, before, main, after []*index.Entry
	for _, e := range r.objects {
		switch h := index.FactOf[*hook.Hook](e); {
		case r.unit.ChartCRDs[e.Document.Source]:
			crds = append(crds, e)
		case h == nil:
			main = append(main, e)
		case h.At(hook.PreInstall):
			before = append(before, e)
		case h.At(hook.PostInstall):
			after = append(after, e)
		}
	}
	r.apply(slices.Concat(crds, before), nil)
	r.apply(main, func() []*need { return append(r.toAdmit(main, install, kindOf), r.toBeReady(jobsIn(before))...) })
	awaited := slices.Clone(main)
	if yamlnode.IsTrue(r.spec("install", "disableWait")) {
		awaited = nil
	} else if yamlnode.IsTrue(r.spec("install", "disableWaitForJobs")) {
		awaited = slices.DeleteFunc(awaited, func(e *index.Entry) bool { return e.Kind == "Job" })
	}
	// Helm 3 waits for no custom resource.
	awaited = slices.DeleteFunc(awaited, func(e *index.Entry) bool { return strings.Contains(e.Group, ".") })
	ready := r.then(func() []*need { return r.toBeReady(awaited) })
	if len(after) > 0 {
		for _, e := range after {
			r.applied[e] = ready
		}
		r.then(func() []*need { return r.toBeReady(jobsIn(after)) })
	}
}

// jobsIn gives the hooks that are waited for.
func jobsIn(hooks []*index.Entry) []*index.Entry {
	return slices.DeleteFunc(slices.Clone(hooks), func(e *index.Entry) bool { return !isJob(e) })
}

func isJob(e *index.Entry) bool { return e.Kind == "Job" || e.Kind == "Pod" }

func syncOf(e *index.Entry) hook.Sync { return index.FactOf[hook.Sync](e) }

// addWaves follows Sync in gitops-engine. It applies what it can of a wave, and goes on once all of that is healthy.
func (r *rollout) addWaves() {
	objects := slices.DeleteFunc(slices.Clone(r.objects), func(e *index.Entry) bool { return !syncOf(e).IsInGoodSync() })
	slices.SortStableFunc(objects, func(a, b *index.Entry) int { return syncOf(a).Compare(syncOf(b)) })
	r.then(func() []*need { return r.toPassArgoDryRun(objects) })
	var toGoOn func() []*need
	for _, wave := range group.By(objects, func(e *index.Entry) hook.Wave { return syncOf(e).Wave() }) {
		r.apply(wave, toGoOn)
		toGoOn = func() []*need { return append(r.toAdmit(wave, syncWave, kindOf, namespaceOf), r.toBeReady(wave)...) }
	}
	r.then(toGoOn)
	r.advanceDefinitions(objects)
}

// advanceDefinitions moves a CRD or a Namespace to the wave of the first object that needs it, as Argo CD does.
func (r *rollout) advanceDefinitions(objects []*index.Entry) {
	if len(objects) == 0 || r.applied[objects[0]] == r.applied[objects[len(objects)-1]] {
		return
	}
	firstNeeded := map[index.Ref]*event{}
	for _, e := range objects {
		if earlier := firstNeeded[definedBy(e)]; earlier != nil {
			r.applied[e] = earlier
		}
		for _, ref := range []index.Ref{crdOf(e.GroupKind()), namespaceRef(e.ScopedNamespace())} {
			if firstNeeded[ref] == nil {
				firstNeeded[ref] = r.applied[e]
			}
		}
	}
}

// toPassArgoDryRun has the kinds that must be known before the first wave: those that another unit defines.
func (r *rollout) toPassArgoDryRun(objects []*index.Entry) []*need {
	const skips = "SkipDryRunOnMissingResource=true"
	if r.hasSyncOption(skips) {
		return nil
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(e *index.Entry) bool {
		sources := r.sourcesOf(crdOf(e.GroupKind()))
		return len(sources) == 0 || slices.ContainsFunc(sources, func(s source) bool { return s.unit == r.unit }) ||
			e.Document.Mentions(skips)
	})
	return r.toAdmit(objects, argoDryRun, kindOf)
}

func (r *rollout) hasSyncOption(option string) bool {
	return slices.Contains(yamlnode.Texts(r.spec("syncPolicy", "syncOptions")), option)
}

// createsNamespace reports whether the controller makes the unit's namespace, if that is not there.
func (r *rollout) createsNamespace() bool {
	return yamlnode.IsTrue(r.spec("install", "createNamespace")) || r.hasSyncOption("CreateNamespace=true")
}

func namespaceRef(name string) index.Ref { return index.Ref{GroupKind: reftable.Namespace, Name: name} }

// crdOf stands for a CRD by the kind that it defines, since only the CRD itself tells its plural.
func crdOf(kind schema.GroupKind) index.Ref {
	return index.Ref{GroupKind: manifest.CRDKind, Namespace: kind.Group, Name: kind.Kind}
}

// definedBy is zero unless the object is a CRD or a Namespace.
func definedBy(e *index.Entry) index.Ref {
	switch {
	case e.Definition != nil && e.Definition.CRD != nil:
		return crdOf(e.Definition.GroupKind)
	case e.GroupKind() == reftable.Namespace:
		return namespaceRef(e.Name)
	}
	return index.Ref{}
}
