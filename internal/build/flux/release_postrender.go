package flux

import (
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// strategy is a value of postRenderStrategy, which says how hooks go through the post-renderers.
type strategy string

const (
	combined strategy = "combined"
	separate strategy = "separate"
	noHooks  strategy = "nohooks"
)

// firstCombinedMinor is the minor version of Flux 2 from which combined is the default.
const firstCombinedMinor = 9

// strategy returns the release's own strategy, or else the default of the cluster's Flux.
// Flux is assumed to be 2.9 or later, unless it is known to be older.
func (r *releaseBuilder) strategy() (_ strategy, isAssumed bool) {
	switch own := strategy(yamlnode.Text(r.Spec("postRenderStrategy"))); {
	case own == combined, own == separate, own == noHooks:
		return own, false
	case r.fluxPredates(firstCombinedMinor) || r.hasGate(helm3Defaults):
		return noHooks, false
	}
	return combined, true
}

// postRender follows BuildPostRenderers in helm-controller, and renderResources in Helm. The files of crds/ bypass the
// post-renderers. The rendering includes every hook, since the post-renderers see even the hooks that never run,
// and may change which objects are hooks.
func (r *releaseBuilder) postRender(input *load.Input, rendered unit.Built, hasAllValues bool) (unit.Built, error) {
	isInCRDs := func(source *yamltext.Source) bool { return rendered.ChartCRDs[source] }
	crds := rendered.OnlyObjects().Without(func(source *yamltext.Source) bool { return !isInCRDs(source) })
	templates := rendered.Without(isInCRDs)
	templates.Findings = nil // so that any findings below are those of the post-renderers

	strategy, isAssumed := r.strategy()
	built, err := r.applyStrategy(input, templates, strategy, hasAllValues)
	if refusals := finding.Errors(built.Findings); err == nil && isAssumed && refusals != nil {
		earlier, err := r.applyStrategy(input, templates, noHooks, hasAllValues)
		if err == nil && finding.Errors(earlier.Findings) == nil {
			built = unit.Merge(earlier, unit.Built{Findings: asUnchecked(refusals, onlyFrom29)})
		}
	}
	built = withoutDocuments(built, r.isDisabledHook)
	return unit.Merge(unit.Built{Findings: rendered.Findings}, r.onlyCRDs(crds), built), err
}

// onlyFrom29 ends the message of an error that only Flux 2.9 and later have. concludeHookErrors decides on it.
const onlyFrom29 = "; that holds from Flux 2.9 on, which also passes hooks through kustomize"

func asUnchecked(faults []finding.Finding, reason string) (unchecked []finding.Finding) {
	for _, f := range faults {
		unchecked = append(unchecked, f.WithRule(finding.Unchecked).WithMessage(f.Message()+reason))
	}
	return unchecked
}

// applyStrategy sends the ordinary objects and the hooks through the post-renderers, as a strategy says.
func (r *releaseBuilder) applyStrategy(
	input *load.Input, built unit.Built, strategy strategy, hasAllValues bool,
) (unit.Built, error) {
	hasRenderers := !yamlnode.IsEmpty(r.Spec("postRenderers"))
	if built.Missing != unit.TheBuild && (hasAllValues || hasRenderers) {
		refusals := r.checkIdentities(built, strategy)
		if !hasAllValues {
			refusals = asUnchecked(refusals, "; the values that are not at hand may change that")
		}
		if refusals != nil {
			built = unit.Merge(built, unit.Failed(refusals...))
		}
	}
	changesObjects := hasRenderers || !yamlnode.IsEmpty(r.Spec("commonMetadata"))
	if !changesObjects || strategy == combined || !hasDocument(built, isHook) {
		return r.transform(input, built, hasAllValues)
	}
	hooks := withoutDocuments(built.OnlyObjects(), func(body []byte) bool { return !isHook(body) })
	ordinary, err := r.transform(input, withoutDocuments(built, isHook), hasAllValues)
	if err == nil && strategy == separate && ordinary.Missing != unit.TheBuild {
		hooks, err = r.transform(input, hooks, hasAllValues)
	}
	return unit.Merge(ordinary, hooks), err
}

// transform applies each post-renderer in turn, and then the commonMetadata.
func (r *releaseBuilder) transform(input *load.Input, built unit.Built, hasAllValues bool) (_ unit.Built, err error) {
	for _, renderer := range yamlnode.Items(r.Spec("postRenderers")) {
		added := pick(yamlnode.Get(renderer, "kustomize"), "patches", "images")
		if built.Missing == unit.TheBuild || yamlnode.IsEmpty(added) {
			continue
		}
		request := kustomize.Request{Added: added, Locate: r.Locator(renderer), IsPartial: !hasAllValues}
		if built, err = kustomize.Transform(input, built, request); err != nil {
			return built, err
		}
	}
	return withCommonMetadata(r.Object, built), nil
}
