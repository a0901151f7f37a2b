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

// filledText is the text that one string of a template has become with one mapping of parameters.
type filledText struct {
	set                  *Set
	template, parameters *yaml.Node
	text                 string
}

// locate returns the location for a finding on the text. That is a parameter if its value is the whole text,
// or contains the element of a path that does not exist. Otherwise it is the template.
func (t filledText) locate() finding.Location {
	missing := t.set.cluster.Repository.FirstMissing(t.text)
	culprit := t.parameterIn(t.template.Value, func(value string) bool {
		return value == t.text || hasPathElement(value, missing)
	})
	return t.locateParameter(culprit, t.set.LocationOf(t.template))
}

// hasPathElement reports whether a path has an element. It is false for the element "".
func hasPathElement(path, element string) bool {
	return element != "" && slices.Contains(strings.Split(path, "/"), element)
}

// locateLine is like locate, for one line of a text that is YAML itself, such as Helm's values.
func (t filledText) locateLine(inText yamltext.Span) finding.Location {
	location := t.set.LocateLine(t.template, finding.LocationOf(inText))
	original := t.template.Value
	if location.Span != t.set.LocationOf(t.template).Span {
		original = location.Span.Excerpt().Text
	}
	if !strings.Contains(original, "{{") {
		return location // the line is the same for all parameters
	}
	value := valueOnLine(inText.Excerpt().Text)
	culprit := t.parameterIn(original, func(given string) bool { return given == value })
	if culprit == nil {
		location = location.WithNotes(t.set.parametersNote(t.parameters))
	}
	return t.locateParameter(culprit, location)
}

// parametersNote returns a note that says where a mapping of parameters is written.
func (s *Set) parametersNote(parameters *yaml.Node) finding.Note {
	location := s.LocationOf(parameters)
	return location.Note("with the " + s.terms.Parameters + " from " + location.String())
}

// valueOnLine returns what follows the key or the dash on a line of YAML, without its quotes.
func valueOnLine(line string) string {
	value := strings.TrimPrefix(strings.TrimSpace(line), "- ")
	if _, afterKey, hasKey := strings.Cut(value+" ", ": "); hasKey {
		value = afterKey
	}
	return strings.Trim(value, ` "'`)
}

// parameterIn returns the last parameter whose value matches and whose key occurs in a template's text, or nil.
// It considers only the parameters that are written in a file.
func (t filledText) parameterIn(original string, matches func(value string) bool) (found *yaml.Node) {
	yamlnode.Walk(t.parameters, func(key string, value *yaml.Node) bool {
		isWritten := value.Kind == yaml.ScalarNode && value.Line > 0
		if isWritten && matches(value.Value) && strings.Contains(original, key) {
			found = value
		}
		return true
	})
	return found
}

// locateParameter returns the location of a parameter, with a note on the template that uses it.
// If the parameter is nil, it returns the template's location.
func (t filledText) locateParameter(parameter *yaml.Node, template finding.Location) finding.Location {
	template.Exact = false
	location := template
	if parameter != nil {
		location = t.set.LocationOf(parameter).WithNotes(template.Note("filled in at " + template.String()))
		location.Key = &template
	}
	location.Exact = false
	location.ProxyFor = t.text
	return location
}

// LocateLine converts a location within a string value into a location in the file that has the value.
// If the file has only a template of the string, it chooses the template's line that looks most alike.
func (b NodeBuilder) LocateLine(text *yaml.Node, inner finding.Location) finding.Location {
	outer := b.LocationOf(text)
	if steps := b.Steps(text); len(steps) > 0 { // a set may have filled in that line
		outer = b.Unit.Locate(unit.Field{
			Span:   b.Location(steps).Span,
			Object: b.Object.Object,
			Steps:  steps,
			InText: inner.Span,
		})
	}
	if moved := outer.Within(inner); moved.Span != outer.Span || outer.Span.Document == nil {
		return moved
	}
	key, _, isKey := strings.Cut(strings.TrimLeft(inner.Span.Excerpt().Text, " -"), ":")
	block := blockAt(outer.Span)
	// Of several lines with that key, the one with the nearest line number is the likeliest.
	distance := len(block) + inner.Span.Line
	for i, line := range block {
		hasKey := isKey && bytes.HasPrefix(bytes.TrimLeft(line.Document.Body()[line.From:], " -"), []byte(key+":"))
		if away := max(i+1-inner.Span.Line, inner.Span.Line-i-1); hasKey && away < distance {
			outer.Span = line
			distance = away
		}
	}
	outer.Exact = false
	return outer
}

// locateOffset returns the location of the line that contains a byte of a string value.
func (b NodeBuilder) locateOffset(text *yaml.Node, offset int) finding.Location {
	location := b.LocationOf(text)
	line := strings.Count(text.Value[:min(offset, len(text.Value))], "\n")
	if block := blockAt(location.Span); line < len(block) {
		location.Span = block[line]
		location.Exact = false
	}
	return location
}

// blockAt returns the lines of a literal block scalar (|), given its key. It returns nil for any other style of value.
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
		indentation := len(line) - len(strings.TrimLeft(line, " "))
		length := len(strings.TrimSpace(line))
		if length > 0 && indentation < key.Column {
			break
		}
		block = append(block, yamltext.Span{
			Document: key.Document,
			From:     start + indentation,
			To:       start + indentation + length,
			Line:     key.Line + 1 + len(block),
			Column:   indentation + 1,
		})
		start += len(line)
	}
	return block
}
