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

// Stream is a Go template of YAML documents.
// It is filled in as text and only then parsed, so an action may write a value of any type.
type Stream struct {
	// Node is the node that the template was taken from.
	Node *yaml.Node
	Text string
	// locationOf says where a byte of the text was written.
	locationOf func(offset int) finding.Location
}

// StreamIn returns the template that a string value contains.
func (s *Set) StreamIn(text *yaml.Node) Stream {
	locationOf := func(offset int) finding.Location { return s.locateOffset(text, offset) }
	return Stream{Node: text, Text: text.Value, locationOf: locationOf}
}

// StreamOf returns a tree as a template, in the form that it has once the API server has stored it:
// with sorted keys, and without the quotes that its author chose.
func (s *Set) StreamOf(tree *yaml.Node) Stream {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(yamlnode.ToValue(tree)) // plain values always encode
	parse := sync.OnceValue(func() *yamltext.Tree { return gitops.FirstTreeIn(text.String()) })
	locationOf := func(offset int) finding.Location {
		steps := stepsToLine(parse(), 1+strings.Count(text.String()[:offset], "\n"))
		return s.Locator(tree)(yamlnode.PathOf(steps).From(tree))
	}
	return Stream{Node: tree, Text: text.String(), locationOf: locationOf}
}

// stepsToLine returns the path to the innermost field that contains a line. The document must be in block style.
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

// Check returns a finding if a stream cannot be filled in, whatever the parameters are.
func (s *Set) Check(stream Stream) error {
	if placeholder.In(stream.Text, placeholder.Encrypted) {
		return s.Unchecked(stream.Node, "the template is encrypted, so its objects were not checked")
	}
	if failure := s.GoTemplates.Parse(stream.Text); failure != nil {
		return s.Bind(nil).failed(stream.Node, failure, stream.locationOf(failure.Offset))
	}
	return nil
}

// FillStream fills in a stream, and parses its documents. The faults are findings on the stream or on single documents.
func (b *Binding) FillStream(stream Stream) (roots []*yaml.Node, faults []error) {
	if b.dot == nil {
		b.dot, _ = yamlnode.ToValue(b.parameters).(map[string]any)
	}
	output, failure := b.run(stream.Text)
	if failure != nil {
		return nil, []error{b.failedStream(stream, failure)}
	}
	if err := b.SpendBytes(stream.Node, nodeSize+len(output.Text)); err != nil {
		return nil, []error{err}
	}
	filled := filledStream{Binding: b, stream: stream, output: output}
	if head := filled.conditionOnPlaceholder(); head != nil {
		const message = "this condition rests on a value that is filled in later, " +
			"so only one of its branches was checked"
		location := stream.locationOf(head.Offset())
		faults = append(faults, b.Finding(finding.Unchecked, stream.Node, message).In(location))
	}
	for _, document := range yamltext.NewText("", []byte(output.Text)).Documents() {
		root, own := filled.read(document)
		faults = append(faults, own...)
		if !yamlnode.IsNull(root) {
			roots = append(roots, root)
		}
		if b.IsOverLimit() {
			break
		}
	}
	return roots, faults
}

// failedStream makes the finding for a stream that fails. That is only unchecked if a placeholder may be the cause.
func (b *Binding) failedStream(stream Stream, failure *templates.Failure) error {
	location := stream.locationOf(failure.Offset)
	if failure.Kind != templates.OverLimit && len(failure.Callers) > 0 && b.placeholderIn(failure.Callers[0]) != nil {
		return b.needsValue(stream, location)
	}
	return b.failed(stream.Node, failure, location)
}

// placeholderIn returns a parameter that an action reads and that has a variable or is encrypted, or nil.
func (b *Binding) placeholderIn(action *templates.Node) (found *yaml.Node) {
	names := templates.Names{}
	names.AddLastKeys(action)
	yamlnode.Walk(b.parameters, func(key string, value *yaml.Node) bool {
		if names[key] && b.Unit.IsUnresolved(value.Value) {
			found = value
		}
		return found == nil
	})
	return found
}

func (b *Binding) needsValue(stream Stream, location finding.Location) finding.Finding {
	const message = "this action works on a value that is filled in later, so its object was not checked"
	return b.Finding(finding.Unchecked, stream.Node, message).In(location)
}

// filledStream is the output of a stream for one mapping of parameters.
type filledStream struct {
	*Binding
	stream Stream
	output *templates.Output
}

// conditionOnPlaceholder returns an if or a with whose condition reads a placeholder, or nil.
func (s filledStream) conditionOnPlaceholder() *templates.Node {
	seen := map[*templates.Node]bool{}
	for _, blank := range s.output.Blanks {
		if !seen[blank.Node] && !blank.Node.Prints() && s.placeholderIn(blank.Node) != nil {
			return blank.Node
		}
		seen[blank.Node] = true
	}
	return nil
}

// read parses one document of the output. The root is nil if the document is empty or cannot be judged.
func (s filledStream) read(document *yamltext.Document) (root *yaml.Node, faults []error) {
	for _, piece := range s.actionsIn(document.Offset(), document.Offset()+len(document.Body())) {
		// A function may have turned a placeholder into other text, which would be judged as if it were real.
		written := strings.Trim(s.output.Text[piece.From:piece.To], `"'`)
		if !s.HasPlaceholder(written) && s.placeholderIn(piece.Node) != nil {
			return nil, []error{s.needsValue(s.stream, s.stream.locationOf(piece.Node.Offset()))}
		}
	}
	tree := document.Parse()
	for _, flaw := range tree.Flaws {
		fault := s.Finding(finding.GitOpsInvalid, s.stream.Node, "the template does not come to YAML: %s", flaw.Message)
		if flaw.Kind == yamltext.DuplicateKey {
			fault = s.Finding(finding.DuplicateKey, s.stream.Node, "%s", flaw.Message)
		}
		faults = append(faults, fault.In(s.withNote(s.locateOutput(document.Offset()+flaw.Span.From))))
	}
	if tree.Root == nil {
		return nil, faults
	}
	if err := s.SpendBytes(s.stream.Node, SizeOf(tree.Root)); err != nil {
		return nil, []error{err}
	}
	inner := manifest.WholeTree(tree)
	yamlnode.Walk(tree.Root, func(_ string, n *yaml.Node) bool {
		if n.Kind == yaml.ScalarNode && n.Tag != yamlnode.StringTag && len(s.actionsOf(tree, n)) > 0 {
			s.unquoted[n] = true
		}
		return true
	})
	return s.WithOrigin(tree.Root, func(n *yaml.Node) finding.Location { return s.locate(inner, n) }), faults
}

// actionsIn lists the pieces that actions have written between two offsets of the output.
func (s filledStream) actionsIn(from, to int) []templates.Piece {
	isLiteral := func(p templates.Piece) bool { return p.Node.IsLiteral() }
	return slices.DeleteFunc(slices.Clone(s.output.PiecesIn(from, to)), isLiteral)
}

func (s filledStream) actionsOf(tree *yamltext.Tree, n *yaml.Node) []templates.Piece {
	span := tree.SpanOf(n)
	return s.actionsIn(tree.Document.Offset()+span.From, tree.Document.Offset()+span.To)
}
