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

// source is one way in which a cluster gets an object.
type source struct {
	// event is nil if the object is there from the start.
	event *event
	unit  *unit.Unit
	// entry is the object, or what it is made from. It is nil if the unit brings the object unseen.
	entry *index.Entry
}

// follow gives the needs of an object's links.
func (d *deployment) follow(e *index.Entry, readers []reader) []*need {
	return d.needsOf([]*index.Entry{e}, running, readers...)
}

// needsOf has one need for each target of some objects' links, which is that of the first.
// The reason is for a link that has none of its own.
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
		return d.needFrom(d.sourcesOf(l.target), e, l)
	}
	return d.needFrom(d.sourcesOfNamed(e, l), e, l)
}

// needFrom takes what has no source to be made elsewhere. Whether it is, is for the rules of references.
func (d *deployment) needFrom(sources []source, e *index.Entry, l link) *need {
	n := &need{cause: cause{by: e, link: l, sources: sources}}
	if !slices.ContainsFunc(sources, func(s source) bool { return s.event == nil }) {
		for _, s := range sources {
			n.anyOf = append(n.anyOf, s.event)
		}
	}
	return n
}

func (d *deployment) sourceOf(e *index.Entry, isToBeReady bool) source {
	if isToBeReady {
		return source{d.ready(e), e.Unit(), e}
	}
	return source{d.applied[e], e.Unit(), e}
}

func (d *deployment) sourcesOfNamed(e *index.Entry, l link) (sources []source) {
	target := l.target
	isItself := target.GroupKind == e.GroupKind() && target.Name == e.Name && target.Namespace == e.KnownNamespace()
	isInstalled := index.IsWellKnown(target.Kind, target.Namespace, target.Name) ||
		target.Group == deployer.FluxSources && deployer.IsBootstrap(target.Kind, target.Namespace, target.Name)
	if isInstalled || isItself && l.why == healthCheck {
		return nil
	}
	for _, found := range d.all.Find(target.Kind, target.Name, target.Namespace) {
		if found.Group == target.Group {
			sources = append(sources, d.sourceOf(found, l.isToBeReady))
		}
	}
	for _, maker := range d.makersOf(e, target) {
		sources = append(sources, d.sourceOf(maker, true))
	}
	return sources
}

// makersOf lists the objects from which a controller makes what an object needs.
func (d *deployment) makersOf(e *index.Entry, target index.Ref) (makers []*index.Entry) {
	if target.Kind == "ExternalArtifact" {
		for _, generator := range d.all.Find(deployer.ArtifactGenerator.Kind, index.Any, target.Namespace) {
			for _, artifact := range yamlnode.Items(generator.Object().Get("spec", "artifacts")) {
				if yamlnode.TextAt(artifact, "name") == target.Name {
					makers = append(makers, generator)
				}
			}
		}
	}
	if target.GroupKind == reftable.Secret {
		for _, p := range d.all.Resolve(e, target).Provisions {
			if slices.Contains(secretMakers, p.Maker.Kind) {
				makers = append(makers, p.Maker)
			}
		}
	}
	return makers
}

// secretMakers say for sure which Secret they make. For any other kind that is a guess.
var secretMakers = []string{"ExternalSecret", "ClusterExternalSecret", "SealedSecret", "Certificate"}
