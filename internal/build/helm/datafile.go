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

// locationInDataFile places a field that an action took from .Files, as it stands or through tpl.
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
	// If a sound file comes to broken YAML, the action has put it in badly.
	if file == nil || f.Object == nil && len(file.Flaws()) == 0 {
		return finding.Location{}, false
	}
	offset, literal := written.offset-piece.From, true
	if throughTpl && piece.Node.IsLiteral() {
		offset += piece.Node.Offset()
	} else if throughTpl {
		offset, literal = piece.Node.Offset(), false
	}
	original := &templates.Output{Text: string(file.Source.Text)}
	_, offset = findLine(text, offset, []*templates.Output{original})
	location, action := locationInFile(file, original.Text, offset, literal), r.locationOfOrigin(written)
	location.Exact, location.Secrecy = literal, max(location.Secrecy, action.Secrecy)
	return f.member.own(location).Via(r.wayOf(written, "it is read by")...), true
}

// dataFileWith finds the YAML or JSON file that has some text, however that is indented. Of equal files, a named one wins.
func (m *member) dataFileWith(text string, names templates.Names) (found *charts.File) {
	words := strings.Fields(text)
	isWord := func(original []byte, word string) bool { return string(original) == word }
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		isData := m.Templates[name] == nil && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
		if isData && (found == nil || names[name]) && slices.EqualFunc(bytes.Fields(m.Files[name].Source.Text), words, isWord) {
			found = m.Files[name]
		}
	}
	return found
}
