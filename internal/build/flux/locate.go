package flux

import (
	"bytes"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// locateInValue narrows the location of a multi-line value, such as a script, to the bytes from start to end.
// If a generator has read the value from a file, the result is in that file.
func locateInValue(from files.Files, whole finding.Location, value string, start, end int) finding.Location {
	part := finding.Substring{Value: value, From: start, To: end}
	if whole.TextFile == "" {
		if whole.Span.Document == nil || isOnItsFirstLine(whole.Span, value) {
			return whole
		}
		return whole.Narrowed(part)
	}
	source, err := snapshot.Source(from, whole.TextFile)
	if err != nil {
		return whole
	}
	if span, found := part.In(source, 0); found {
		whole.File = whole.TextFile
		whole.TextFile = ""
		whole.Span = span
		whole.Exact = false
	}
	return whole
}

// isOnItsFirstLine reports whether the whole of a value is on the line of its key.
func isOnItsFirstLine(field yamltext.Span, value string) bool {
	line, _, _ := bytes.Cut(field.Document.Body()[field.From:], []byte("\n"))
	return bytes.Contains(line, []byte(value))
}
