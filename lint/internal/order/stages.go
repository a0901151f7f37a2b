package order

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// controllers maps each deployer's kind to a function that adds the stages in which it applies a unit, and then the
// event at which the deployer is ready. A FluxInstance has none, since nothing runs before its objects exist.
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

// addFluxStages follows ApplyAllStaged in fluxcd/pkg/ssa. A stage is applied once all of it passes a dry run.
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
			r.apply(objects, func() []*need { return r.needsOf(objects, dryRun, crdLinks, namespaceLinks, podLinks) })
		}
	}
	if yamlnode.IsTrue(r.spec("wait")) {
		r.then(func() []*need { return r.readinessNeeds(r.objects) })
	} else if r.deployer != nil && r.spec("healthChecks") != nil {
		r.goals = append(r.goals, r.then(func() []*need { return r.follow(r.deployer, healthChecks) }))
	}
}

// addHelmStages follows Helm's install, which must know every kind of a stage before it creates any of its objects.
func (r *rollout) addHelmStages() {
	var first, before, main, later []*index.Entry
	for _, e := range r.objects {
		switch h := index.FactOf[*hook.Hook](e); {
		case r.unit.ChartCRDs[e.Document.Source], e.GroupKind() == reftable.Namespace:
			first = append(first, e)
		case h == nil:
			main = append(main, e)
		case h.At(hook.PreInstall):
			before = append(before, e)
		case h.At(hook.PostInstall):
			later = append(later, e)
		}
	}
	r.apply(slices.Concat(first, before), nil)
	r.apply(main, func() []*need {
		return append(r.needsOf(main, install, crdLinks, namespaceLinks), r.readinessNeeds(jobsIn(before))...)
	})
	ready := r.then(func() []*need {
		return r.readinessNeeds(slices.DeleteFunc(slices.Clone(main), r.helmSkipsWaitingFor))
	})
	for _, e := range later {
		r.applied[e] = ready
	}
	r.then(func() []*need { return r.readinessNeeds(jobsIn(later)) })
}

// helmSkipsWaitingFor reports whether an install may end before an object is ready.
// Helm 3 waits for no custom resource.
func (r *rollout) helmSkipsWaitingFor(e *index.Entry) bool {
	return yamlnode.IsTrue(r.spec("install", "disableWait")) || strings.Contains(e.Group, ".") ||
		e.Kind == "Job" && yamlnode.IsTrue(r.spec("install", "disableWaitForJobs"))
}

// jobsIn returns the hooks that Helm waits for.
func jobsIn(hooks []*index.Entry) []*index.Entry {
	return slices.DeleteFunc(slices.Clone(hooks), func(e *index.Entry) bool { return !isJob(e) })
}

func isJob(e *index.Entry) bool { return e.Kind == "Job" || e.Kind == "Pod" }
