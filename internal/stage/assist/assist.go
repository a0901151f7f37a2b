// Package assist has what an editor asks about the text at its cursor, and the answers.
package assist

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Cursor is a position in a file that is being edited.
type Cursor struct {
	// File is an absolute path, and Text is what the editor has of it.
	File string
	Text []byte
	yamlnode.Position
}

// Edit replaces a range of a file. Its text has the file's own line ends.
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

// Completion is a field or a value that may stand at the cursor.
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
