package finding

import (
	"slices"
	"strings"
)

// Step is a note for the reader, with the place that it speaks of.
type Step struct {
	Note string
	// Place may be slow, since it may ask a source map. Only an editor needs it.
	Place func() Place
}

// Way has the steps from some text to the object that is built from it.
type Way []Step

// String has one note on each line.
func (w Way) String() string {
	notes := make([]string, len(w))
	for i, step := range w {
		notes[i] = step.Note
	}
	return strings.Join(notes, "\n")
}

// Step is a note that speaks of this place.
func (p Place) Step(note string) Step { return Step{Note: note, Place: func() Place { return p }} }

// Via adds steps to the place's way.
func (p Place) Via(steps ...Step) Place {
	p.Way = slices.Concat(p.Way, steps)
	return p
}

// Noting adds a step that speaks of the place itself.
func (p Place) Noting(note string) Place { return p.Via(p.Step(note)) }

// Moved passes the place through a function, and those of its steps and entries too.
func (p Place) Moved(move func(Place) Place) Place {
	p.Way = slices.Clone(p.Way)
	for i, step := range p.Way {
		p.Way[i].Place = func() Place { return move(step.Place()) }
	}
	if entries := p.Entries; entries != nil {
		p.Entries = func() (kept []Place) {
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
