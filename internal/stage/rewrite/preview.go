package rewrite

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Preview is the files as they would be once the changed ones were replaced.
type Preview struct {
	files.Files
	// changed is by real path.
	changed map[string]File
}

// NewPreview lays changed files over the others.
func NewPreview(from files.Files, changed []File) *Preview {
	p := &Preview{Files: from, changed: map[string]File{}}
	for _, file := range changed {
		p.changed[from.RealPath(file.source.Name)] = file
	}
	return p
}

// Read implements files.Files.
func (p *Preview) Read(path string) ([]byte, error) {
	if file, ok := p.changed[p.RealPath(path)]; ok {
		return file.Bytes()
	}
	return p.Files.Read(path)
}

// PresentLine is where a line of the preview stands in the file as it still is. An added line has that of the text before it.
func (p *Preview) PresentLine(path string, line int) int {
	file, ok := p.changed[p.RealPath(path)]
	if !ok || line == 0 {
		return line
	}
	start := 0
	for range line - 1 {
		start += bytes.IndexByte(file.text[start:], '\n') + 1
	}
	for _, run := range slices.Backward(file.runs) {
		if run.New <= start {
			present := run.Old + min(start-run.New, run.Size-1)
			return bytes.Count(file.source.Text[:present], []byte("\n")) + 1
		}
	}
	return 1
}
