// Package fill fills in the templates of an object that generates others, such as an ApplicationSet.
// It holds the work to limits, and leads from what is made back to the template or to a parameter.
package fill

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Dialect has a controller's words for messages.
type Dialect struct {
	Controller string
	// Objects names what its sets make, and Parameters what they put into their templates.
	Objects, Parameters string
}

// Set fills in the templates of one object.
type Set struct {
	Trees
	// GoTemplates is nil if the set only replaces {{name}}.
	GoTemplates *templates.Filler
	// StrictTemplates gives the same language, in which an absent key fails. Only a Tentative filling needs it.
	StrictTemplates func() *templates.Filler
	// Rewrite changes each template before it is filled in with some parameters. It may be nil.
	Rewrite func(template string, parameters *yaml.Node) string

	dialect   Dialect
	allowance allowance
	// kept is what the set has taken from the allowance of the others.
	kept allowance
	// filled says what each text that the set has filled in was made from.
	filled map[*yaml.Node]filledText
	// unquoted has the numbers and booleans that an action has written into a Stream.
	unquoted map[*yaml.Node]bool
	// given has each mapping of parameters that was filled in.
	given []*yaml.Node
}

// NewSet starts with what the cluster's earlier sets have left of the limits.
func NewSet(cluster *gitops.Cluster, o gitops.Object, dialect Dialect) *Set {
	s := &Set{Trees: NewTrees(cluster, o), dialect: dialect, filled: map[*yaml.Node]filledText{}, unquoted: map[*yaml.Node]bool{}}
	s.allowance = *s.shared()
	return s
}

// Built makes a unit of objects that were filled in. A field of unknown origin stands on template.
func (s *Set) Built(objects []*yaml.Node, template *yaml.Node) unit.Built {
	built := unit.Defining(s.define)
	built.Placeholders = s.Unit.Placeholders
	if len(objects) == 0 {
		return built
	}
	written := s.Tree.Document.Source
	source, byOffset := &yamltext.Source{Name: written.Name, SortsAs: written.SortsAs}, map[int]*yaml.Node{}
	for _, object := range objects {
		source.Text = append(source.Text, "---\n"...)
		byOffset[len(source.Text)] = object
		source.Text = append(yamlnode.AppendJSON(source.Text, object), '\n')
	}
	return unit.Merge(built, unit.Mapped(source, unit.MapFunc(func(at unit.Field) finding.Location {
		return s.locationOfField(byOffset[at.Span.Document.Offset()], template, at)
	})))
}

// locationOfField leads from a field of one of the objects to the template or to a parameter.
func (s *Set) locationOfField(object, template *yaml.Node, at unit.Field) finding.Location {
	steps := yamlnode.PathOf(at.Steps).From(object)
	location := s.Locator(template)(steps)
	if len(steps) > 0 && at.InText.Document != nil {
		if text, isFilled := s.filled[steps[len(steps)-1].Node()]; isFilled {
			location = text.blameLine(at.InText)
		}
	}
	if len(steps) > 0 && at.Fault == finding.OfType && s.unquoted[steps[len(steps)-1].Node()] {
		location = location.OfKey().Noting("what the action writes is read as YAML; to get text, end it with | quote")
	}
	if at.IsAboutKey() {
		location = location.OfKey()
	}
	location.Exact = false // the line serves other objects too
	return location
}
