package order

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

func syncOf(e *index.Entry) hook.Sync { return index.FactOf[hook.Sync](e) }

// addWaves follows Sync in gitops-engine. It applies what it can of a wave, and goes on once all of that is healthy.
func (r *rollout) addWaves() {
	objects := slices.DeleteFunc(slices.Clone(r.objects), func(e *index.Entry) bool {
		return !syncOf(e).IsInSuccessfulSync()
	})
	slices.SortStableFunc(objects, func(a, b *index.Entry) int { return syncOf(a).Compare(syncOf(b)) })
	r.then(func() []*need { return r.argoDryRunNeeds(objects) })
	var needsToContinue func() []*need
	for _, wave := range group.By(objects, func(e *index.Entry) hook.Wave { return syncOf(e).Wave() }) {
		r.apply(wave, needsToContinue)
		needsToContinue = func() []*need {
			return append(r.needsOf(wave, syncWave, crdLinks, namespaceLinks), r.readinessNeeds(wave)...)
		}
	}
	r.then(needsToContinue)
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

// argoDryRunNeeds lists the CRDs that must exist before the first wave, which are those that another unit defines.
func (r *rollout) argoDryRunNeeds(objects []*index.Entry) []*need {
	const skips = "SkipDryRunOnMissingResource=true"
	if r.hasSyncOption(skips) {
		return nil
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(e *index.Entry) bool {
		providers := r.providersOf(crdOf(e.GroupKind()))
		isOwn := func(p provider) bool { return p.unit == r.unit }
		return len(providers) == 0 || slices.ContainsFunc(providers, isOwn) || e.Document.Mentions(skips)
	})
	return r.needsOf(objects, argoDryRun, crdLinks)
}

// hasSyncOption reports whether an option is anywhere in the Application's syncOptions, even if that is no list.
func (r *rollout) hasSyncOption(option string) bool {
	return slices.Contains(yamlnode.Texts(r.spec("syncPolicy", "syncOptions")), option)
}
