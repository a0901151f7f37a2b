package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// IgnoreAnnotation lists the rules that one object opts out of.
const IgnoreAnnotation = "slipway.dev/ignore"

// Finding makes a finding on the line of at's key, or of at itself in a list.
func (o *Object) Finding(rule *finding.Rule, at *yaml.Node, format string, args ...any) finding.Finding {
	steps := o.Steps(at)
	f := finding.New(rule, format, args...).At(o.NodeLocation(steps)).WithField(yamlnode.FormatPath(steps))
	if o.Kind == "" {
		return f
	}
	return f.About(finding.Subject{Resource: o.Resource(), Ignores: o.Annotation(IgnoreAnnotation)})
}

// NodeLocation is the address by which the node that steps lead to is found again, once the tree is let go.
func (o *Object) NodeLocation(steps []yamlnode.Step) finding.NodeLocation {
	if o.locate != nil {
		return finding.NodeLocation{Location: o.locate(steps)}
	}
	return finding.NodeLocation{Location: o.Location(steps), Object: yamlnode.PositionOf(o.Node), Path: yamlnode.PathOf(steps)}
}

// Location is where the node that steps lead to was typed. A node that an edit
// added was never typed, so its nearest parent stands for it.
func (o *Object) Location(steps []yamlnode.Step) finding.Location {
	if o.locate != nil {
		return o.locate(steps)
	}
	shown, exact := o.Node, true
	for _, step := range steps {
		exact = step.Label().Line > 0
		if exact {
			shown = step.Label()
		}
	}
	return finding.Location{File: o.Tree.Document.Source.Name, Span: o.Tree.SpanOf(shown), Exact: exact}
}

// Steps is the way from the object's root to one of its nodes.
func (o *Object) Steps(to *yaml.Node) []yamlnode.Step {
	var steps []yamlnode.Step
	// Searching is quick for a few findings; an index keeps thousands from being quadratic.
	if o.searches.Add(1) > 16 {
		o.indexed.Do(func() {
			o.arrivals = map[*yaml.Node]yamlnode.Step{}
			yamlnode.Each(o.Node, func(n *yaml.Node) {
				for i, child := range n.Content {
					o.arrivals[child] = yamlnode.Step{Parent: n, Index: i}
				}
			})
		})
		for step, ok := o.arrivals[to]; ok; step, ok = o.arrivals[step.Parent] {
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
