package finding

import (
	"slices"
	"strconv"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Location is some text of a file, and what is known about it.
type Location struct {
	// File is the path as the user would type it. Span is zero if the line is not known.
	File string
	Span yamltext.Span
	// Exact says that the field itself is spelt out there, and not only something that leads to it.
	Exact   bool
	Secrecy Secrecy
	// Origin is what built the object from that text, such as a kustomization.
	Origin string
	// Entries gives those by which the Origin includes the file, the innermost first. It may be nil, and may be slow.
	Entries func() []Location
	// TextFile is the file whose whole text the field holds, if a generator read one.
	TextFile string
	// Way has the steps from the text to the object.
	Way Way
	// Templates has the lines of a chart's templates that write the field or include what does.
	Templates []yamltext.Span
	// StandsFor names the pulled or generated text that has the fault, where this place only brings that in. It tells such faults apart.
	StandsFor string
	// Twin is the user's own copy of that text, if the text is from another git ref and its file is the same there.
	Twin *Location
	// Key is where the field's key is typed, if this place has only its value.
	Key *Location
	// Quiet says which findings here are not the user's business: those of a pulled chart that are warnings, or also errors.
	Quiet Severity
	// Revise makes a finding here unchecked if it rests on what the builder had to assume, and gives any other back. It may be nil.
	Revise func(Finding) Finding
	// SecretWords are values from here that a finding must not repeat.
	SecretWords []string
}

// String is the file and the line, for a note.
func (p Location) String() string {
	if p.Span.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Span.Line)
}

// FileRange is the place as an editor underlines it.
func (p Location) FileRange() FileRange {
	return FileRange{File: p.File, Range: Range{Start: p.Span.Start(), End: p.Span.End()}}
}

// InWorkTree is the place's Twin, if it has one.
func (p Location) InWorkTree() Location {
	if p.Twin != nil {
		return *p.Twin
	}
	return p
}

// OfKey is the place for a fault of the field's key.
func (p Location) OfKey() Location {
	if p.Key != nil {
		return *p.Key
	}
	return p
}

// StandingFor makes the user's text stand for pulled text, which the user cannot change.
// The name tells that text from other pulled text, and the note says where it is.
func (p Location) StandingFor(name, note string) Location {
	p.Exact = false
	p.StandsFor = name
	return p.Noting(note)
}

// BroughtInBy moves a place in a file that the user cannot change to the user's entry that brings that file in.
// The note says where the place was.
func (p Location) BroughtInBy(entry Location, note string) Location {
	entry.Exact, entry.TextFile = false, ""
	entry.Key, entry.Twin = nil, nil
	entry.StandsFor += note
	entry.Way = slices.Concat(Way{entry.Note(note)}, p.Way, entry.Way)
	entry.Templates = append(slices.Clip(p.Templates), p.Span) // so that an ignore comment there still counts
	entry.SecretWords = slices.Concat(entry.SecretWords, p.SecretWords)
	entry.Quiet = p.Quiet
	return entry
}

// LocationOf is the place of a span in its own file.
func LocationOf(span yamltext.Span) Location {
	return Location{File: span.Document.Source.Name, Span: span}
}

// Within moves a place in a text value, such as an inline patch, to the file that holds the value.
// The receiver is the value's own place, and stays the answer unless the value is a | block.
func (p Location) Within(inner Location) Location {
	moved := false
	if p.Span.Document != nil && inner.Span.Document != nil {
		p.Span, moved = p.Span.Within(inner.Span)
	}
	p.Exact = p.Exact && inner.Exact && moved
	return p
}

// Secrecy is what the maker of a place knows beyond what its document shows.
type Secrecy int

const (
	// AsTextShows leaves the decision to the document's own text.
	AsTextShows Secrecy = iota
	// Public text is known to hold no secret, although its document alone does not show that.
	Public
	// Secret text is never shown.
	Secret
)

// NodeLocation is the address of a node in the text that was judged. It outlasts the node's tree.
type NodeLocation struct {
	Location
	// Object is where the node's object starts, and Route leads on from there. Both are zero for text that is no node.
	Object yamlnode.Position
	Path   yamlnode.Path
	// Substring is zero unless the fault is in one stretch of the node's text.
	Substring Substring
}
