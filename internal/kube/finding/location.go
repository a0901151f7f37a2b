package finding

import (
	"slices"
	"strconv"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Location is a span of a file, together with how the text there reaches the built object.
type Location struct {
	// File is the path as the user would type it.
	File string
	// Span is zero if the line is not known.
	Span yamltext.Span
	// Exact is set if the field itself is written at Span, and not only something that leads to it.
	Exact bool
	// Secrecy says whether the text may be shown.
	Secrecy Secrecy
	// Origin names what built the object from the text, such as a kustomization.
	Origin string
	// Entries returns the kustomization entries through which Origin includes the file, innermost first.
	// It may be nil, and it may be slow.
	Entries func() []Location
	// TextFile is the file that a generator read the field's whole value from, or "".
	TextFile string
	// Way explains how the text reaches the object.
	Way Way
	// Templates lists the lines of a chart's templates that write the field, or include a template that does.
	Templates []yamltext.Span

	// ProxyFor is set if the mistake is in pulled or generated text, and this location only includes that text.
	// It names the text, so that several such findings on one line stay distinct.
	ProxyFor string
	// WorkTreeCopy is the same location in the work tree, if the text comes from another git ref
	// and the file is identical in both.
	WorkTreeCopy *Location
	// Key is where the field's key is written, if this location has only the value.
	Key *Location
	// QuietUpTo hides findings that the user cannot act on, as in a pulled chart.
	// Warning hides the warnings at this location, and Error hides the errors too.
	QuietUpTo Severity
	// Revise turns a finding here into an unchecked one if it depends on something that the builder had to assume.
	// It returns any other finding unchanged. It may be nil.
	Revise func(Finding) Finding
	// SecretWords are values from this location that a finding must not repeat.
	SecretWords []string
}

// String returns FILE:LINE, or only the file if the line is not known.
func (l Location) String() string {
	if l.Span.Line == 0 {
		return l.File
	}
	return l.File + ":" + strconv.Itoa(l.Span.Line)
}

// FileRange returns the range that an editor underlines.
func (l Location) FileRange() FileRange {
	return FileRange{File: l.File, Range: Range{Start: l.Span.Start(), End: l.Span.End()}}
}

// InWorkTree returns the location's copy in the work tree if it has one, and otherwise the location itself.
func (l Location) InWorkTree() Location {
	if l.WorkTreeCopy != nil {
		return *l.WorkTreeCopy
	}
	return l
}

// OfKey returns the location for a finding about the field's key.
func (l Location) OfKey() Location {
	if l.Key != nil {
		return *l.Key
	}
	return l
}

// AsProxyFor marks the user's text as a proxy for pulled text, which the user cannot change.
// The name distinguishes that text from other pulled text, and the note tells the reader where it is.
func (l Location) AsProxyFor(name, note string) Location {
	l.Exact = false
	l.ProxyFor = name
	return l.WithNote(note)
}

// IncludedBy moves a location in a file that the user cannot change to the user's entry that includes the file.
// The note tells the reader where the location was.
func (l Location) IncludedBy(entry Location, note string) Location {
	entry.Exact = false
	entry.TextFile = ""
	entry.Key = nil
	entry.WorkTreeCopy = nil
	entry.ProxyFor += note
	entry.Way = slices.Concat(Way{entry.Note(note)}, l.Way, entry.Way)
	entry.Templates = append(slices.Clip(l.Templates), l.Span) // so that an ignore comment there still counts
	entry.SecretWords = slices.Concat(entry.SecretWords, l.SecretWords)
	entry.QuietUpTo = l.QuietUpTo
	return entry
}

// LocationOf returns the location of a span in its own file.
func LocationOf(span yamltext.Span) Location {
	return Location{File: span.Document.Source.Name, Span: span}
}

// Within translates a location inside a string value, such as an inline patch, to the file that contains the value.
// The receiver is the location of the value. Its span changes only if the value is a | block.
func (l Location) Within(inner Location) Location {
	moved := false
	if l.Span.Document != nil && inner.Span.Document != nil {
		l.Span, moved = l.Span.Within(inner.Span)
	}
	l.Exact = l.Exact && inner.Exact && moved
	return l
}

// Secrecy is what a builder knows about secrets at a location, beyond what the document there shows.
type Secrecy int

// The values of Secrecy.
const (
	// DecidedByText means that the document's own text decides whether it is shown.
	DecidedByText Secrecy = iota
	// Public text is known to contain no secret, although its document alone does not show that.
	Public
	// Secret text is never shown.
	Secret
)

// NodeLocation identifies a node in the text that was checked. It stays valid after the node's tree is released.
type NodeLocation struct {
	Location
	// Object is where the node's object starts, and Path leads from there to the node.
	// Both are zero for text that is not a node.
	Object yamlnode.Position
	Path   yamlnode.Path
	// Substring is zero unless the finding is about a part of the node's value.
	Substring Substring
}
