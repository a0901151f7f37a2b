package unit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// FileField is a field of a deployer that names files.
type FileField struct {
	Text string
	// Location is where the field is written, and Targets are the files or folders that it names. Both may be slow.
	Location func() finding.Location
	Targets  func() []string
}

// Definer returns the locations that set the variable at a cursor.
// It returns none unless the cursor is in one of its build's files, on a variable in that build's syntax.
type Definer func(VariableUse) []finding.Location

// VariableUse is a cursor position in a file, at which a variable may be used.
type VariableUse struct {
	// File is a real path.
	File string
	// SiblingKustomization is the real path of the kustomization in the file's folder, if nothing lists the file yet.
	SiblingKustomization string
	Document             *yamltext.Document
	// Root is what can be parsed of the document, and Steps lead from it to the cursor's field. Both may be nil.
	Root  *yaml.Node
	Steps []yamlnode.Step
	// LineNumber is the number of the cursor's line.
	LineNumber int
	// Line is the text of that line, and Offset counts its bytes before the cursor.
	Line   string
	Offset int
}

// DottedName returns the name at the cursor, such as .Values.image.tag, if it is between a template's delimiters.
func (u VariableUse) DottedName(opening, closing string) string {
	before := strings.TrimRightFunc(u.Line[:u.Offset], isNameChar)
	if strings.LastIndex(before, opening) <= strings.LastIndex(before, closing) {
		return ""
	}
	after := strings.TrimLeftFunc(u.Line[u.Offset:], isNameChar)
	return strings.Trim(u.Line[len(before):len(u.Line)-len(after)], "-")
}

func isNameChar(c rune) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.ContainsRune("_-.$", c)
}

// FromDefiner returns a build that has nothing but a Definer.
func FromDefiner(definer Definer) Built { return Built{Reviews: []Review{{Define: definer}}} }
