package fill

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Stream is a Go template of YAML documents. It is filled in as text and only then parsed, so an action may write any type.
type Stream struct {
	// Node is what the template was taken from.
	Node *yaml.Node
	Text string
	// locationOf says where a byte of the text was written.
	locationOf func(offset int) finding.Location
}

// StreamIn is the template that a text value holds.
func (s *Set) StreamIn(text *yaml.Node) Stream {
	return Stream{Node: text, Text: text.Value, locationOf: func(offset int) finding.Location { return s.locationOffset(text, offset) }}
}

// StreamOf is the template that a tree comes to once a server has stored it: with sorted keys, and without its own quotes.
func (s *Set) StreamOf(tree *yaml.Node) Stream {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(yamlnode.ToValue(tree)) // plain values always encode
	parse := sync.OnceValue(func() *yamltext.Tree { return gitops.FirstTree(yamltext.NewText("", []byte(text.String()))) })
	return Stream{Node: tree, Text: text.String(), locationOf: func(offset int) finding.Location {
		steps := stepsToLine(parse(), 1+strings.Count(text.String()[:offset], "\n"))
		return s.Locator(tree)(yamlnode.PathOf(steps).From(tree))
	}}
}

// stepsToLine leads to the innermost field that has a line of a document in block style.
func stepsToLine(tree *yamltext.Tree, line int) (steps []yamlnode.Step) {
	if tree == nil || tree.Root == nil {
		return nil
	}
	for parent := tree.Root; ; parent = steps[len(steps)-1].Node() {
		last := yamlnode.Step{}
		for i := range parent.Content {
			step := yamlnode.Step{Parent: parent, Index: i}
			if (yamlnode.IsList(parent) || i%2 == 1) && tree.SpanOf(step.Label()).Line <= line {
				last = step
			}
		}
		if last.Parent == nil {
			return steps
		}
		steps = append(steps, last)
	}
}

// Check says why a stream cannot be filled in, whatever the parameters are.
func (s *Set) Check(stream Stream) error {
	if placeholder.In(stream.Text, placeholder.Encrypted) {
		return s.Unchecked(stream.Node, "the template is encrypted, so its objects were not checked")
	}
	if failure := s.GoTemplates.Parse(stream.Text); failure != nil {
		return s.FillingOf(nil).failed(stream.Node, failure, stream.locationOf(failure.Offset))
	}
	return nil
}

// Documents fills in a stream. The faults are those of the stream, or of single documents.
func (f *Filling) Documents(stream Stream) (roots []*yaml.Node, faults []error) {
	if f.dot == nil {
		f.dot, _ = yamlnode.ToValue(f.parameters).(map[string]any)
	}
	output, failure := f.run(stream.Text)
	if failure != nil {
		return nil, []error{f.failedStream(stream, failure)}
	}
	if err := f.SpendBytes(stream.Node, nodeSize+len(output.Text)); err != nil {
		return nil, []error{err}
	}
	filled := filledStream{Filling: f, stream: stream, output: output}
	if head := filled.openCondition(); head != nil {
		const message = "this condition rests on a value that is filled in later, so only one of its branches was checked"
		faults = append(faults, f.Finding(finding.Unchecked, stream.Node, message).In(stream.locationOf(head.Offset())))
	}
	for _, document := range yamltext.NewText("", []byte(output.Text)).Documents() {
		root, own := filled.read(document)
		faults = append(faults, own...)
		if !yamlnode.IsNull(root) {
			roots = append(roots, root)
		}
		if f.IsOverLimit() {
			break
		}
	}
	return roots, faults
}

// failedStream does not blame a template for a parameter that is yet to get its value.
func (f *Filling) failedStream(stream Stream, failure *templates.Failure) error {
	location := stream.locationOf(failure.Offset)
	if failure.Kind != templates.OverLimit && len(failure.Callers) > 0 && f.unfilledIn(failure.Callers[0]) != nil {
		return f.needsValue(stream, location)
	}
	return f.failed(stream.Node, failure, location)
}

// unfilledIn finds a parameter that an action takes, and that holds a variable or is encrypted. It may be nil.
func (f *Filling) unfilledIn(action *templates.Node) (found *yaml.Node) {
	names := templates.Names{}
	names.AddTaken(action)
	yamlnode.Walk(f.parameters, func(key string, value *yaml.Node) bool {
		if names[key] && f.Unit.IsOpen(value.Value) {
			found = value
		}
		return found == nil
	})
	return found
}

func (f *Filling) needsValue(stream Stream, location finding.Location) finding.Finding {
	const message = "this action works on a value that is filled in later, so its object was not checked"
	return f.Finding(finding.Unchecked, stream.Node, message).In(location)
}

// filledStream is what a stream wrote with one mapping of parameters.
type filledStream struct {
	*Filling
	stream Stream
	output *templates.Output
}

// openCondition finds an if or a with on a parameter that is yet to get its value. It may be nil.
func (s filledStream) openCondition() *templates.Node {
	seen := map[*templates.Node]bool{}
	for _, blank := range s.output.Blanks {
		if !seen[blank.Node] && !blank.Node.Prints() && s.unfilledIn(blank.Node) != nil {
			return blank.Node
		}
		seen[blank.Node] = true
	}
	return nil
}

// read gives no root for a document that is empty or cannot be judged.
func (s filledStream) read(document *yamltext.Document) (root *yaml.Node, faults []error) {
	for _, piece := range s.actionsIn(document.Offset(), document.Offset()+len(document.Body())) {
		// A function has made something of a placeholder, which would now be judged as if it were the value.
		if !s.IsUnfilled(strings.Trim(s.output.Text[piece.From:piece.To], `"'`)) && s.unfilledIn(piece.Node) != nil {
			return nil, []error{s.needsValue(s.stream, s.stream.locationOf(piece.Node.Offset()))}
		}
	}
	tree := document.Parse()
	for _, flaw := range tree.Flaws {
		fault := s.Finding(finding.GitOpsInvalid, s.stream.Node, "the template does not come to YAML: %s", flaw.Message)
		if flaw.Kind == yamltext.DuplicateKey {
			fault = s.Finding(finding.DuplicateKey, s.stream.Node, "%s", flaw.Message)
		}
		faults = append(faults, fault.In(s.withNote(s.locationAt(document.Offset()+flaw.Span.From))))
	}
	if tree.Root == nil {
		return nil, faults
	}
	if err := s.SpendBytes(s.stream.Node, SizeOf(tree.Root)); err != nil {
		return nil, []error{err}
	}
	inner := manifest.Data(tree)
	yamlnode.Walk(tree.Root, func(_ string, n *yaml.Node) bool {
		if n.Kind == yaml.ScalarNode && n.Tag != yamlnode.StringTag && len(s.actionsOf(tree, n)) > 0 {
			s.unquoted[n] = true
		}
		return true
	})
	return s.Adopt(tree.Root, func(n *yaml.Node) finding.Location { return s.blame(inner, n) }), faults
}

// actionsIn lists what actions wrote between two offsets of the output.
func (s filledStream) actionsIn(from, to int) []templates.Piece {
	return slices.DeleteFunc(slices.Clone(s.output.PiecesIn(from, to)), func(p templates.Piece) bool { return p.Node.IsLiteral() })
}

func (s filledStream) actionsOf(tree *yamltext.Tree, n *yaml.Node) []templates.Piece {
	span := tree.SpanOf(n)
	return s.actionsIn(tree.Document.Offset()+span.From, tree.Document.Offset()+span.To)
}
