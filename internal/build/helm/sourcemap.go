package helm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Locate implements unit.SourceMap. It leads from what a release prints to a line of its templates or its values.
func (r *rendering) Locate(at unit.Field) finding.Location {
	location := r.locate(at)
	if len(at.Steps) > 0 {
		location.SecretWords = slices.Concat(location.SecretWords, r.secretsWithin(at.Steps[len(at.Steps)-1].Node()))
		if r.showsStamp(at) {
			location = location.WithNote(r.Stamp.Note)
		}
	}
	return location
}

func (r *rendering) locate(at unit.Field) finding.Location {
	f := r.fieldAt(at)
	s, inText := r.causeOf(f)
	if inner, found := f.inner(); found && !f.isWholeText(s) {
		f = inner
		s, inText = r.causeOf(f)
	}
	written := f.originAt(f.Span.From)
	mayBeReencoded := written.isAction()
	if isVariant := r.trace != nil; isVariant {
		s = f.ifCopyOf(s)
		written = r.toBlame(f)
	}
	if s == nil || !s.isGiven() {
		s = cmp.Or(r.emptiedBehind(f, written.writer()), s)
	}
	if s != nil && s.isEditable() {
		location := r.locationOfCause(f, s, inText, written)
		location.Templates = r.linesOf(written)
		location.Revise = r.reviser(f, s)
		return location
	}
	if mayBeReencoded {
		written = written.reencoded()
	}
	location, isInDataFile := r.locationInDataFile(f, written)
	if !isInDataFile {
		location = r.locationOfOrigin(written)
	}
	location.Exact = location.Exact && at.Object != nil
	location.Templates = r.linesOf(written)
	location.Revise = r.reviser(f, s)
	if owner, _ := r.fileOf(written.writer().file()); owner.pulled {
		location.QuietUpTo = finding.Warning
	}
	if r.lacksValues() && r.Pulled { // what is missing may be just what the object lacks
		location.QuietUpTo = finding.Error
	}
	return location
}

// causeOf is settingOf, checked by a probe if the result is uncertain.
func (r *rendering) causeOf(f field) (s *setting, inText string) {
	guess, inText := r.settingOf(f)
	if s = r.confirmed(f, guess); s != guess {
		return s, ""
	}
	return s, inText
}

// locationOfCause returns the location of the setting that a field comes from.
func (r *rendering) locationOfCause(f field, s *setting, inText string, written origin) finding.Location {
	template := r.locationOfOrigin(written)
	location := r.locationOfSetting(s, template, r.isSecret(s) || s.hasSecretName())
	if s.tree.locate == nil {
		return location
	}
	if f.IsAboutKey() {
		location = location.OfKey()
	}
	if r.isEmptied(s) {
		location = location.WithNote(emptiedNote)
	}
	if offset := strings.Index(s.node().Value, inText); inText != "" && offset >= 0 {
		location = location.Within(charts.NewFile("", []byte(s.node().Value), "").LocationAt(offset, len(inText)))
	}
	// A fix there is safe only if the field is a copy of the setting, key and all.
	last := len(f.Steps) - 1
	location.Exact = location.Exact && last >= 0 && !written.isLiteral() && s.equals(f.Steps[last])
	location = location.WithNotes(r.wayOf(written, "it is written by")...)
	if last >= 0 && !f.hasKeyOf(s) { // the field may be a value of another chart, which has a fault with its key
		template.Secrecy = max(template.Secrecy, location.Secrecy)
		template.SecretWords = location.SecretWords
		location.Key = &template
	}
	return location
}

// equals reports whether a setting has the key and the value of the node that a step leads to.
func (s *setting) equals(step yamlnode.Step) bool {
	return step.Key() == s.step.Key() && yamlnode.Equal(step.Node(), s.node())
}

// locationOfSetting returns where a setting is written. If that is in none of the user's files, it returns other.
func (r *rendering) locationOfSetting(s *setting, other finding.Location, secret bool) finding.Location {
	location := other
	switch {
	case s.tree.explored != nil:
		location.Exact = false
	case s.tree.locate == nil:
		location.Exact = false
		location.Way = slices.Concat(finding.Way{other.Note("the value comes from --set " + s.name())}, other.Way)
	case s.isEditable():
		location = s.tree.locate(s.steps())
		if r.sharesLineWithSecret(s) {
			location.Secrecy = finding.Secret
		} else if s.tree.inValuesFile {
			location = public(location)
		}
	}
	if secret {
		location.Secrecy = finding.Secret
	}
	if r.isSecret(s) {
		location.SecretWords = yamlnode.Texts(s.node())
	}
	return location
}

func (r *rendering) locationOfOrigin(o origin) finding.Location {
	writer := o.writer()
	if writer.piece == nil {
		return r.locationOfChart()
	}
	location := r.locationInTemplate(writer.file(), writer.offsetInFile(), writer.isLiteral())
	owner, _ := r.fileOf(writer.file())
	location.Exact = writer.isLiteral() && !owner.pulled
	return location.WithNotes(r.wayOf(*writer.outer, "included by")...)
}

func (r *rendering) locationInTemplate(template *templates.File, offset int, literal bool) finding.Location {
	owner, file := r.fileOf(template)
	return owner.editable(locationInFile(file, template.Text, offset, literal))
}

// locationInFile spans the key or the value at an offset in literal text, or else the rest of the action there.
func locationInFile(file *charts.File, text string, offset int, literal bool) finding.Location {
	rest, _, _ := strings.Cut(text[min(offset, len(text)):], "\n")
	for _, end := range []string{" -}}", " }}", "}}"} {
		rest, _, _ = strings.Cut(rest, end)
	}
	if literal {
		rest, _, _ = strings.Cut(rest+" ", ": ")
	}
	location := file.LocationAt(offset, len(strings.TrimRight(rest, " \r:")))
	location.Secrecy = secrecyOfTemplate(location)
	return location
}

// wayOf returns a note for the line that wrote a byte, and one for each line that included it.
// The first note starts with words.
func (r *rendering) wayOf(o origin, words string) (way finding.Way) {
	for o = o.writer(); o.piece != nil; o = o.outer.writer() {
		way = append(way, r.noteOnLine(words, o.file(), o.offsetInFile(), o.isLiteral()))
		words = "included by"
	}
	return slices.CompactFunc(way, func(a, b finding.Note) bool { return a.Text == b.Text })
}

// noteOnLine returns a note that starts with some words and points at a line of a template.
func (r *rendering) noteOnLine(words string, template *templates.File, offset int, literal bool) finding.Note {
	return finding.Note{
		Text:     words + " " + r.nameOfLine(template, offset),
		Location: func() finding.Location { return r.locationInTemplate(template, offset, literal) },
	}
}

// linesOf lists each line that included a byte, the outermost first, and then the line that wrote it.
func (r *rendering) linesOf(o origin) []yamltext.Span {
	writer := o.writer()
	if writer.piece == nil {
		return nil
	}
	_, file := r.fileOf(writer.file())
	return append(r.linesOf(*writer.outer), file.LocationAt(writer.offsetInFile(), 0).Span)
}

func (r *rendering) nameOfLine(template *templates.File, offset int) string {
	owner, file := r.fileOf(template)
	location := file.LocationAt(offset, 0)
	if owner.pulled {
		return owner.nameOf(location)
	}
	return location.String()
}
