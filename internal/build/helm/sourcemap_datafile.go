package helm

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// locationInDataFile locates a field that an action took from .Files, directly or through tpl.
func (r *rendering) locationInDataFile(f field, written origin) (_ finding.Location, found bool) {
	names := templates.Names{}
	written.addNames(names)
	if !names["Files"] || !written.isAction() {
		return finding.Location{}, false
	}
	piece := written.piece
	throughTpl := piece.Node.File.Path == ""
	text := written.output.Text[piece.From:piece.To]
	if throughTpl {
		text = piece.Node.File.Text
	}
	file := f.member.dataFileWith(text, names)
	// If a valid file turns into broken YAML, the action that inserts it is to blame.
	if file == nil || f.Object == nil && len(file.Flaws()) == 0 {
		return finding.Location{}, false
	}
	offset := written.offset - piece.From
	literal := !throughTpl || piece.Node.IsLiteral()
	if !literal {
		offset = piece.Node.Offset()
	} else if throughTpl {
		offset += piece.Node.Offset()
	}
	original := &templates.Output{Text: string(file.Source.Text)}
	_, offset = findLine(text, offset, []*templates.Output{original})
	location := locationInFile(file, original.Text, offset, literal)
	location.Exact = literal
	location.Secrecy = max(location.Secrecy, r.locationOfOrigin(written).Secrecy)
	return f.member.editable(location).WithNotes(r.wayOf(written, "it is read by")...), true
}

// dataFileWith finds the YAML or JSON file whose content is a text, apart from white space.
// Among equal files, it prefers one that the action names.
func (m *member) dataFileWith(text string, names templates.Names) (found *charts.File) {
	words := strings.Fields(text)
	isWord := func(original []byte, word string) bool { return string(original) == word }
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		isData := m.Templates[name] == nil && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
		if !isData || found != nil && !names[name] {
			continue
		}
		if slices.EqualFunc(bytes.Fields(m.Files[name].Source.Text), words, isWord) {
			found = m.Files[name]
		}
	}
	return found
}
