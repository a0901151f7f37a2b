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
func (m *sourceMap) Locate(at unit.Field) finding.Location {
	location := finding.Location{File: m.root.path} // a line of the built text would be of no use
	if at.Object != nil {
		location = m.location(subject{built: at.Object, source: m.sourceOf(at.Object), fault: at.Fault, inner: at.Inner}, at.Steps)
	}
	return m.root.asOriginOf(location)
}

func (m *sourceMap) location(s subject, steps []yamlnode.Step) finding.Location {
	if location, found := m.locationInPatchedSelector(s, steps); found {
		return location
	}
	if m.isInSource(s, steps) {
		return m.locationInSource(s, steps)
	}
	if location, found := m.locationInPatch(s, steps, brings); found {
		return location
	}
	if location, found := m.locationInSettings(s, steps); found {
		return location
	}
	if len(steps) > 1 && steps[0].Key() != "metadata" && isKeyOfName(steps[len(steps)-1].Key()) {
		if location, found := m.locationInPatch(s, steps, m.renamer.gives); found {
			location.Exact = false
			return location
		}
	}
	if s.source != nil {
		location := m.locationInSource(s, steps)
		location.Exact = false
		return location
	}
	if kustomization, generator := m.generator(s.built); generator != nil {
		return inexact(kustomization, kustomization.Steps(generator))
	}
	return finding.Location{File: m.root.path}
}

// locationInSource goes on through the source map of a chart, if that made the object.
func (m *sourceMap) locationInSource(s subject, steps []yamlnode.Step) finding.Location {
	steps = m.renamer.follow(s.source, s.source.Node, steps)
	at := unit.Field{Object: s.source, Steps: steps, Fault: s.fault, Inner: s.inner}
	location := at.AsWritten()
	at.Span = location.Span
	if m.handed != nil {
		return m.handed.Locate(at)
	}
	for _, r := range m.releases {
		if slices.Contains(r.built.Sources, at.Span.Document.Source) {
			return r.built.Locate(at)
		}
	}
	return location
}

// inexact is a place that only leads to the built field, and does not spell it out.
func inexact(o *manifest.Object, steps []yamlnode.Step) finding.Location {
	location := o.Location(steps)
	location.Exact = false
	return location
}

func (m *sourceMap) isInSource(s subject, steps []yamlnode.Step) bool {
	return s.source != nil && (len(steps) == 0 || m.renamer.leadTo(s.source, s.source.Node, steps, brings) != nil)
}

func (m *sourceMap) locationInPatch(s subject, steps []yamlnode.Step, isMadeFrom likeness) (location finding.Location, ok bool) {
	for _, exact := range []bool{true, false} {
		for _, p := range slices.Backward(m.patches()) {
			if len(steps) == 0 || !p.isFor(s, exact) {
				continue
			}
			if inPatch := p.find(m.renamer, steps, exact, isMadeFrom); inPatch != nil {
				return p.vouchedFor(p.locationOfFault(s, inPatch)), true
			}
		}
	}
	return location, false
}

// vouchedFor lets the lines of a file of JSON 6902 operations be shown, which is no object and so could be anything.
func (p patch) vouchedFor(location finding.Location) finding.Location {
	if p.inline == nil && yamlnode.IsList(p.Node) && !secret.MayBeIn(p.Tree.Document.Body()) {
		location.Secrecy = finding.Public
	}
	return location
}

// locationInPatchedSelector blames the patch that changed one of a selector's labels, since a selector fails as a whole.
func (m *sourceMap) locationInPatchedSelector(s subject, steps []yamlnode.Step) (location finding.Location, found bool) {
	if len(steps) == 0 || !strings.HasSuffix(strings.ToLower(steps[len(steps)-1].Key()), "selector") {
		return location, false
	}
	yamlnode.Walk(steps[len(steps)-1].Node(), func(_ string, n *yaml.Node) bool {
		if !found && n.Kind == yaml.ScalarNode && !m.isInSource(s, s.built.Steps(n)) {
			location, found = m.locationInPatch(s, s.built.Steps(n), brings)
		}
		return !found
	})
	location.Exact = false
	return location, found
}
