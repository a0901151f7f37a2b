package flux

import (
	"bytes"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// locationInValue narrows the place of a value of several lines, such as a script, to a part of it.
// That may be in the file that a generator read the value from.
func locationInValue(from files.Files, whole finding.Location, value string, start, end int) finding.Location {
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
		whole.File, whole.TextFile = whole.TextFile, ""
		whole.Span, whole.Exact = span, false
	}
	return whole
}

// isOnItsFirstLine reports whether a value has no further lines than that of its field.
func isOnItsFirstLine(field yamltext.Span, value string) bool {
	line, _, _ := bytes.Cut(field.Document.Body()[field.From:], []byte("\n"))
	return bytes.Contains(line, []byte(value))
}
