package flux

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// rewrite is a change that a controller makes to each object after a build.
type rewrite struct {
	// change returns a document's new text. It calls read only if it needs the document parsed.
	change func(body []byte, read func() gitops.Object) []byte
	// locate returns where the author can change a field of the new text. It is called only for changed documents.
	// before is the same field in the old text, or its nearest ancestor there, and location is where that is written.
	locate func(after unit.Field, before *yaml.Node, location finding.Location) finding.Location
}

// apply rewrites a build's text, and extends its source maps to lead back to what the authors wrote.
func (r rewrite) apply(built unit.Built) unit.Built {
	earlier := &unit.Unit{Built: built}
	return built.Transform(func(old *yamltext.Source) (*yamltext.Source, unit.SourceMap) {
		batch := manifest.NewBatch(old)
		indices := map[int]int{} // of the old documents, by the offsets of the new ones
		read := func(i int) gitops.Object {
			parsed := batch.Keep(i)
			if len(parsed.Objects) != 1 {
				return gitops.Object{Object: manifest.WholeTree(parsed.Tree), Unit: earlier}
			}
			return gitops.Object{Object: parsed.Objects[0], Unit: earlier}
		}
		changed := &yamltext.Source{Name: old.Name, SortsAs: old.SortsAs}
		for i, document := range batch.Documents {
			changed.Text = append(changed.Text, "---\n"...)
			indices[len(changed.Text)] = i
			readThis := func() gitops.Object { return read(i) }
			changed.Text = append(changed.Text, r.change(document.Body(), readThis)...)
			if !bytes.HasSuffix(changed.Text, []byte("\n")) {
				changed.Text = append(changed.Text, '\n')
			}
		}
		return changed, unit.MapFunc(func(at unit.Field) finding.Location {
			return r.locateIn(read(indices[at.Span.Document.Offset()]), at)
		})
	})
}

// locateIn locates a field of a rewritten document, given the object as it was before.
func (r rewrite) locateIn(old gitops.Object, at unit.Field) finding.Location {
	if old.Node == nil {
		return old.Unit.Locate(unit.Field{Span: old.Tree.FirstSpan()})
	}
	before := old.Node
	steps := old.Index.Steps(yamlnode.PathOf(at.Steps), old.Node)
	isBroken := at.Object == nil && isUnreadable(at.Span.Document.Body())
	if isBroken {
		steps = old.Steps(valueThatBreaks(old.Tree, at.Span.Document.Body()))
	}
	if len(steps) > 0 {
		before = steps[len(steps)-1].Node()
	}
	oldField := unit.Field{Span: old.Location(steps).Span, Object: old.Object, Steps: steps, FaultyPart: at.FaultyPart}
	location := old.Unit.Locate(oldField)
	location.Exact = location.Exact && at.Object != nil && len(steps) == len(at.Steps)
	if bytes.Equal(bytes.TrimSpace(old.Tree.Document.Body()), bytes.TrimSpace(at.Span.Document.Body())) {
		return location
	}
	if isBroken {
		const note = "the YAML breaks when Flux fills in this value, whose quotes may be lost in the build"
		location = location.WithNote(note)
	}
	return r.locate(at, before, location)
}

// valueThatBreaks finds the value whose variables make a document unreadable, since the parser may name a line far from
// it. Substitution keeps the number of lines. So it searches for the first line at which the document breaks
// if only the lines up to there are substituted.
func valueThatBreaks(original *yamltext.Tree, filled []byte) *yaml.Node {
	before := slices.Collect(bytes.Lines(original.Document.Body()))
	after := slices.Collect(bytes.Lines(filled))
	line := sort.Search(min(len(before), len(after))-1, func(i int) bool {
		return isUnreadable(bytes.Join(slices.Concat(after[:i+1], before[i+1:]), nil))
	})
	lineEnd := len(bytes.Join(before[:line+1], nil))
	culprit := original.Root
	yamlnode.Walk(original.Root, func(_ string, n *yaml.Node) bool {
		if strings.Contains(n.Value, "${") && original.SpanOf(n).From < lineEnd {
			culprit = n
		}
		return true
	})
	return culprit
}

func isUnreadable(text []byte) bool {
	return slices.ContainsFunc(yamltext.NewText("", text).Documents(), func(d *yamltext.Document) bool {
		return d.Parse().Root == nil
	})
}

func objectsIn(body []byte) []*manifest.Object {
	return manifest.NewBatch(&yamltext.Source{Text: body}).Objects()
}

func hasDocument(built unit.Built, matches func(body []byte) bool) bool {
	return slices.ContainsFunc(manifest.NewBatch(built.Sources...).Documents, func(d *yamltext.Document) bool {
		return matches(d.Body())
	})
}

// withoutDocuments replaces the unwanted documents of a build with empty ones.
func withoutDocuments(built unit.Built, unwanted func(body []byte) bool) unit.Built {
	if !hasDocument(built, unwanted) {
		return built
	}
	return rewrite{
		change: func(body []byte, _ func() gitops.Object) []byte {
			if unwanted(body) {
				return nil
			}
			return body
		},
		locate: func(_ unit.Field, _ *yaml.Node, location finding.Location) finding.Location { return location },
	}.apply(built)
}
