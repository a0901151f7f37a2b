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
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Filling puts one mapping of parameters into templates. Without any, it changes nothing.
type Filling struct {
	*Set
	parameters *yaml.Node
	// dot is the parameters for Go templates, which may change it. It is made on first use.
	dot         map[string]any
	isTentative bool
}

// FillingOf takes a mapping, or nil.
func (s *Set) FillingOf(parameters *yaml.Node) *Filling {
	s.given = append(s.given, parameters)
	return &Filling{Set: s, parameters: parameters}
}

// Tentative is a filling that leaves a Go template as it stands if that reads a parameter which is absent.
func (f *Filling) Tentative() *Filling {
	return &Filling{Set: f.Set, parameters: f.parameters, isTentative: true}
}

// Tree fills each key and each text on its own, and leaves out the entries that are null, as Argo CD does.
// The result shares the nodes that stay as they are.
func (f *Filling) Tree(n *yaml.Node) (*yaml.Node, error) {
	if n == nil || yamlnode.IsEmpty(f.parameters) {
		return n, nil
	}
	return f.tree(f.WithoutNulls(n))
}

func (f *Filling) tree(n *yaml.Node) (*yaml.Node, error) {
	if n.Kind == yaml.ScalarNode {
		text, err := f.text(n)
		if err != nil || text == n.Value {
			return n, err
		}
		made, filled := yamlnode.NewString(text), filledText{set: f.Set, template: n, parameters: f.parameters, text: text}
		f.Origins[made], f.filled[made] = func(*yaml.Node) finding.Location { return filled.blame() }, filled
		return made, nil
	}
	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		if isKey := yamlnode.IsMapping(n) && i%2 == 0; isKey && f.Origins[child] == nil {
			f.MadeFrom(n.Content[i+1], child) // only values have a place of their own
		}
		var err error
		if content[i], err = f.tree(child); err != nil {
			return nil, err
		}
	}
	if err := f.SpendBytes(n, nodeSize); err != nil || slices.Equal(content, n.Content) {
		return n, err
	}
	return f.MadeFrom(n, &yaml.Node{Kind: n.Kind, Content: content}), nil
}

// Parsed fills a text that is YAML as a whole. It gives nil if nothing is left of it.
func (f *Filling) Parsed(n *yaml.Node, what string) (*yaml.Node, error) {
	filled, err := f.Tree(n)
	if err != nil {
		return nil, err
	}
	text := filledText{set: f.Set, template: n, parameters: f.parameters, text: filled.Value}
	tree := gitops.FirstTree(yamltext.NewText("", []byte(filled.Value)))
	switch {
	case tree == nil:
		return nil, nil
	case tree.Root == nil:
		flaw := tree.Flaws[0]
		return nil, f.Invalid(n, "%s does not come to YAML: %s", what, flaw.Message).In(text.blameLine(flaw.Span))
	}
	if err := f.SpendBytes(n, SizeOf(tree.Root)); err != nil {
		return nil, err
	}
	inner := manifest.Data(tree)
	return f.Adopt(tree.Root, func(n *yaml.Node) finding.Location { return text.blameLine(inner.Location(inner.Steps(n)).Span) }), nil
}

func (f *Filling) text(n *yaml.Node) (text string, err error) {
	switch {
	case !strings.Contains(n.Value, "{{"):
		text = n.Value
	case f.GoTemplates != nil:
		text, err = f.execute(n)
	default:
		var isClosed bool
		text, isClosed = replaceNames(f.rewritten(n), yamlnode.Lookup(f.parameters), f.allowance.bytes)
		if !isClosed {
			err = f.Invalid(n, "the template has a {{ without its }}")
		}
	}
	if err != nil {
		return "", err
	}
	return text, f.SpendBytes(n, nodeSize+max(len(text), len(n.Value)))
}

func (f *Filling) rewritten(template *yaml.Node) string {
	if f.Rewrite == nil {
		return template.Value
	}
	return f.Rewrite(template.Value, f.parameters)
}

// replaceNames is Argo CD's older syntax, which leaves a name as it stands unless its value is text.
// It stops once the text is over a size.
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

// These are package template's words for a parameter that is absent.
const (
	absentKey   = "has no entry for key "
	absentField = "can't evaluate field "
)

func (f *Filling) execute(n *yaml.Node) (string, error) {
	// Going through JSON gives numbers the type that they have in the controller.
	if f.dot == nil && json.Unmarshal(yamlnode.AppendJSON(nil, f.parameters), &f.dot) != nil {
		return "", f.Invalid(f.parameters, "the %s hold a number that %s cannot read", f.dialect.Parameters, f.dialect.Controller)
	}
	output, failure := f.run(f.rewritten(n))
	switch {
	case failure == nil:
		return output.Text, nil
	case f.isTentative && (strings.Contains(failure.Message, absentKey) || strings.Contains(failure.Message, absentField)):
		return n.Value, nil
	}
	return "", f.failed(n, failure, f.locationOffset(n, failure.Offset))
}

// failed is the finding for a template that fails at some place.
func (f *Filling) failed(n *yaml.Node, failure *templates.Failure, location finding.Location) error {
	if failure.Kind == templates.OverLimit {
		return f.overLimit(n, "the %s is refused: %s", f.Kind, failure.Message)
	}
	// A template that fails for each of many parameters has cost something too.
	if err := f.SpendBytes(n, SizeOf(n)); err != nil {
		return err
	}
	if failure.Kind != templates.Syntax {
		location = location.Via(f.stepTo(f.parameters))
	}
	why := f.Finding(finding.GitOpsInvalid, n, "the template fails: %s", failure.Message)
	return why.WithHelp(cmp.Or(failure.Help, f.nearKey(failure.Message))).In(location)
}

// nearKey offers a parameter for the one that a failure misses.
func (f *Filling) nearKey(message string) string {
	_, key, isMissing := strings.Cut(message, absentKey)
	if !isMissing {
		return ""
	}
	var keys []string
	yamlnode.Walk(f.parameters, func(key string, _ *yaml.Node) bool {
		keys = append(keys, key)
		return true
	})
	return suggest.DidYouMean(strings.Trim(key, `"`), keys)
}
