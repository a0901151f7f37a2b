package flux

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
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

// firstCombinedMinor is the release of Flux 2 from which combined is the default.
const firstCombinedMinor = 9

// strategy is the release's own, or else the default of the cluster's Flux. That is assumed to be 2.9, unless it is known to be older.
func (r *helmReleaseBuilder) strategy() (_ strategy, isAssumed bool) {
	switch own := strategy(yamlnode.Text(r.Spec("postRenderStrategy"))); {
	case own == combined, own == separate, own == noHooks:
		return own, false
	case r.fluxPredates(firstCombinedMinor) || r.hasGate(helm3Defaults):
		return noHooks, false
	}
	return combined, true
}

// postRender follows BuildPostRenderers in helm-controller, and renderResources in Helm. Flux applies crds/ apart from all that.
// The rendering has every hook, since the post-renderers see even those that never run, and may change which are hooks.
func (r *helmReleaseBuilder) postRender(input *load.Input, rendered unit.Built, hasAllValues bool) (unit.Built, error) {
	crds := rendered.OnlyObjects().Without(func(source *yamltext.Source) bool { return !rendered.ChartCRDs[source] })
	templates := rendered.Without(func(source *yamltext.Source) bool { return rendered.ChartCRDs[source] })
	templates.Findings = nil // to tell them from those of the post-renderers

	strategy, isAssumed := r.strategy()
	built, err := r.passThrough(input, templates, strategy, hasAllValues)
	if refusals := finding.Errors(built.Findings); err == nil && isAssumed && refusals != nil {
		earlier, err := r.passThrough(input, templates, noHooks, hasAllValues)
		if err == nil && finding.Errors(earlier.Findings) == nil {
			built = unit.Merge(earlier, unit.Built{Findings: asUnchecked(refusals, onlyFrom29)})
		}
	}
	return unit.Merge(unit.Built{Findings: rendered.Findings}, r.onlyCRDs(crds), withoutDocuments(built, r.isIdleHook)), err
}

// onlyFrom29 ends the message of a fault that an earlier Flux does not have. withHookFaults decides what becomes of it.
const onlyFrom29 = "; that holds from Flux 2.9 on, which also passes hooks through kustomize"

func asUnchecked(faults []finding.Finding, reason string) (unchecked []finding.Finding) {
	for _, f := range faults {
		unchecked = append(unchecked, f.WithRule(finding.Unchecked).WithMessage(f.Message()+reason))
	}
	return unchecked
}

// passThrough does what Flux does with kustomize.
func (r *helmReleaseBuilder) passThrough(input *load.Input, built unit.Built, strategy strategy, hasAllValues bool) (unit.Built, error) {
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

func (r *helmReleaseBuilder) transform(input *load.Input, built unit.Built, hasAllValues bool) (_ unit.Built, err error) {
	for _, renderer := range yamlnode.Items(r.Spec("postRenderers")) {
		added := pick(yamlnode.Get(renderer, "kustomize"), "patches", "patches", "images", "images")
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

// onlyCRDs leaves out the other objects of crds/, as applyCRDs in helm-controller does.
func (r *helmReleaseBuilder) onlyCRDs(crds unit.Built) unit.Built {
	if !hasDocument(crds, isNoCRD) || r.fluxPredates(8) {
		return crds
	}
	kept := withoutDocuments(crds, isNoCRD)
	for _, document := range manifest.NewBatch(crds.Sources...).Documents {
		if !isNoCRD(document.Body()) {
			continue
		}
		for _, o := range manifest.Parse(document).Objects {
			object := gitops.Object{Object: o, Unit: &unit.Unit{Built: crds}}
			f := object.Unchecked(o.Get("kind"), "Flux leaves this %s out, since it applies only the CRDs of crds/", o.Kind)
			kept.Findings = append(kept.Findings, f.WithHelp("move it to templates/"))
		}
	}
	return kept
}

func isNoCRD(body []byte) bool {
	if bytes.Contains(body, []byte("\nkind: "+manifest.CRDKind.Kind)) { // it is large, and need not be parsed
		return false
	}
	objects := objectsIn(body)
	return len(objects) > 0 && !slices.ContainsFunc(objects, func(o *manifest.Object) bool { return o.GroupKind() == manifest.CRDKind })
}

func objectsIn(body []byte) []*manifest.Object {
	return manifest.NewBatch(&yamltext.Source{Text: body}).Objects()
}

func hasDocument(built unit.Built, holds func(body []byte) bool) bool {
	return slices.ContainsFunc(manifest.NewBatch(built.Sources...).Documents, func(d *yamltext.Document) bool { return holds(d.Body()) })
}

// withoutDocuments empties some documents.
func withoutDocuments(built unit.Built, unwanted func(body []byte) bool) unit.Built {
	if !hasDocument(built, unwanted) {
		return built
	}
	return step{
		change: func(body []byte, _ func() gitops.Object) []byte {
			if unwanted(body) {
				return nil
			}
			return body
		},
		locate: func(_ unit.Field, _ *yaml.Node, location finding.Location) finding.Location { return location },
	}.apply(built)
}
