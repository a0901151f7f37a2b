package yamltext

import "bytes"

// Opening says how a document is set off from the one before it. Not every reader takes all that YAML allows.
type Opening int

const (
	// Usual is at the start of the source, after a line with only "---", or within a JSON stream.
	Usual Opening = iota
	// AfterEndMarker is after "...", with no "---".
	AfterEndMarker
	// OnStartMarker is on the same line as "---".
	OnStartMarker
	// AfterDirective is after a line such as "%YAML 1.2", and "---".
	AfterDirective
)

// Opening says how the document starts.
func (d *Document) Opening() Opening {
	line, _, _ := bytes.Cut(d.Source.Text[d.start:d.end], []byte("\n"))
	_, isMarker := cutMarker(line)
	switch {
	case isMarker && line[0] == '.':
		return AfterEndMarker
	case isMarker && d.body == d.start:
		return OnStartMarker
	case isMarker && endsInDirective(d.Source.Text[:d.start]):
		return AfterDirective
	}
	return Usual
}

func endsInDirective(text []byte) bool {
	text = bytes.TrimRight(text, "\r\n")
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	return bytes.HasPrefix(lastLine, []byte("%YAML ")) || bytes.HasPrefix(lastLine, []byte("%TAG "))
}
