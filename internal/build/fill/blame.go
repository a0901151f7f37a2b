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
func (t filledText) blame() finding.Place {
	absent := t.set.cluster.Repository.AbsentPart(t.text)
	culprit := t.parameterIn(t.template.Value, func(value string) bool {
		return value == t.text || absent != "" && slices.Contains(strings.Split(value, "/"), absent)
	})
	return t.standOn(culprit, t.set.PlaceOf(t.template))
}

// blameLine is blame for one line of a text that is YAML of its own, such as Helm's values.
func (t filledText) blameLine(inText yamltext.Span) finding.Place {
	place, original := t.set.PlaceLine(t.template, finding.PlaceOf(inText)), t.template.Value
	if place.Span != t.set.PlaceOf(t.template).Span {
		original = place.Span.Excerpt().Text
	}
	if !strings.Contains(original, "{{") {
		return place // the line is the same for all parameters
	}
	value := valueOnLine(inText.Excerpt().Text)
	culprit := t.parameterIn(original, func(given string) bool { return given == value })
	if culprit == nil {
		place = place.Via(t.set.stepTo(t.parameters))
	}
	return t.standOn(culprit, place)
}

func (s *Set) stepTo(parameters *yaml.Node) finding.Step {
	place := s.PlaceOf(parameters)
	return place.Step("with the " + s.dialect.Parameters + " from " + place.String())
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
func (t filledText) standOn(parameter *yaml.Node, template finding.Place) finding.Place {
	template.Exact = false
	place := template
	if parameter != nil {
		place = t.set.PlaceOf(parameter).Via(template.Step("filled in at " + template.String()))
		place.Key = &template
	}
	place.Exact, place.StandsFor = false, t.text
	return place
}

// PlaceLine moves a place in a text value to the file that has the value. If that
// has a template of the text, it is the line of the template that looks most alike.
func (o Trees) PlaceLine(text *yaml.Node, inner finding.Place) finding.Place {
	outer := o.PlaceOf(text)
	if steps := o.Steps(text); len(steps) > 0 { // a set may have filled in that line
		outer = o.Unit.Locate(unit.Field{Span: o.Place(steps).Span, Object: o.Object.Object, Steps: steps, InText: inner.Span})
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

// placeOffset is the place of the line that has some byte of a text value.
func (o Trees) placeOffset(text *yaml.Node, offset int) finding.Place {
	place := o.PlaceOf(text)
	line := strings.Count(text.Value[:min(offset, len(text.Value))], "\n")
	if block := blockAt(place.Span); line < len(block) {
		place.Span, place.Exact = block[line], false
	}
	return place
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
