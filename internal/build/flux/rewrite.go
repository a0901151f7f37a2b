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

// step is something that a controller does to each object after a build.
type step struct {
	// change gives a document's new text. It calls read only if it needs the document parsed.
	change func(body []byte, read func() gitops.Object) []byte
	// locate is asked only about the documents that have changed. It says where the author can change a field of the
	// new text. It gets the same field in the old text, or else its nearest parent there, and where that was written.
	locate func(after unit.Field, before *yaml.Node, location finding.Location) finding.Location
}

// apply changes a build's text, and keeps the way back to what its authors wrote.
func (s step) apply(built unit.Built) unit.Built {
	earlier := &unit.Unit{Built: built}
	return built.Transform(func(old *yamltext.Source) (*yamltext.Source, unit.SourceMap) {
		batch, indices := manifest.NewBatch(old), map[int]int{}
		read := func(i int) gitops.Object {
			parsed := batch.Keep(i)
			if len(parsed.Objects) != 1 {
				return gitops.Object{Object: manifest.Data(parsed.Tree), Unit: earlier}
			}
			return gitops.Object{Object: parsed.Objects[0], Unit: earlier}
		}
		changed := &yamltext.Source{Name: old.Name, SortsAs: old.SortsAs}
		for i, document := range batch.Documents {
			changed.Text = append(changed.Text, "---\n"...)
			indices[len(changed.Text)] = i
			changed.Text = append(changed.Text, s.change(document.Body(), func() gitops.Object { return read(i) })...)
			if !bytes.HasSuffix(changed.Text, []byte("\n")) {
				changed.Text = append(changed.Text, '\n')
			}
		}
		return changed, unit.MapFunc(func(at unit.Field) finding.Location {
			return s.locateIn(read(indices[at.Span.Document.Offset()]), at)
		})
	})
}

func (s step) locateIn(old gitops.Object, at unit.Field) finding.Location {
	if old.Node == nil {
		return old.Unit.Locate(unit.Field{Span: old.Tree.FirstSpan()})
	}
	before, steps := old.Node, old.Index.Take(yamlnode.PathOf(at.Steps), old.Node)
	isBroken := at.Object == nil && isUnreadable(at.Span.Document.Body())
	if isBroken {
		steps = old.Steps(valueThatBreaks(old.Tree, at.Span.Document.Body()))
	}
	if len(steps) > 0 {
		before = steps[len(steps)-1].Node()
	}
	location := old.Unit.Locate(unit.Field{Span: old.Location(steps).Span, Object: old.Object, Steps: steps, Fault: at.Fault})
	location.Exact = location.Exact && at.Object != nil && len(steps) == len(at.Steps)
	if bytes.Equal(bytes.TrimSpace(old.Tree.Document.Body()), bytes.TrimSpace(at.Span.Document.Body())) {
		return location
	}
	if isBroken {
		location = location.Noting("the YAML breaks when Flux fills in this value, whose quotes may be lost in the build")
	}
	return s.locate(at, before, location)
}

// valueThatBreaks finds the value whose variables make a document unreadable. The parser may name a line far from it.
// Filling in keeps the lines, so it is on the first line that breaks the document once those up to it are filled in.
func valueThatBreaks(original *yamltext.Tree, filled []byte) *yaml.Node {
	before, after := slices.Collect(bytes.Lines(original.Document.Body())), slices.Collect(bytes.Lines(filled))
	line := sort.Search(min(len(before), len(after))-1, func(i int) bool {
		return isUnreadable(bytes.Join(slices.Concat(after[:i+1], before[i+1:]), nil))
	})
	lineEnd, culprit := len(bytes.Join(before[:line+1], nil)), original.Root
	yamlnode.Walk(original.Root, func(_ string, n *yaml.Node) bool {
		if strings.Contains(n.Value, "${") && original.SpanOf(n).From < lineEnd {
			culprit = n
		}
		return true
	})
	return culprit
}

func isUnreadable(text []byte) bool {
	return slices.ContainsFunc(yamltext.NewText("", text).Documents(), func(d *yamltext.Document) bool { return d.Parse().Root == nil })
}

// withCommonMetadata sets labels and annotations on the objects themselves, and not on their templates.
func withCommonMetadata(o gitops.Object, built unit.Built) unit.Built {
	common := pick(o.Spec("commonMetadata"), "labels", "labels", "annotations", "annotations")
	if yamlnode.IsEmpty(common) {
		return built
	}
	return step{
		change: func(body []byte, read func() gitops.Object) []byte {
			object := read()
			if !yamlnode.IsMapping(object.Get("metadata")) {
				return body
			}
			root := yamlnode.Copy(object.Node)
			metadata := yamlnode.Get(root, "metadata")
			for field, entries := range yamlnode.Entries(common) {
				if !yamlnode.IsMapping(yamlnode.Get(metadata, field)) {
					yamlnode.Set(metadata, field, yamlnode.NewMapping())
				}
				for key, value := range yamlnode.Entries(entries) {
					yamlnode.Set(yamlnode.Get(metadata, field), key, yamlnode.Detach(value))
				}
			}
			return yamlnode.AppendJSON(nil, root)
		},
		locate: func(after unit.Field, _ *yaml.Node, location finding.Location) finding.Location {
			if steps := after.Steps; len(steps) == 3 && steps[0].Key() == "metadata" {
				if set := yamlnode.Get(common, steps[1].Key(), steps[2].Key()); set != nil {
					return o.LocationOf(set)
				}
			}
			return location
		},
	}.apply(built)
}
