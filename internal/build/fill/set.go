// Package fill fills in the templates of a set: an object that generates others, such as an ApplicationSet or a
// ResourceSet. It limits how much a set may generate, and maps each generated field back to a template or a parameter.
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

// Terms are a controller's own words, for messages.
type Terms struct {
	Controller string
	// Objects is its word for what a set makes, and Parameters for what goes into the templates.
	Objects, Parameters string
}

// Set fills in the templates of one object.
type Set struct {
	NodeBuilder
	// GoTemplates is nil if the set only replaces {{name}}.
	GoTemplates *templates.Filler
	// StrictTemplates returns a filler like GoTemplates, but one that fails on a missing key. Only Tentative needs it.
	StrictTemplates func() *templates.Filler
	// Rewrite changes each template before it is filled in with the parameters. It may be nil.
	Rewrite func(template string, parameters *yaml.Node) string

	terms  Terms
	budget budget
	// committed is what the set has deducted from the shared budget.
	committed budget
	// filled says, for each string that the set has filled in, what it was made from.
	filled map[*yaml.Node]filledText
	// unquoted has the numbers and booleans that an action has written into a Stream.
	unquoted map[*yaml.Node]bool
	// bound has each mapping of parameters that was passed to Bind.
	bound []*yaml.Node
}

// NewSet returns a set whose budget is what the cluster's earlier sets of that kind have left.
func NewSet(cluster *gitops.Cluster, o gitops.Object, terms Terms) *Set {
	s := &Set{
		NodeBuilder: NewNodeBuilder(cluster, o),
		terms:       terms,
		filled:      map[*yaml.Node]filledText{},
		unquoted:    map[*yaml.Node]bool{},
	}
	s.budget = *s.sharedBudget()
	return s
}

// Built makes a build of the generated objects. A field of unknown origin gets the location of the template.
func (s *Set) Built(objects []*yaml.Node, template *yaml.Node) unit.Built {
	built := unit.FromDefiner(s.define)
	built.HasPlaceholders = s.Unit.HasPlaceholders
	if len(objects) == 0 {
		return built
	}
	written := s.Tree.Document.Source
	source := &yamltext.Source{Name: written.Name, SortsAs: written.SortsAs}
	byOffset := map[int]*yaml.Node{}
	for _, object := range objects {
		source.Text = append(source.Text, "---\n"...)
		byOffset[len(source.Text)] = object
		source.Text = append(yamlnode.AppendJSON(source.Text, object), '\n')
	}
	return unit.Merge(built, unit.FromSource(source, unit.MapFunc(func(at unit.Field) finding.Location {
		return s.locateField(byOffset[at.Span.Document.Offset()], template, at)
	})))
}

// locateField maps a field of a generated object back to the template or to a parameter.
func (s *Set) locateField(object, template *yaml.Node, at unit.Field) finding.Location {
	steps := yamlnode.PathOf(at.Steps).From(object)
	location := s.Locator(template)(steps)
	if len(steps) > 0 && at.InText.Document != nil {
		if text, isFilled := s.filled[steps[len(steps)-1].Node()]; isFilled {
			location = text.locateLine(at.InText)
		}
	}
	if len(steps) > 0 && at.FaultyPart == finding.OfType && s.unquoted[steps[len(steps)-1].Node()] {
		location = location.OfKey().WithNote("what the action writes is read as YAML; to get text, end it with | quote")
	}
	if at.IsAboutKey() {
		location = location.OfKey()
	}
	location.Exact = false // the line serves other objects too
	return location
}
