package finding

import (
	"slices"
	"strings"
)

// Note is a remark for the reader of a finding, with the location that it refers to.
type Note struct {
	Text string
	// Location may be slow, since it may ask a source map. Only an editor needs it.
	Location func() Location
}

// Way is the notes that lead from a line of a file to the object that is built from it.
type Way []Note

// String returns the notes, one on each line.
func (w Way) String() string {
	texts := make([]string, len(w))
	for i, note := range w {
		texts[i] = note.Text
	}
	return strings.Join(texts, "\n")
}

// Note returns a note that refers to this location.
func (l Location) Note(text string) Note {
	return Note{Text: text, Location: func() Location { return l }}
}

// WithNotes appends notes to the location's way.
func (l Location) WithNotes(notes ...Note) Location {
	l.Way = slices.Concat(l.Way, notes)
	return l
}

// WithNote appends a note that refers to the location itself.
func (l Location) WithNote(text string) Location { return l.WithNotes(l.Note(text)) }

// Moved maps the location through move, and also the locations of its notes and entries.
func (l Location) Moved(move func(Location) Location) Location {
	l.Way = slices.Clone(l.Way)
	for i, note := range l.Way {
		l.Way[i].Location = func() Location { return move(note.Location()) }
	}
	if entries := l.Entries; entries != nil {
		l.Entries = func() (kept []Location) {
			for _, entry := range entries() {
				// An entry of a generated or pulled kustomization moves to a document that does not contain it.
				if moved := move(entry); moved.Span.Document == entry.Span.Document {
					kept = append(kept, moved)
				}
			}
			return kept
		}
	}
	return move(l)
}
