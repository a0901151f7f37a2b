package argocd

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// filledText is what a set made of one text of its template, with one mapping of parameters.
type filledText struct {
	set                  *set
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
	return t.standOn(culprit, t.set.placeOf(t.template))
}

// blameLine is blame for one line of a text that is YAML of its own, such as Helm's values.
func (t filledText) blameLine(inText yamltext.Span) finding.Place {
	place, typed := t.set.placeLine(t.template, finding.PlaceOf(inText)), t.template.Value
	if place.Span != t.set.placeOf(t.template).Span {
		typed = place.Span.Excerpt().Text
	}
	if !strings.Contains(typed, "{{") {
		return place // the line is the same for all parameters
	}
	written := valueOnLine(inText.Excerpt().Text)
	culprit := t.parameterIn(typed, func(value string) bool { return value == written })
	if culprit == nil {
		place.Way = append(slices.Clip(place.Way), "with the parameters from "+t.set.placeOf(t.parameters).String())
	}
	return t.standOn(culprit, place)
}

// valueOnLine is what follows the key or the dash on a line of YAML, without its quotes.
func valueOnLine(line string) string {
	value := strings.TrimPrefix(strings.TrimSpace(line), "- ")
	if _, afterKey, hasKey := strings.Cut(value+" ", ": "); hasKey {
		value = afterKey
	}
	return strings.Trim(value, ` "'`)
}

// parameterIn finds a suspect among the typed parameters that some text of the template names. It may be nil.
func (t filledText) parameterIn(typed string, isSuspect func(value string) bool) (found *yaml.Node) {
	yamlnode.Walk(t.parameters, func(key string, value *yaml.Node) bool {
		if value.Kind == yaml.ScalarNode && value.Line > 0 && isSuspect(value.Value) && strings.Contains(typed, key) {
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
		place = t.set.placeOf(parameter)
		place.Way, place.Key = append(slices.Clip(place.Way), "filled in at "+template.String()), &template
	}
	place.Exact, place.StandsFor = false, t.text
	return place
}
