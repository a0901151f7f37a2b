// Package assist defines an editor's requests about the text at its cursor, and their results.
package assist

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Cursor is a position in a file that is being edited.
type Cursor struct {
	// File is an absolute path, and Text is the editor's current content of the file.
	File string
	Text []byte
	yamlnode.Position
}

// Edit replaces a range of a file. Its text uses the file's own line endings.
type Edit struct {
	finding.Range
	Text string
}

// Action is a change that an editor offers for a finding.
type Action struct {
	Title string
	// IsFix is false for an action that only silences the finding.
	IsFix bool
	// Edits are in the finding's file, in order.
	Edits []Edit
}

// Completion is a field name or a value that may be inserted at the cursor.
type Completion struct {
	Label string
	// IsValue is false for the name of a field.
	IsValue bool
	// Detail is one line, such as the type. Documentation is plain text.
	Detail, Documentation string
	// Edit replaces the half-typed word.
	Edit Edit
}

// Hover explains the field in a range, as plain text.
type Hover struct {
	finding.Range
	Text string
}
