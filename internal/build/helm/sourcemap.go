package helm

import (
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

// field is a node of a printed document, or only some of its text.
type field struct {
	unit.Field
	*document
	// inPrinted leads from an offset in a text that was read as YAML to one in the printed text. It is nil for any other field.
	inPrinted func(offset int) int
	// isInQuotes says that such a text is quoted, so that every offset leads to its start.
	isInQuotes bool
}

// Locate implements unit.SourceMap. It leads from what a release prints to a line of its templates or its values.
func (r *rendering) Locate(at unit.Field) finding.Place {
	place := r.locate(at)
	if len(at.Steps) > 0 {
		place.SecretWords = slices.Concat(place.SecretWords, r.secretsWithin(at.Steps[len(at.Steps)-1].Node()))
		if r.showsStamp(at) {
			place = place.Noting(r.Stamp.Note)
		}
	}
	return place
}

func (r *rendering) fieldAt(at unit.Field) field {
	offset := at.Span.Document.Offset() + at.Span.From
	after := sort.Search(len(r.documents), func(i int) bool { return r.documents[i].header > offset })
	return field{Field: at, document: r.documents[max(0, after-1)]}
}

func (r *rendering) locate(at unit.Field) finding.Place {
	f := r.fieldAt(at)
	s, inText := r.causeOf(f)
	if inner, found := f.inner(); found && !f.isWholeText(s) {
		f = inner
		s, inText = r.causeOf(f)
	}
	written := f.originAt(f.Span.From)
	mayBeReencoded := written.isAction()
	if isVariant := r.trace != nil; isVariant {
		s, written = f.ifCopyOf(s), r.toBlame(f)
	}
	if s == nil || !s.isGiven() {
		s = cmp.Or(r.emptiedBehind(f, written.writer()), s)
	}
	if s != nil && s.isUsers() {
		place := r.placeOfCause(f, s, inText, written)
		place.Templates, place.Revise = r.linesOf(written), r.reviser(f, s)
		return place
	}
	if mayBeReencoded {
		written = written.reencoded()
	}
	place, isInDataFile := r.placeInDataFile(f, written)
	if !isInDataFile {
		place = r.placeOfOrigin(written)
	}
	place.Exact, place.Templates = place.Exact && at.Object != nil, r.linesOf(written)
	place.Revise = r.reviser(f, s)
	if owner, _ := r.fileOf(written.writer().file()); owner.pulled {
		place.Quiet = finding.Warning
	}
	if r.lacksValues() && r.Pulled { // what is missing may be just what the object lacks
		place.Quiet = finding.Error
	}
	return place
}

// causeOf is settingOf, checked by a probe where that is in doubt.
func (r *rendering) causeOf(f field) (s *setting, inText string) {
	guess, inText := r.settingOf(f)
	if s = r.confirmed(f, guess); s != guess {
		return s, ""
	}
	return s, inText
}

// originAt takes an offset in the body of the field's YAML document.
func (f field) originAt(offset int) origin { return trace(f.output, f.inOutput(offset)) }

// inOutput leads from such an offset to one in the template's output.
func (f field) inOutput(offset int) int {
	inPrinted := f.Span.Document.Offset() + offset
	if f.inPrinted != nil {
		inPrinted = f.inPrinted(offset)
	}
	return f.from + min(max(0, inPrinted-f.at), len(strings.TrimRight(f.text, " \r\n"))-1)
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
func (r *rendering) placeOfCause(f field, s *setting, inText string, written origin) finding.Place {
	template := r.placeOfOrigin(written)
	place := r.placeOfSetting(s, template, r.isSecret(s) || s.hasSecretName())
	if s.tree.locate == nil {
		return place
	}
	if f.IsAboutKey() {
		place = place.OfKey()
	}
	if r.isEmptied(s) {
		place = place.Noting(emptiedNote)
	}
	if offset := strings.Index(s.node().Value, inText); inText != "" && offset >= 0 {
		place = place.Within(charts.NewFile("", []byte(s.node().Value), "").PlaceAt(offset, len(inText)))
	}
	// A fix there is safe only if the field is a copy of the setting, key and all.
	last := len(f.Steps) - 1
	place.Exact = place.Exact && last >= 0 && !written.isLiteral() && f.Steps[last].Key() == s.step.Key() && yamlnode.Equal(f.Steps[last].Node(), s.node())
	place = place.Via(r.wayOf(written, "it is written by")...)
	if last >= 0 && !f.hasKeyOf(s) { // the field may be a value of another chart, which has a fault with its key
		template.Secrecy, template.SecretWords = max(template.Secrecy, place.Secrecy), place.SecretWords
		place.Key = &template
	}
	return place
}

// placeOfSetting gives the other place, with a note, for a setting that stands in no file of the user's.
func (r *rendering) placeOfSetting(s *setting, other finding.Place, secret bool) finding.Place {
	place := other
	switch {
	case s.tree.explored != nil:
		place.Exact = false
	case s.tree.locate == nil:
		place.Exact = false
		place.Way = slices.Concat(finding.Way{other.Step("the value comes from --set " + s.name())}, other.Way)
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

func (r *rendering) placeOfOrigin(o origin) finding.Place {
	writer := o.writer()
	if writer.piece == nil {
		return r.placeOfChart()
	}
	place := r.placeInTemplate(writer.file(), writer.offsetInFile(), writer.isLiteral())
	owner, _ := r.fileOf(writer.file())
	place.Exact = writer.isLiteral() && !owner.pulled
	return place.Via(r.wayOf(*writer.outer, "included by")...)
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

// wayOf has a step for the line that wrote a byte, which starts with some words, and one for each that included it.
func (r *rendering) wayOf(o origin, words string) (way finding.Way) {
	for o = o.writer(); o.piece != nil; o = o.outer.writer() {
		way = append(way, r.stepTo(words, o.file(), o.offsetInFile(), o.isLiteral()))
		words = "included by"
	}
	return slices.CompactFunc(way, func(a, b finding.Step) bool { return a.Note == b.Note })
}

// stepTo leads to a line of a template. Its note starts with some words.
func (r *rendering) stepTo(words string, template *templates.File, offset int, literal bool) finding.Step {
	return finding.Step{
		Note:  words + " " + r.nameOfLine(template, offset),
		Place: func() finding.Place { return r.placeInTemplate(template, offset, literal) },
	}
}

// linesOf has each line that included a byte, the outermost first, and then the line that wrote it.
func (r *rendering) linesOf(o origin) []yamltext.Span {
	writer := o.writer()
	if writer.piece == nil {
		return nil
	}
	_, file := r.fileOf(writer.file())
	return append(r.linesOf(*writer.outer), file.PlaceAt(writer.offsetInFile(), 0).Span)
}

func (r *rendering) nameOfLine(template *templates.File, offset int) string {
	owner, file := r.fileOf(template)
	place := file.PlaceAt(offset, 0)
	if owner.pulled {
		return owner.nameOf(place)
	}
	return place.String()
}
