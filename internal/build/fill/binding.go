package fill

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Binding fills in a set's templates with one mapping of parameters. Without parameters, FillTree changes nothing.
type Binding struct {
	*Set
	parameters *yaml.Node
	// dot is the parameters as Go values, which a Go template may change. It is made on first use.
	dot         map[string]any
	isTentative bool
}

// Bind returns a binding for a mapping of parameters, which may be nil.
func (s *Set) Bind(parameters *yaml.Node) *Binding {
	s.bound = append(s.bound, parameters)
	return &Binding{Set: s, parameters: parameters}
}

// Tentative returns a binding that leaves a Go template as it is if the template reads a missing parameter.
func (b *Binding) Tentative() *Binding {
	return &Binding{Set: b.Set, parameters: b.parameters, isTentative: true}
}

// FillTree fills in each key and each string of a tree separately, and drops null entries, as Argo CD does.
// The result shares the nodes that do not change.
func (b *Binding) FillTree(n *yaml.Node) (*yaml.Node, error) {
	if n == nil || yamlnode.IsEmpty(b.parameters) {
		return n, nil
	}
	return b.fillNode(b.WithoutNulls(n))
}

func (b *Binding) fillNode(n *yaml.Node) (*yaml.Node, error) {
	if n.Kind == yaml.ScalarNode {
		text, err := b.fillString(n)
		if err != nil || text == n.Value {
			return n, err
		}
		made := yamlnode.NewString(text)
		filled := filledText{set: b.Set, template: n, parameters: b.parameters, text: text}
		b.Origins[made] = func(*yaml.Node) finding.Location { return filled.locate() }
		b.filled[made] = filled
		return made, nil
	}
	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		if isKey := yamlnode.IsMapping(n) && i%2 == 0; isKey && b.Origins[child] == nil {
			b.MadeFrom(n.Content[i+1], child) // only values have a location of their own
		}
		var err error
		if content[i], err = b.fillNode(child); err != nil {
			return nil, err
		}
	}
	if err := b.SpendBytes(n, nodeSize); err != nil || slices.Equal(content, n.Content) {
		return n, err
	}
	return b.MadeFrom(n, &yaml.Node{Kind: n.Kind, Content: content}), nil
}

// FillYAML fills in a string and parses the result as YAML. It returns nil if the result is empty.
// what names the string in a finding.
func (b *Binding) FillYAML(n *yaml.Node, what string) (*yaml.Node, error) {
	filled, err := b.FillTree(n)
	if err != nil {
		return nil, err
	}
	text := filledText{set: b.Set, template: n, parameters: b.parameters, text: filled.Value}
	tree := gitops.FirstTreeIn(filled.Value)
	switch {
	case tree == nil:
		return nil, nil
	case tree.Root == nil:
		flaw := tree.Flaws[0]
		return nil, b.Invalid(n, "%s does not come to YAML: %s", what, flaw.Message).In(text.locateLine(flaw.Span))
	}
	if err := b.SpendBytes(n, SizeOf(tree.Root)); err != nil {
		return nil, err
	}
	inner := manifest.WholeTree(tree)
	locate := func(n *yaml.Node) finding.Location { return text.locateLine(inner.Location(inner.Steps(n)).Span) }
	return b.WithOrigin(tree.Root, locate), nil
}

func (b *Binding) fillString(n *yaml.Node) (text string, err error) {
	switch {
	case !strings.Contains(n.Value, "{{"):
		text = n.Value
	case b.GoTemplates != nil:
		text, err = b.execute(n)
	default:
		var isClosed bool
		text, isClosed = replaceNames(b.rewritten(n), yamlnode.Lookup(b.parameters), b.budget.bytes)
		if !isClosed {
			err = b.Invalid(n, "the template has a {{ without its }}")
		}
	}
	if err != nil {
		return "", err
	}
	return text, b.SpendBytes(n, nodeSize+max(len(text), len(n.Value)))
}

func (b *Binding) rewritten(template *yaml.Node) string {
	if b.Rewrite == nil {
		return template.Value
	}
	return b.Rewrite(template.Value, b.parameters)
}

// replaceNames fills in Argo CD's older {{name}} syntax. A name stays as it is unless its value is a string.
// It stops once the result is longer than size.
func replaceNames(template string, valueOf func(string) *yaml.Node, size int) (text string, isClosed bool) {
	if !strings.Contains(template, "}}") {
		return template, true
	}
	var filled strings.Builder
	for filled.Len() <= size {
		before, rest, opens := strings.Cut(template, "{{")
		filled.WriteString(before)
		if !opens {
			break
		}
		var name string
		name, template, isClosed = strings.Cut(rest, "}}")
		if !isClosed {
			return "", false
		}
		if value := valueOf(strings.TrimSpace(name)); value != nil && value.Tag == yamlnode.StringTag {
			filled.WriteString(value.Value)
		} else {
			filled.WriteString("{{" + name + "}}")
		}
	}
	return filled.String(), true
}

// These are parts of the errors that text/template gives for a missing parameter.
const (
	missingKey   = "has no entry for key "
	missingField = "can't evaluate field "
)

func (b *Binding) execute(n *yaml.Node) (string, error) {
	// Going through JSON gives numbers the type that they have in the controller.
	if b.dot == nil && json.Unmarshal(yamlnode.AppendJSON(nil, b.parameters), &b.dot) != nil {
		const message = "the %s hold a number that %s cannot read"
		return "", b.Invalid(b.parameters, message, b.terms.Parameters, b.terms.Controller)
	}
	output, failure := b.run(b.rewritten(n))
	switch {
	case failure == nil:
		return output.Text, nil
	case b.isTentative && isForMissingParameter(failure):
		return n.Value, nil
	}
	return "", b.failed(n, failure, b.locateOffset(n, failure.Offset))
}

func isForMissingParameter(failure *templates.Failure) bool {
	return strings.Contains(failure.Message, missingKey) || strings.Contains(failure.Message, missingField)
}

// failed makes the finding for a template that fails at a location.
func (b *Binding) failed(n *yaml.Node, failure *templates.Failure, location finding.Location) error {
	if failure.Kind == templates.OverLimit {
		return b.overLimit(n, "the %s is refused: %s", b.Kind, failure.Message)
	}
	// A failure is charged too, since a template may fail once for each of many parameters.
	if err := b.SpendBytes(n, SizeOf(n)); err != nil {
		return err
	}
	if failure.Kind != templates.Syntax {
		location = location.WithNotes(b.parametersNote(b.parameters))
	}
	why := b.Finding(finding.GitOpsInvalid, n, "the template fails: %s", failure.Message)
	return why.WithHelp(cmp.Or(failure.Help, b.suggestKey(failure.Message))).In(location)
}

// suggestKey suggests a parameter in place of the one that an error message says is missing.
func (b *Binding) suggestKey(message string) string {
	_, key, isMissing := strings.Cut(message, missingKey)
	if !isMissing {
		return ""
	}
	var keys []string
	yamlnode.Walk(b.parameters, func(key string, _ *yaml.Node) bool {
		keys = append(keys, key)
		return true
	})
	return suggest.DidYouMean(strings.Trim(key, `"`), keys)
}
