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
	// Origin is the kustomization that built the object, or else the template or source that File says it was made from.
	Origin string `json:"origin,omitempty"`
	// Unit names what the object is applied with, such as its kustomization's folder.
	Unit string `json:"unit,omitempty"`
	// Way says how the text at File reaches the object, with one step on each line.
	Way string `json:"way,omitempty"`
	// Variant is set if only exploring finds the fault.
	Variant
	// Fix is set if a safe one has been tried and holds.
	Fix *SettledFix `json:"fix,omitempty"`

	// Display is for Slipway's own output formats.
	Display Display `json:"-"`
}

// Display is what the output formats need of a finding besides its public fields.
type Display struct {
	// Excerpt is empty unless the line is known to hold no secret. Line is its number.
	Excerpt yamltext.Excerpt
	Line    int
	// Piped says that Line is one of stdin, and that File is what a host says that the text was made from.
	Piped bool
	// Index is the object's position in its file, where a host gave one.
	Index int
	// Fails says that the finding is enough to fail the run.
	Fails bool
	// Lack is what would have let something be checked.
	Lack Lack
	// End is where the faulty text ends. It is zero if the finding has no line. Only an analysis has it and the rest.
	End yamlnode.Position
	// Way leads from that text to the object, and on to what builds and deploys it.
	Way []Link
	// First is the first of two equal keys or objects, if the finding is about the second.
	First *FileRange
}
