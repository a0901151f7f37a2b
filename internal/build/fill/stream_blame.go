package fill

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// locationAt is the line of the template that wrote a byte of the output.
func (s filledStream) locationAt(offset int) finding.Location {
	offset = min(offset, len(s.output.Text)-1)
	pieces := s.output.PiecesIn(offset, offset+1)
	switch {
	case len(pieces) == 0:
		return s.LocationOf(s.stream.Node)
	case pieces[0].Node.IsLiteral():
		return s.stream.locationOf(pieces[0].Node.Offset() + offset - pieces[0].From)
	}
	return s.stream.locationOf(pieces[0].Node.Offset())
}

func (s filledStream) withNote(location finding.Location) finding.Location {
	if !yamlnode.IsEmpty(s.parameters) {
		return location.Via(s.stepTo(s.parameters))
	}
	return location
}

// blame stands on a parameter if that is the whole value, or is the part of a path that does not exist.
// Otherwise it stands on the template.
func (s filledStream) blame(document *manifest.Object, n *yaml.Node) finding.Location {
	label := document.Tree.Document.Offset() + document.Location(document.Steps(n)).Span.From
	template, actions := s.locationAt(label), s.actionsOf(document.Tree, n)
	if len(actions) == 0 {
		return template
	}
	names := templates.Names{}
	for _, action := range actions {
		names.AddNode(action.Node)
	}
	text := filledText{set: s.Set, text: n.Value}
	if len(s.actionsIn(label, label+1)) > 0 && label < document.Tree.Document.Offset()+document.Tree.SpanOf(n).From {
		// The key is an action's too, as with toYaml, so a fault of the key is not the template's.
		if culprit := s.copiedField(names, document.Steps(n)); culprit != nil {
			location := text.standOn(culprit, template)
			location.Key = nil
			return location
		}
	}
	if culprit := s.parameterFor(names, n); culprit != nil {
		return text.standOn(culprit, template)
	}
	location := text.standOn(nil, s.withNote(template))
	location.Key = &template
	return location
}

// parameterFor finds, among the written parameters with some names, the one that is to blame for a value. It may be nil.
func (s filledStream) parameterFor(names templates.Names, n *yaml.Node) (found *yaml.Node) {
	absent := s.cluster.Repository.AbsentPart(n.Value)
	yamlnode.Walk(s.parameters, func(key string, value *yaml.Node) bool {
		isWhole := n.Kind == yaml.ScalarNode && value.Kind == n.Kind && value.Value == n.Value || yamlnode.Equal(value, n)
		isAbsent := absent != "" && slices.Contains(strings.Split(value.Value, "/"), absent)
		if names[key] && value.Line > 0 && (isWhole || isAbsent) {
			found = value
		}
		return found == nil
	})
	return found
}

// copiedField finds the field that some steps lead to, within the parameters with some names. It may be nil.
func (s filledStream) copiedField(names templates.Names, steps []yamlnode.Step) (found *yaml.Node) {
	last := steps[len(steps)-1]
	yamlnode.Walk(s.parameters, func(key string, named *yaml.Node) bool {
		if !names[key] {
			return true
		}
		yamlnode.Walk(named, func(key string, value *yaml.Node) bool {
			if found == nil && key == last.Key() && yamlnode.Equal(value, last.Node()) {
				found = value
			}
			return found == nil
		})
		return false
	})
	return found
}
