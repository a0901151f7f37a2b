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
	renames renameTracker

	// These are computed on first use, since most builds have no finding.
	patches func() []patch
	byKind  func() map[string][]*manifest.Object
	origins func() []string
}

// newSourceMap returns the map for one text of an output. part selects it: the whole, or a call's input or output.
func newSourceMap(b *build, printed output, part func(output) output) *sourceMap {
	m := &sourceMap{build: b, printed: part(printed), renames: b.layers}
	m.patches = sync.OnceValue(func() []patch { return flatMap(b.layers, (*layer).patches) })
	m.byKind = sync.OnceValue(m.indexResources)
	m.origins = sync.OnceValue(func() []string { return part(m.buildWithOrigins()).origins })
	return m
}

// subject is the built object in which a field is to be located, and the object that it was made from, if any.
type subject struct {
	built, source *manifest.Object
	fault         finding.FieldPart
	inner         *unit.Field
}

// Locate implements unit.SourceMap.
func (m *sourceMap) Locate(at unit.Field) finding.Location {
	location := finding.Location{File: m.root.path} // a line of the built text would be of no use
	if at.Object != nil {
		s := subject{built: at.Object, source: m.sourceOf(at.Object), fault: at.FaultyPart, inner: at.Inner}
		location = m.locateField(s, at.Steps)
	}
	return m.root.withOrigin(location)
}

// locateField finds the text that gave a built field its value, or else the nearest text that leads to the field.
func (m *sourceMap) locateField(s subject, steps []yamlnode.Step) finding.Location {
	if location, found := m.locateInPatchedSelector(s, steps); found {
		return location
	}
	if m.isInSource(s, steps) {
		return m.locateInSource(s, steps)
	}
	if location, found := m.locateInPatch(s, steps, isSameValue); found {
		return location
	}
	if location, found := m.locateInSettings(s, steps); found {
		return location
	}
	if len(steps) > 1 && steps[0].Key() != "metadata" && isKeyOfName(steps[len(steps)-1].Key()) {
		if location, found := m.locateInPatch(s, steps, m.renames.isSameButRenamed); found {
			location.Exact = false
			return location
		}
	}
	if s.source != nil {
		location := m.locateInSource(s, steps)
		location.Exact = false
		return location
	}
	if kustomization, generator := m.generator(s.built); generator != nil {
		return inexact(kustomization, kustomization.Steps(generator))
	}
	return finding.Location{File: m.root.path}
}

// locateInSource finds a field in the source object. If a chart made that object, it follows the chart's source map.
func (m *sourceMap) locateInSource(s subject, steps []yamlnode.Step) finding.Location {
	steps = m.renames.follow(s.source, s.source.Node, steps)
	at := unit.Field{Object: s.source, Steps: steps, FaultyPart: s.fault, Inner: s.inner}
	location := at.AsWritten()
	at.Span = location.Span
	if m.givenObjects != nil {
		return m.givenObjects.Locate(at)
	}
	for _, r := range m.releases {
		if slices.Contains(r.built.Sources, at.Span.Document.Source) {
			return r.built.Locate(at)
		}
	}
	return location
}

// inexact returns the location of text that only leads to the built field, and does not spell it out.
func inexact(o *manifest.Object, steps []yamlnode.Step) finding.Location {
	location := o.Location(steps)
	location.Exact = false
	return location
}

// isInSource reports whether the source object already has the built field, with the same value.
func (m *sourceMap) isInSource(s subject, steps []yamlnode.Step) bool {
	if s.source == nil {
		return false
	}
	return len(steps) == 0 || m.renames.findSource(s.source, s.source.Node, steps, isSameValue) != nil
}

// locateInPatch finds the last patch that sets a built field. It prefers patches that name the object exactly.
func (m *sourceMap) locateInPatch(
	s subject, steps []yamlnode.Step, isMadeFrom nodeMatcher,
) (location finding.Location, ok bool) {
	for _, exact := range []bool{true, false} {
		for _, p := range slices.Backward(m.patches()) {
			if len(steps) == 0 || !p.isFor(s, exact) {
				continue
			}
			if inPatch := p.find(m.renames, steps, exact, isMadeFrom); inPatch != nil {
				return p.markPublic(p.locateFault(s, inPatch)), true
			}
		}
	}
	return location, false
}

// markPublic lets reports show the lines of a file of JSON 6902 operations, if it cannot hold a secret.
// Such a file is not an object, and so would be hidden otherwise.
func (p patch) markPublic(location finding.Location) finding.Location {
	if p.inline == nil && yamlnode.IsList(p.Node) && !secret.MayBeIn(p.Tree.Document.Body()) {
		location.Secrecy = finding.Public
	}
	return location
}

// locateInPatchedSelector finds the patch that changed one of a selector's labels.
// A selector fails as a whole, so that patch is the likeliest cause.
func (m *sourceMap) locateInPatchedSelector(
	s subject, steps []yamlnode.Step,
) (location finding.Location, found bool) {
	if len(steps) == 0 || !strings.HasSuffix(strings.ToLower(steps[len(steps)-1].Key()), "selector") {
		return location, false
	}
	yamlnode.Walk(steps[len(steps)-1].Node(), func(_ string, n *yaml.Node) bool {
		if !found && n.Kind == yaml.ScalarNode && !m.isInSource(s, s.built.Steps(n)) {
			location, found = m.locateInPatch(s, s.built.Steps(n), isSameValue)
		}
		return !found
	})
	location.Exact = false
	return location, found
}
