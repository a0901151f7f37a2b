package unit

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// SourceMap leads from built text back to what its author can change. It is safe for concurrent use.
type SourceMap interface {
	Locate(at Field) finding.Location
}

// MapFunc is a function that serves as a SourceMap.
type MapFunc func(at Field) finding.Location

// Locate implements SourceMap.
func (f MapFunc) Locate(at Field) finding.Location { return f(at) }

// Field is a span of built text, and the YAML node at that span if there is one.
type Field struct {
	Span yamltext.Span
	// Object is nil if the document cannot be read. Steps lead from it to the node.
	Object *manifest.Object
	Steps  []yamlnode.Step
	// InText is the part of the node's text that is meant, if that text was read as YAML of its own.
	InText yamltext.Span
	// Inner is the field within that YAML, if it could be parsed.
	// A source map that cannot trace it locates the whole text instead.
	Inner *Field
	// FaultyPart is what is wrong with the field, if it is located for a finding.
	FaultyPart finding.FieldPart
}

// FieldAt returns the field at a path in an object.
func FieldAt(object *manifest.Object, steps []yamlnode.Step) Field {
	return Field{Span: object.Location(steps).Span, Object: object, Steps: steps}
}

// FieldOf returns the field that a finding points at. parsed is the document that the finding is in.
func FieldOf(f finding.Finding, parsed *manifest.Parsed) Field {
	location := f.NodeLocation()
	at := Field{Span: location.Span, FaultyPart: f.FaultyPart()}
	if location.Object != (yamlnode.Position{}) {
		at.Object = parsed.ObjectAt(location.Object)
	}
	if at.Object != nil {
		at.Steps = at.Object.Index.Steps(location.Path, at.Object.Node)
	}
	return at
}

// IsAboutKey reports whether the fault is the key's, so that no value can be to blame.
func (at Field) IsAboutKey() bool { return at.FaultyPart == finding.OfKey }

// AsWritten returns the field's location in its own text, which is right for a file that was not built.
func (at Field) AsWritten() finding.Location {
	if at.Object == nil {
		return finding.LocationOf(at.Span)
	}
	return at.Object.Location(at.Steps)
}

// IsBuilt reports whether a source is a builder's text, and not a file as it was written.
func (b Built) IsBuilt(source *yamltext.Source) bool { return b.Maps[source] != nil }

// MapOf returns the source map of one of the sources. For a file that was not built, it leads to the file itself.
func (b Built) MapOf(source *yamltext.Source) SourceMap {
	if sourceMap := b.Maps[source]; sourceMap != nil {
		return sourceMap
	}
	return MapFunc(Field.AsWritten)
}

// Locate returns the location where the author of a built field can change it.
func (b Built) Locate(at Field) finding.Location { return b.MapOf(at.Span.Document.Source).Locate(at) }

// LocateKey returns the location where the key of a built node is written.
func (b Built) LocateKey(built *manifest.Object, n *yaml.Node) finding.Location {
	at := FieldAt(built, built.Steps(n))
	at.FaultyPart = finding.OfKey
	return b.Locate(at).OfKey()
}

// Original returns a built object as it is written in its file, or nil if no file has it.
func (b Built) Original(built *manifest.Object) *manifest.Object {
	start := b.Locate(FieldAt(built, nil)).Span
	if start.Document == nil {
		return nil
	}
	for _, original := range manifest.Parse(start.Document).Objects {
		if original.Kind == built.Kind && original.Location(nil).Span.From == start.From {
			return original
		}
	}
	return nil
}
