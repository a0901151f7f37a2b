package rewrite

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Changes returns the changed files as changes to lay over a snapshot. realPath gives each file's canonical name.
func Changes(changed []File, realPath func(string) string) (map[string]files.Change, error) {
	changes := map[string]files.Change{}
	for _, file := range changed {
		data, err := file.Bytes()
		if err != nil {
			return nil, err
		}
		changes[realPath(file.Name())] = files.Change{Data: data}
	}
	return changes, nil
}

// PresentLine converts a line of the new text to its line in the file as it still is.
// An added line gets the line of the text before it.
func (f File) PresentLine(line int) int {
	start := 0
	for range line - 1 {
		start += bytes.IndexByte(f.text[start:], '\n') + 1
	}
	for _, run := range slices.Backward(f.runs) {
		if run.New <= start {
			present := run.Old + min(start-run.New, run.Size-1)
			return bytes.Count(f.source.Text[:present], []byte("\n")) + 1
		}
	}
	return 1
}
