package finding

import (
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Settled is a finding as a report shows it. What is unknown is left empty.
type Settled struct {
	Rule     string    `json:"rule"`
	Severity Severity  `json:"severity"`
	Message  string    `json:"message"`
	Help     string    `json:"help,omitempty"`
	Resource *Resource `json:"resource,omitempty"`
	// Field is the path as the manifest has it, such as spec.containers[0].image.
	Field string `json:"field,omitempty"`
	// File is the path as the user would type it, or "-" for stdin.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Origin is the kustomization that built the object, or else the template or source
	// that File says it was generated from.
	Origin string `json:"origin,omitempty"`
	// Unit is the name of the object's unit, such as its kustomization's folder.
	Unit string `json:"unit,omitempty"`
	// Way says how the text in File reaches the object, with one note on each line.
	Way string `json:"way,omitempty"`
	// Variant is set if the finding appears only under values that --explore has tried.
	Variant
	// Fix is set if a safe fix has been tried and works.
	Fix *SettledFix `json:"fix,omitempty"`

	// Display is for Slipway's own output formats.
	Display Display `json:"-"`
}

// Display is what the output formats need of a finding besides its public fields.
type Display struct {
	// Excerpt is empty unless the line is known to hold no secret. Line is its number.
	Excerpt yamltext.Excerpt
	Line    int
	// Piped is set if Line is a line of stdin. File is then the original file, as kustomize, kpt or Helm recorded it.
	Piped bool
	// Index is the object's position in its file, if the host program recorded one.
	Index int
	// Fails is set if the finding alone fails the run.
	Fails bool
	// MissingInput is the missing input that kept something from being checked.
	MissingInput MissingInput

	// The remaining fields are set only for an editor.

	// End is where the reported text ends. It is zero if the finding has no line.
	End yamlnode.Position
	// Way leads from the reported text to the object, and on to what builds and deploys it.
	Way []Link
	// First is the first of two equal keys or objects, if the finding is about the second.
	First *FileRange
}
