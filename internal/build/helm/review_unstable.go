package helm

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// unstableCall is a call of a function whose result differs from one rendering to the next.
type unstableCall struct {
	function string
	node     *templates.Node
}

// Changing lists the fields that differ from one rendering to the next.
// It finds nothing if values are missing, since those may hold the password that the chart would otherwise make up.
func (r *review) Changing() []unit.ChangingField {
	if r.result == nil || r.OnDefaults || r.lacksValuesFile() || r.readable() == nil {
		return nil
	}
	var stubbed, unsorted []unstableCall
	for _, call := range r.result.StubbedCalls {
		stubbed = append(stubbed, unstableCall{call.Function, call.Node})
	}
	for _, call := range r.readable().Unsorted {
		// checkUnsorted reports those in the user's own templates.
		if call.Node.File.Path != "" && !r.isOwnTemplate(call.Node.File) {
			unsorted = append(unsorted, unstableCall{call.Function, call.Node})
		}
	}
	return slices.Concat(r.changedBy(templates.SecondStubs, stubbed), r.changedBy(templates.ReversedKeys, unsorted))
}

// changedBy renders again with other stubs, and lists the fields that differ. calls are the possible causes.
func (r *review) changedBy(stubs templates.Stubs, calls []unstableCall) (fields []unit.ChangingField) {
	if len(calls) == 0 {
		return nil
	}
	second, failed := r.executeAgain(stubs)
	if failed != nil {
		return nil
	}
	changed := map[string]map[int]string{}
	for name, output := range r.result.Outputs {
		changed[name] = counterparts(output, second.Outputs[name])
	}
	for _, d := range r.documents {
		after := objectOf(changed[d.name][d.from])
		if after == nil {
			continue
		}
		if before := objectOf(d.text); before != nil {
			eachDifference(before.Node, after.Node, nil, func(steps []yamlnode.Step) {
				fields = append(fields, r.changingField(d, before, steps, calls))
			})
		}
	}
	return fields
}

// counterparts maps the offset of each document in an output to its changed text in another output.
// It is empty if the outputs are the same, or if their documents cannot be paired.
func counterparts(own, other *templates.Output) map[int]string {
	if other == nil || other.Text == own.Text {
		return nil
	}
	before := split(document{output: own})
	after := split(document{output: other})
	if len(before) != len(after) {
		return nil
	}
	stays := map[string]bool{} // an object that has only moved is the same
	for _, d := range after {
		stays[strings.TrimSpace(d.text)] = true
	}
	texts := map[int]string{}
	for i, d := range before {
		if !stays[strings.TrimSpace(d.text)] {
			texts[d.from] = after[i].text
		}
	}
	return texts
}

// eachDifference visits the scalars of one tree that have another text in a tree of the same shape.
func eachDifference(a, b *yaml.Node, steps []yamlnode.Step, visit func([]yamlnode.Step)) {
	if a.Kind != b.Kind || len(a.Content) != len(b.Content) {
		return
	}
	if a.Value != b.Value {
		visit(steps)
	}
	for i := range a.Content {
		if yamlnode.IsList(a) || i%2 == 1 {
			step := yamlnode.Step{Parent: a, Index: i}
			eachDifference(a.Content[i], b.Content[i], append(slices.Clip(steps), step), visit)
		}
	}
}

func (r *review) changingField(
	d *document, o *manifest.Object, steps []yamlnode.Step, calls []unstableCall,
) unit.ChangingField {
	value := steps[len(steps)-1].Node()
	report := func() finding.Finding {
		const message = "%s gives another result each time that Argo CD renders the chart, " +
			"so the %s does not stay in sync"
		span := o.Tree.SpanOf(value)
		middle := d.from + span.Document.Offset() + (span.From+span.To)/2
		c := callAt(originIn(d.output, middle), calls)
		location := r.locationInTemplate(c.node.File, c.node.Offset(), false)
		return finding.New(finding.HelmUnstable, message, c.function, o.Kind).In(location)
	}
	return unit.ChangingField{Kind: o.Kind, Path: yamlnode.PathOf(steps), Text: value.Value, Finding: report}
}

// callAt returns the call whose result went into a byte of the output. If the result came through a variable,
// it guesses the nearest call above in the same file, or else the first of all.
func callAt(o origin, calls []unstableCall) unstableCall {
	actions := o.actions()
	writer := o.writer()
	if i := slices.IndexFunc(calls, func(c unstableCall) bool { return slices.Contains(actions, c.node) }); i >= 0 {
		return calls[i]
	}
	for _, c := range slices.Backward(calls) {
		if c.node.File == writer.file() && c.node.Offset() <= writer.offsetInFile() {
			return c
		}
	}
	return calls[0]
}
