package finding

import (
	"slices"
	"strings"
)

// Note is a note for the reader, with the place that it speaks of.
type Note struct {
	Text string
	// Location may be slow, since it may ask a source map. Only an editor needs it.
	Location func() Location
}

// Way has the steps from some text to the object that is built from it.
type Way []Note

// String has one note on each line.
func (w Way) String() string {
	notes := make([]string, len(w))
	for i, step := range w {
		notes[i] = step.Text
	}
	return strings.Join(notes, "\n")
}

// Note is a note that speaks of this place.
func (p Location) Note(note string) Note {
	return Note{Text: note, Location: func() Location { return p }}
}

// Via adds steps to the place's way.
func (p Location) Via(steps ...Note) Location {
	p.Way = slices.Concat(p.Way, steps)
	return p
}

// Noting adds a step that speaks of the place itself.
func (p Location) Noting(note string) Location { return p.Via(p.Note(note)) }

// Moved passes the place through a function, and those of its steps and entries too.
func (p Location) Moved(move func(Location) Location) Location {
	p.Way = slices.Clone(p.Way)
	for i, step := range p.Way {
		p.Way[i].Location = func() Location { return move(step.Location()) }
	}
	if entries := p.Entries; entries != nil {
		p.Entries = func() (kept []Location) {
			for _, entry := range entries() {
				// Another text that stands for a made-up or pulled kustomization does not have the entry.
				if moved := move(entry); moved.Span.Document == entry.Span.Document {
					kept = append(kept, moved)
				}
			}
			return kept
		}
	}
	return move(p)
}
