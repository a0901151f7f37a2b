package order

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// provider is one way in which a cluster can get an object.
type provider struct {
	// event is nil if the object is there from the start.
	event *event
	unit  *unit.Unit
	// entry is the object, or what it is generated from. It is nil if the unit installs the object without showing it.
	entry *index.Entry
}

// follow returns the needs of an object's links.
func (d *deployment) follow(e *index.Entry, readers []reader) []*need {
	return d.needsOf([]*index.Entry{e}, running, readers...)
}

// needsOf returns one need for each distinct target of some objects' links, blamed on the first link to it.
// why is the reason for a link that has none of its own.
func (d *deployment) needsOf(objects []*index.Entry, why *reason, readers ...reader) (needs []*need) {
	isListed := map[index.Ref]bool{}
	for _, e := range objects {
		for _, l := range read(e, readers) {
			if !isListed[l.target] {
				isListed[l.target] = true
				l.why = cmp.Or(l.why, why)
				needs = append(needs, d.needOf(e, l))
			}
		}
	}
	return needs
}

func (d *deployment) needOf(e *index.Entry, l link) *need {
	if l.at == nil {
		return d.needFrom(d.providersOf(l.target), e, l)
	}
	return d.needFrom(d.providersOfNamed(e, l), e, l)
}

// needFrom returns a need that any of the providers meets. Without a provider, the object is assumed to be created
// elsewhere: checking that is the job of the ref rules.
func (d *deployment) needFrom(providers []provider, e *index.Entry, l link) *need {
	n := &need{cause: cause{referrer: e, link: l, providers: providers}}
	if !slices.ContainsFunc(providers, func(p provider) bool { return p.event == nil }) {
		for _, p := range providers {
			n.anyOf = append(n.anyOf, p.event)
		}
	}
	return n
}

func (d *deployment) providerOf(e *index.Entry, mustBeReady bool) provider {
	if mustBeReady {
		return provider{d.ready(e), e.Unit(), e}
	}
	return provider{d.applied[e], e.Unit(), e}
}

func (d *deployment) providersOfNamed(e *index.Entry, l link) (providers []provider) {
	target := l.target
	isItself := target.GroupKind == e.GroupKind() && target.Name == e.Name && target.Namespace == e.KnownNamespace()
	isInstalled := index.IsWellKnown(target.Kind, target.Namespace, target.Name) ||
		target.Group == deployer.FluxSources && deployer.IsBootstrap(target.Kind, target.Namespace, target.Name)
	if isInstalled || isItself && l.why == healthCheck {
		return nil
	}
	for _, found := range d.all.Find(target.Kind, target.Name, target.Namespace) {
		if found.Group == target.Group {
			providers = append(providers, d.providerOf(found, l.mustBeReady))
		}
	}
	for _, producer := range d.producersOf(e, target) {
		providers = append(providers, d.providerOf(producer, true))
	}
	return providers
}

// producersOf lists the objects from which a controller generates the target that e needs.
func (d *deployment) producersOf(e *index.Entry, target index.Ref) (producers []*index.Entry) {
	if target.Kind == "ExternalArtifact" {
		for _, generator := range d.all.Find(deployer.ArtifactGenerator.Kind, index.Any, target.Namespace) {
			for _, artifact := range yamlnode.Items(generator.Object().Get("spec", "artifacts")) {
				if yamlnode.TextAt(artifact, "name") == target.Name {
					producers = append(producers, generator)
				}
			}
		}
	}
	if target.GroupKind == reftable.Secret {
		for _, g := range d.all.Resolve(e, target).Generated {
			if slices.Contains(secretProducers, g.Producer.Kind) {
				producers = append(producers, g.Producer)
			}
		}
	}
	return producers
}

// secretProducers are the kinds that say for certain which Secret they create. For any other kind that is a guess.
var secretProducers = []string{"ExternalSecret", "ClusterExternalSecret", "SealedSecret", "Certificate"}
