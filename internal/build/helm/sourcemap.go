package helm

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// sourceMap leads from what a release prints to a line of its templates or its values.
type sourceMap struct{ *rendering }

// field is a node of a printed document, or only some of its text.
type field struct {
	unit.Field
	*document
}

// Locate implements unit.SourceMap.
func (m *sourceMap) Locate(at unit.Field) finding.Place {
	place := m.locate(at)
	if len(at.Steps) > 0 {
		place.SecretWords = slices.Concat(place.SecretWords, m.secretsWithin(at.Steps[len(at.Steps)-1].Node()))
	}
	return place
}

func (m *sourceMap) locate(at unit.Field) finding.Place {
	after := sort.Search(len(m.documents), func(i int) bool { return m.documents[i].at > at.Span.Document.Offset()+at.Span.From })
	if after < len(m.documents) && m.documents[after].at < at.Span.Document.Offset()+len(at.Span.Document.Body()) && isInHeader(at.Span) {
		after++
	}
	f := field{at, m.documents[max(0, after-1)]}
	written := f.originAt(at.Span.From)
	s, inText := m.settingOf(f)
	if s == nil || !s.isGiven() {
		s = cmp.Or(m.emptiedBehind(f, written), s)
	}
	if s != nil && s.isUsers() {
		place := m.placeOfCause(f, s, inText, written)
		place.Templates = m.linesOf(written)
		return place
	}
	if written.piece() != nil && !written.isLiteral() {
		written, _ = written.reencoded()
	}
	place, isInDataFile := m.placeInDataFile(f, written)
	if !isInDataFile {
		place = m.placeOfOrigin(written)
	}
	place.Exact, place.Templates = place.Exact && at.Object != nil, m.linesOf(written)
	if owner, _ := m.fileOf(written.file()); owner.pulled {
		place.Quiet = finding.Warning
	}
	if m.lacksValues() && m.Pulled { // what is missing may be just what the object lacks
		place.Quiet = finding.Error
	}
	return place
}

// isInHeader reports whether a span starts in the comment that names a document's template.
func isInHeader(span yamltext.Span) bool {
	body := span.Document.Body()
	return bytes.HasPrefix(body, []byte("# Source:")) && !bytes.Contains(body[:span.From], []byte("\n"))
}

// originAt takes an offset in the body of the field's YAML document.
func (f field) originAt(offset int) origin {
	inText := min(max(0, f.Span.Document.Offset()+offset-f.at), len(strings.TrimRight(f.text, " \r\n"))-1)
	return trace(f.output, f.from+inText)
}

// originOf is that of a node's first byte after any quote. A node that an edit added has none.
func (f field) originOf(n *yaml.Node) origin {
	if n.Line == 0 {
		return origin{}
	}
	span := f.Object.Tree.SpanOf(n)
	if n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 {
		span.From++
	}
	return f.originAt(span.From)
}

// placeOfCause is the place of the setting that brought a field in.
func (m *sourceMap) placeOfCause(f field, s *setting, inText string, written origin) finding.Place {
	template := m.placeOfOrigin(written)
	place := m.placeOfSetting(s, template, m.isSecret(s) || hasSecretName(s))
	if s.tree.locate == nil {
		return place
	}
	if f.IsAboutKey() {
		place = place.OfKey()
	}
	if m.isEmptied(s) {
		place.Way = append(slices.Clip(place.Way), emptiedNote)
	}
	if offset := strings.Index(s.node().Value, inText); inText != "" && offset >= 0 {
		place = place.Within(charts.NewFile("", []byte(s.node().Value), "").PlaceAt(offset, len(inText)))
	}
	// A fix there is safe only if the field is a copy of the setting, key and all.
	last := len(f.Steps) - 1
	place.Exact = place.Exact && last >= 0 && !written.isLiteral() && f.Steps[last].Key() == s.step.Key() && yamlnode.Equal(f.Steps[last].Node(), s.node())
	if writer := written.writer(); writer != nil {
		place.Way = append(slices.Clip(place.Way), "it is written by "+m.nameOfNode(writer.Node, written.offsetInFile()))
		place.Way = append(place.Way, m.wayOf(written)...)
	}
	return place
}

// placeOfSetting gives the other place, with a note, for a setting that stands in no file of the user's.
func (r *rendering) placeOfSetting(s *setting, other finding.Place, secret bool) finding.Place {
	place := other
	switch {
	case s.tree.locate == nil:
		place.Exact, place.Way = false, slices.Concat([]string{"the value comes from --set " + s.name()}, other.Way)
	case s.isUsers():
		place = s.tree.locate(s.steps())
		if r.sharesLineWithSecret(s) {
			place.Secrecy = finding.Secret
		} else if s.tree.inValuesFile {
			place = public(place)
		}
	}
	if secret {
		place.Secrecy = finding.Secret
	}
	if r.isSecret(s) {
		place.SecretWords = yamlnode.Texts(s.node())
	}
	return place
}

// offsetInFile is that of the byte if the writer spells it out, and else that of the action.
func (o origin) offsetInFile() int {
	if o.isLiteral() {
		return o.piece().Node.Offset() + o.offset - o.piece().From
	}
	return o.writer().Node.Offset()
}

func (o origin) file() *templates.File {
	if o.writer() == nil {
		return nil
	}
	return o.writer().Node.File
}

func (r *rendering) placeOfOrigin(o origin) finding.Place {
	if o.writer() == nil {
		return r.placeOfChart()
	}
	place := r.placeOfNode(o.writer().Node, o.offsetInFile())
	if owner, _ := r.fileOf(o.file()); !owner.pulled {
		place.Exact = o.isLiteral()
	}
	place.Way = append(slices.Clip(place.Way), r.wayOf(o)...)
	return place
}

func (r *rendering) placeOfNode(n *templates.Node, offset int) finding.Place {
	return r.placeInTemplate(n.File, offset, n.IsLiteral())
}

func (r *rendering) placeInTemplate(template *templates.File, offset int, literal bool) finding.Place {
	owner, file := r.fileOf(template)
	return owner.own(placeInFile(file, template.Text, offset, literal))
}

// placeInFile underlines a key or a word of literal text, and the rest of an action.
func placeInFile(file *charts.File, text string, offset int, literal bool) finding.Place {
	rest, _, _ := strings.Cut(text[min(offset, len(text)):], "\n")
	for _, end := range []string{" -}}", " }}", "}}"} {
		rest, _, _ = strings.Cut(rest, end)
	}
	if literal {
		rest, _, _ = strings.Cut(rest+" ", ": ")
	}
	place := file.PlaceAt(offset, len(strings.TrimRight(rest, " \r:")))
	place.Secrecy = secrecyOfTemplate(place)
	return place
}

// wayOf has a note for each include between a file and the node that wrote a byte, the innermost first.
func (r *rendering) wayOf(o origin) (notes []string) {
	for _, piece := range slices.Backward(o.pieces[:max(0, slices.Index(o.pieces, o.writer()))]) {
		if piece.Node.File.Path != "" {
			notes = append(notes, "included by "+r.nameOfNode(piece.Node, piece.Node.Offset()))
		}
	}
	return slices.Compact(notes)
}

// linesOf has the line that wrote a byte, and each that included it.
func (r *rendering) linesOf(o origin) (lines []yamltext.Span) {
	for _, piece := range o.pieces {
		if piece.Node.File.Path == "" {
			continue
		}
		offset := piece.Node.Offset()
		if piece == o.writer() {
			offset = o.offsetInFile()
		}
		_, file := r.fileOf(piece.Node.File)
		lines = append(lines, file.PlaceAt(offset, 0).Span)
	}
	return lines
}

func (r *rendering) nameOfNode(n *templates.Node, offset int) string {
	owner, file := r.fileOf(n.File)
	place := file.PlaceAt(offset, 0)
	if owner.pulled {
		return owner.nameOf(place)
	}
	return place.String()
}
