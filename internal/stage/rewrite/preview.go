package rewrite

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Changes gives the changed files in the form of an overlay. realPath gives the one name of each.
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

// PresentLine is where a line of the new text stands in the file as it still is. An added line has that of the text before it.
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
