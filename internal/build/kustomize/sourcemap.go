package kustomize

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// sourceMap leads from a built object back to the file that brought a field in.
// Kustomize can only say which file an object came from, so the field is looked
// for there, then in the patches, and then in the kustomizations.
type sourceMap struct {
	*build
	printed output
	renamer renamer

	// These are worked out on first use, since most builds have no finding.
	patches func() []patch
	byKind  func() map[string][]*manifest.Object
	origins func() []string
}

// newSourceMap is for one of the texts of an output: its own, or one of a call.
func newSourceMap(b *build, printed output, part func(output) output) *sourceMap {
	m := &sourceMap{build: b, printed: part(printed), renamer: b.layers}
	m.patches = sync.OnceValue(func() []patch { return flatMap(b.layers, (*layer).patches) })
	m.byKind = sync.OnceValue(m.indexResources)
	m.origins = sync.OnceValue(func() []string { return part(m.askForOrigins()).origins })
	return m
}

// subject is a built object, and the one that it was made from if there is one.
type subject struct {
	built, source *manifest.Object
	fault         finding.Fault
	inner         *unit.Field
}

// Locate implements unit.SourceMap.
func (m *sourceMap) Locate(at unit.Field) finding.Place {
	place := finding.Place{File: m.root.path} // a line of the built text would be of no use
	if at.Object != nil {
		place = m.place(subject{built: at.Object, source: m.sourceOf(at.Object), fault: at.Fault, inner: at.Inner}, at.Steps)
	}
	return m.root.asOriginOf(place)
}

func (m *sourceMap) place(s subject, steps []yamlnode.Step) finding.Place {
	if place, found := m.placeInPatchedSelector(s, steps); found {
		return place
	}
	if m.isInSource(s, steps) {
		return m.placeInSource(s, steps)
	}
	if place, found := m.placeInPatch(s, steps, brings); found {
		return place
	}
	if place, found := m.placeInSettings(s, steps); found {
		return place
	}
	if len(steps) > 1 && steps[0].Key() != "metadata" && isKeyOfName(steps[len(steps)-1].Key()) {
		if place, found := m.placeInPatch(s, steps, m.renamer.gives); found {
			place.Exact = false
			return place
		}
	}
	if s.source != nil {
		place := m.placeInSource(s, steps)
		place.Exact = false
		return place
	}
	if kustomization, generator := m.generator(s.built); generator != nil {
		return inexact(kustomization, kustomization.Steps(generator))
	}
	return finding.Place{File: m.root.path}
}

// placeInSource goes on through the source map of a chart, if that made the object.
func (m *sourceMap) placeInSource(s subject, steps []yamlnode.Step) finding.Place {
	steps = m.renamer.follow(s.source, s.source.Node, steps)
	at := unit.Field{Object: s.source, Steps: steps, Fault: s.fault, Inner: s.inner}
	place := at.AsWritten()
	at.Span = place.Span
	if m.handed != nil {
		return m.handed.Locate(at)
	}
	for _, r := range m.releases {
		if slices.Contains(r.built.Sources, at.Span.Document.Source) {
			return r.built.Locate(at)
		}
	}
	return place
}

// inexact is a place that only leads to the built field, and does not spell it out.
func inexact(o *manifest.Object, steps []yamlnode.Step) finding.Place {
	place := o.Place(steps)
	place.Exact = false
	return place
}

func (m *sourceMap) isInSource(s subject, steps []yamlnode.Step) bool {
	return s.source != nil && (len(steps) == 0 || m.renamer.leadTo(s.source, s.source.Node, steps, brings) != nil)
}

func (m *sourceMap) placeInPatch(s subject, steps []yamlnode.Step, isMadeFrom likeness) (place finding.Place, ok bool) {
	for _, exact := range []bool{true, false} {
		for _, p := range slices.Backward(m.patches()) {
			if len(steps) == 0 || !p.isFor(s, exact) {
				continue
			}
			if inPatch := p.find(m.renamer, steps, exact, isMadeFrom); inPatch != nil {
				return p.vouchedFor(p.placeOfFault(s, inPatch)), true
			}
		}
	}
	return place, false
}

// vouchedFor lets the lines of a file of JSON 6902 operations be shown, which is no object and so could be anything.
func (p patch) vouchedFor(place finding.Place) finding.Place {
	if p.inline == nil && yamlnode.IsList(p.Node) && !secret.MayBeIn(p.Tree.Document.Body()) {
		place.Secrecy = finding.Public
	}
	return place
}

// placeInPatchedSelector blames the patch that changed one of a selector's labels, since a selector fails as a whole.
func (m *sourceMap) placeInPatchedSelector(s subject, steps []yamlnode.Step) (place finding.Place, found bool) {
	if len(steps) == 0 || !strings.HasSuffix(strings.ToLower(steps[len(steps)-1].Key()), "selector") {
		return place, false
	}
	yamlnode.Walk(steps[len(steps)-1].Node(), func(_ string, n *yaml.Node) bool {
		if !found && n.Kind == yaml.ScalarNode && !m.isInSource(s, s.built.Steps(n)) {
			place, found = m.placeInPatch(s, s.built.Steps(n), brings)
		}
		return !found
	})
	place.Exact = false
	return place, found
}
