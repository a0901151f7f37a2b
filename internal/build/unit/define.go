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

// Definer gives the places that set the variable at a use, if that is in its build's syntax and in one of its files.
type Definer func(Use) []finding.Location

// Use is a point of a file at which a variable may be used.
type Use struct {
	// File is a real path. So is Beside, which is the kustomization in the folder of a file that nothing lists yet.
	File, Beside string
	Document     *yamltext.Document
	// Root is what can be read of the document, and Steps lead from it to the point's field. Both may be nil.
	Root  *yaml.Node
	Steps []yamlnode.Step
	// Number and Line are the number and the text of the point's line. Offset counts its bytes before the point.
	Number int
	Line   string
	Offset int
}

// Chain is the dotted name at the point, such as .Values.image.tag, if that is within a template's delimiters.
func (u Use) Chain(opening, closing string) string {
	before := strings.TrimRightFunc(u.Line[:u.Offset], isInChain)
	if strings.LastIndex(before, opening) <= strings.LastIndex(before, closing) {
		return ""
	}
	after := strings.TrimLeftFunc(u.Line[u.Offset:], isInChain)
	return strings.Trim(u.Line[len(before):len(u.Line)-len(after)], "-")
}

func isInChain(c rune) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.ContainsRune("_-.$", c)
}

// Defining is a build that has nothing but a Definer.
func Defining(definer Definer) Built { return Built{Reviews: []Review{{Define: definer}}} }
