package fill

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// locateOutput returns the line of the template that wrote a byte of the output.
func (s filledStream) locateOutput(offset int) finding.Location {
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
		return location.WithNotes(s.parametersNote(s.parameters))
	}
	return location
}

// locate returns the location for a finding on a node of the output. That is a parameter if its value is the whole
// node, or contains the element of a path that does not exist. Otherwise it is the template.
func (s filledStream) locate(document *manifest.Object, n *yaml.Node) finding.Location {
	start := document.Tree.Document.Offset()
	label := start + document.Location(document.Steps(n)).Span.From
	template := s.locateOutput(label)
	actions := s.actionsOf(document.Tree, n)
	if len(actions) == 0 {
		return template
	}
	names := templates.Names{}
	for _, action := range actions {
		names.AddNode(action.Node)
	}
	text := filledText{set: s.Set, text: n.Value}
	if len(s.actionsIn(label, label+1)) > 0 && label < start+document.Tree.SpanOf(n).From {
		// An action has written the key too, as toYaml does. So even a mistake in the key is the parameter's.
		if culprit := s.copiedField(names, document.Steps(n)); culprit != nil {
			location := text.locateParameter(culprit, template)
			location.Key = nil
			return location
		}
	}
	if culprit := s.parameterFor(names, n); culprit != nil {
		return text.locateParameter(culprit, template)
	}
	location := text.locateParameter(nil, s.withNote(template))
	location.Key = &template
	return location
}

// parameterFor returns the first of the named parameters that a finding on a value belongs to, or nil.
func (s filledStream) parameterFor(names templates.Names, n *yaml.Node) (found *yaml.Node) {
	missing := s.cluster.Repository.FirstMissing(n.Value)
	yamlnode.Walk(s.parameters, func(key string, value *yaml.Node) bool {
		isSameText := n.Kind == yaml.ScalarNode && value.Kind == n.Kind && value.Value == n.Value
		isWhole := isSameText || yamlnode.Equal(value, n)
		isWritten := value.Line > 0
		if names[key] && isWritten && (isWhole || hasPathElement(value.Value, missing)) {
			found = value
		}
		return found == nil
	})
	return found
}

// copiedField returns the field of the named parameters that has the same key and value as the last step, or nil.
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
