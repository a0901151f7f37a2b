package fill

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// filledText is what a set made of one text of its template, with one mapping of parameters.
type filledText struct {
	set                  *Set
	template, parameters *yaml.Node
	text                 string
}

// blame says where a fault in the text stands. It stands on a parameter if that is the
// whole text, or is the part of a path that does not exist. Otherwise it stands on the template.
func (t filledText) blame() finding.Location {
	absent := t.set.cluster.Repository.AbsentPart(t.text)
	culprit := t.parameterIn(t.template.Value, func(value string) bool {
		return value == t.text || absent != "" && slices.Contains(strings.Split(value, "/"), absent)
	})
	return t.standOn(culprit, t.set.LocationOf(t.template))
}

// blameLine is blame for one line of a text that is YAML of its own, such as Helm's values.
func (t filledText) blameLine(inText yamltext.Span) finding.Location {
	location, original := t.set.LocateLine(t.template, finding.LocationOf(inText)), t.template.Value
	if location.Span != t.set.LocationOf(t.template).Span {
		original = location.Span.Excerpt().Text
	}
	if !strings.Contains(original, "{{") {
		return location // the line is the same for all parameters
	}
	value := valueOnLine(inText.Excerpt().Text)
	culprit := t.parameterIn(original, func(given string) bool { return given == value })
	if culprit == nil {
		location = location.Via(t.set.stepTo(t.parameters))
	}
	return t.standOn(culprit, location)
}

func (s *Set) stepTo(parameters *yaml.Node) finding.Note {
	location := s.LocationOf(parameters)
	return location.Note("with the " + s.dialect.Parameters + " from " + location.String())
}

// valueOnLine is what follows the key or the dash on a line of YAML, without its quotes.
func valueOnLine(line string) string {
	value := strings.TrimPrefix(strings.TrimSpace(line), "- ")
	if _, afterKey, hasKey := strings.Cut(value+" ", ": "); hasKey {
		value = afterKey
	}
	return strings.Trim(value, ` "'`)
}

// parameterIn finds a suspect among the written parameters that some text of the template names. It may be nil.
func (t filledText) parameterIn(original string, isSuspect func(value string) bool) (found *yaml.Node) {
	yamlnode.Walk(t.parameters, func(key string, value *yaml.Node) bool {
		if value.Kind == yaml.ScalarNode && value.Line > 0 && isSuspect(value.Value) && strings.Contains(original, key) {
			found = value
		}
		return true
	})
	return found
}

// standOn is the place of a parameter, with a note on the template. Without a parameter it is the template's.
func (t filledText) standOn(parameter *yaml.Node, template finding.Location) finding.Location {
	template.Exact = false
	location := template
	if parameter != nil {
		location = t.set.LocationOf(parameter).Via(template.Note("filled in at " + template.String()))
		location.Key = &template
	}
	location.Exact, location.StandsFor = false, t.text
	return location
}

// LocateLine moves a place in a text value to the file that has the value. If that
// has a template of the text, it is the line of the template that looks most alike.
func (o Trees) LocateLine(text *yaml.Node, inner finding.Location) finding.Location {
	outer := o.LocationOf(text)
	if steps := o.Steps(text); len(steps) > 0 { // a set may have filled in that line
		outer = o.Unit.Locate(unit.Field{Span: o.Location(steps).Span, Object: o.Object.Object, Steps: steps, InText: inner.Span})
	}
	if moved := outer.Within(inner); moved.Span != outer.Span || outer.Span.Document == nil {
		return moved
	}
	key, _, isKey := strings.Cut(strings.TrimLeft(inner.Span.Excerpt().Text, " -"), ":")
	block := blockAt(outer.Span)
	// Of several lines with that key, the nearest to its number is the likeliest.
	distance := len(block) + inner.Span.Line
	for i, line := range block {
		hasKey := isKey && bytes.HasPrefix(bytes.TrimLeft(line.Document.Body()[line.From:], " -"), []byte(key+":"))
		if away := max(i+1-inner.Span.Line, inner.Span.Line-i-1); hasKey && away < distance {
			outer.Span, distance = line, away
		}
	}
	outer.Exact = false
	return outer
}

// locationOffset is the place of the line that has some byte of a text value.
func (o Trees) locationOffset(text *yaml.Node, offset int) finding.Location {
	location := o.LocationOf(text)
	line := strings.Count(text.Value[:min(offset, len(text.Value))], "\n")
	if block := blockAt(location.Span); line < len(block) {
		location.Span, location.Exact = block[line], false
	}
	return location
}

// blockAt has the lines of the | block whose key a span is. It is empty for a value of any other style.
func blockAt(key yamltext.Span) (block []yamltext.Span) {
	if key.Document == nil {
		return nil
	}
	header, rest, _ := strings.Cut(string(key.Document.Body()[key.From:]), "\n")
	if _, value, _ := strings.Cut(header, ":"); !strings.HasPrefix(strings.TrimSpace(value), "|") {
		return nil
	}
	start := key.From + len(header) + 1
	for line := range strings.Lines(rest) {
		indentation, length := len(line)-len(strings.TrimLeft(line, " ")), len(strings.TrimSpace(line))
		if length > 0 && indentation < key.Column {
			break
		}
		block = append(block, yamltext.Span{
			Document: key.Document, From: start + indentation, To: start + indentation + length,
			Line: key.Line + 1 + len(block), Column: indentation + 1,
		})
		start += len(line)
	}
	return block
}
