package lifecycle

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// kustomization follows apply, prune and finalize of kustomize-controller.
type kustomization struct{ baseController }

func (k kustomization) WhyPaused() string { return k.whySuspended() }

func (b baseController) whySuspended() string {
	return b.reasonIfDeployer(yamlnode.IsTrue(yamlnode.Get(b.spec, "suspend")), "is suspended")
}

func (kustomization) WhyNotCreated(o *manifest.Object) string { return whyFluxIgnores(o) }

func (kustomization) WhyNotUpdated(o *manifest.Object) string { return whyFluxDoesNotUpdate(o) }

func (k kustomization) IgnoredFields(o *manifest.Object) (pointers []string) {
	for _, rule := range yamlnode.Items(yamlnode.Get(k.spec, "ignore")) {
		if isTarget(yamlnode.Get(rule, "target"), o) {
			pointers = append(pointers, yamlnode.Texts(yamlnode.Get(rule, "paths"))...)
		}
	}
	return pointers
}

func (k kustomization) WhyNotPruned(o Applied) string {
	return cmp.Or(k.whyNotPruning(), whyFluxKeeps(o))
}

func (k kustomization) whyNotPruning() string {
	// A value that is neither true nor false may be a variable, and the plan then shows the worse outcome.
	prunes, isKnown := yamlnode.ParseBool(yamlnode.TextAt(k.spec, "prune"))
	return k.reasonIfDeployer(isKnown && !prunes, "has prune: false")
}

func (k kustomization) WhyOrphaned(o Applied) string {
	policy := cmp.Or(yamlnode.TextAt(k.spec, "deletionPolicy"), "MirrorPrune")
	return cmp.Or(
		k.whySuspended(),
		k.reasonIfDeployer(policy == "Orphan", "has deletionPolicy: Orphan"),
		reasonIf(policy == "MirrorPrune", k.whyNotPruning()),
		whyFluxKeeps(o),
	)
}

func whyFluxIgnores(o *manifest.Object) string {
	return cmp.Or(
		reasonIfMarked(o, deployer.FluxPrefix+"reconcile", "disabled"),
		reasonIfMarked(o, deployer.FluxPrefix+"ssa", "Ignore"),
	)
}

func whyFluxDoesNotUpdate(o *manifest.Object) string {
	return cmp.Or(whyFluxIgnores(o), reasonIfMarked(o, deployer.FluxPrefix+"ssa", "IfNotPresent"))
}

func whyFluxKeeps(o Applied) string {
	// Flux reads this setting from the object in the cluster, and never applies an object that it is told to ignore.
	if ignored := whyFluxIgnores(o.Object); ignored != "" {
		return ignored + ", which must be set in the cluster too"
	}
	return reasonIfMarked(o.Object, deployer.FluxPrefix+"prune", "disabled")
}

// isTarget reports whether a selector in kustomize's form matches an object. An absent selector matches all.
func isTarget(target *yaml.Node, o *manifest.Object) bool {
	texts := map[string]string{
		"group":     o.Group,
		"version":   o.Version,
		"kind":      o.Kind,
		"name":      o.Name(),
		"namespace": o.Namespace(),
	}
	for key, text := range texts {
		if !deployer.TargetMatches(target, key, text) {
			return false
		}
	}
	selects := func(key, field string) bool {
		selector, err := labels.Parse(yamlnode.TextAt(target, key))
		return err == nil && selector.Matches(labels.Set(yamlnode.Strings(o.Get("metadata", field))))
	}
	return selects("labelSelector", "labels") && selects("annotationSelector", "annotations")
}

// resourceSet follows Flux Operator's published specification.
type resourceSet struct{ baseController }

func (r resourceSet) WhyPaused() string { return r.whyNotReconciled() }

func (b baseController) whyNotReconciled() string {
	const key = deployer.FluxOperator + "/reconcile"
	return b.reasonIfDeployer(b.unit.Deployer.Annotation(key) == "disabled", "has "+key+": disabled")
}

func (resourceSet) WhyNotPruned(o Applied) string {
	return reasonIfMarked(o.Object, deployer.FluxOperator+"/prune", "disabled")
}

func (r resourceSet) WhyOrphaned(o Applied) string { return r.WhyNotPruned(o) }

type fluxInstance struct{ baseController }

func (f fluxInstance) WhyPaused() string { return f.whyNotReconciled() }

func (fluxInstance) WhyOrphaned(Applied) string {
	return "uninstalling Flux leaves what it has deployed"
}
