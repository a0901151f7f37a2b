package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// IgnoreAnnotation lists the rules that one object opts out of.
const IgnoreAnnotation = "slipway.dev/ignore"

// Finding returns a finding about a node of the object. It is located at the node's key, or at a list's item itself.
func (o *Object) Finding(rule *finding.Rule, at *yaml.Node, format string, args ...any) finding.Finding {
	steps := o.Steps(at)
	f := finding.New(rule, format, args...).At(o.NodeLocation(steps)).WithField(yamlnode.FormatPath(steps))
	if o.Kind == "" {
		return f
	}
	return f.About(finding.Subject{Resource: o.Resource(), Ignores: o.Annotation(IgnoreAnnotation)})
}

// NodeLocation returns what is needed to find the node at the end of steps again, after the tree is released.
func (o *Object) NodeLocation(steps []yamlnode.Step) finding.NodeLocation {
	if o.locate != nil {
		return finding.NodeLocation{Location: o.locate(steps)}
	}
	return finding.NodeLocation{
		Location: o.Location(steps),
		Object:   yamlnode.PositionOf(o.Node),
		Path:     yamlnode.PathOf(steps),
	}
}

// Location returns where the node at the end of steps is written. A node that an edit
// has added is not in the text, so it gets the location of its nearest ancestor that is.
func (o *Object) Location(steps []yamlnode.Step) finding.Location {
	if o.locate != nil {
		return o.locate(steps)
	}
	shown := o.Node
	exact := true
	for _, step := range steps {
		exact = step.Label().Line > 0
		if exact {
			shown = step.Label()
		}
	}
	return finding.Location{File: o.Tree.Document.Source.Name, Span: o.Tree.SpanOf(shown), Exact: exact}
}

// maxSearches is how often Steps searches an object before it builds an index. Searching is quick
// for a few findings, but would take quadratic time for thousands.
const maxSearches = 16

// Steps returns the path from the object's root to one of its nodes.
func (o *Object) Steps(to *yaml.Node) []yamlnode.Step {
	var steps []yamlnode.Step
	if o.searches.Add(1) > maxSearches {
		o.indexed.Do(func() {
			o.stepTo = map[*yaml.Node]yamlnode.Step{}
			yamlnode.Each(o.Node, func(n *yaml.Node) {
				for i, child := range n.Content {
					o.stepTo[child] = yamlnode.Step{Parent: n, Index: i}
				}
			})
		})
		for step, ok := o.stepTo[to]; ok; step, ok = o.stepTo[step.Parent] {
			steps = append(steps, step)
		}
	}
	reached := o.Node
	slices.Reverse(steps)
	for _, step := range steps {
		if step.Parent == reached && step.Index < len(reached.Content) {
			reached = step.Node()
		}
	}
	if reached != to { // there is no index, or an edit has outdated it
		return yamlnode.StepsBetween(o.Node, to)
	}
	return steps
}
