package argocd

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

var goTemplateOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

func (s *set) chooseSyntax() error {
	if !yamlnode.IsTrue(s.Spec("goTemplate")) {
		return nil
	}
	var options []string
	for _, option := range yamlnode.Items(s.Spec("goTemplateOptions")) {
		if !slices.Contains(goTemplateOptions, option.Value) {
			return s.Invalid(option, "Go templates have no option %q", option.Value).WithHelp(suggest.DidYouMean(option.Value, goTemplateOptions))
		}
		options = append(options, option.Value)
	}
	s.goTemplates = templates.NewFiller(s.cluster.Input.Context, functions, options...)
	return nil
}

// filling puts one mapping of parameters into templates. Without any, it changes nothing.
type filling struct {
	*set
	parameters *yaml.Node
	// dot is the parameters for Go templates, which may change it. It is made on first use.
	dot map[string]any
}

func (s *set) fillingOf(parameters *yaml.Node) *filling {
	return &filling{set: s, parameters: parameters}
}

// tree fills each key and each text on its own. The result shares the nodes that stay as they are.
func (f *filling) tree(n *yaml.Node) (*yaml.Node, error) {
	if n == nil || yamlnode.IsEmpty(f.parameters) {
		return n, nil
	}
	if n.Kind == yaml.ScalarNode {
		text, err := f.text(n)
		if err != nil || text == n.Value {
			return n, err
		}
		made, filled := yamlnode.NewString(text), filledText{set: f.set, template: n, parameters: f.parameters, text: text}
		f.Origins[made], f.filled[made] = func(*yaml.Node) finding.Place { return filled.blame() }, filled
		return made, nil
	}
	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		if isKey := yamlnode.IsMapping(n) && i%2 == 0; isKey && f.Origins[child] == nil {
			f.madeFrom(n.Content[i+1], child) // only values have a place of their own
		}
		var err error
		if content[i], err = f.tree(child); err != nil {
			return nil, err
		}
	}
	if err := f.spendBytes(n, nodeSize); err != nil || slices.Equal(content, n.Content) {
		return n, err
	}
	return f.madeFrom(n, &yaml.Node{Kind: n.Kind, Content: content}), nil
}

// parsed fills a text that is YAML as a whole. It gives nil if nothing is left of it.
func (f *filling) parsed(n *yaml.Node, what string) (*yaml.Node, error) {
	filled, err := f.tree(n)
	if err != nil {
		return nil, err
	}
	text := filledText{set: f.set, template: n, parameters: f.parameters, text: filled.Value}
	tree := gitops.FirstTree(yamltext.NewText("", []byte(filled.Value)))
	switch {
	case tree == nil:
		return nil, nil
	case tree.Root == nil:
		flaw := tree.Flaws[0]
		return nil, f.Invalid(n, "%s does not come to YAML: %s", what, flaw.Message).In(text.blameLine(flaw.Span))
	}
	if err := f.spendBytes(n, sizeOf(tree.Root)); err != nil {
		return nil, err
	}
	inner := manifest.Data(tree)
	return f.adopt(tree.Root, func(n *yaml.Node) finding.Place { return text.blameLine(inner.Place(inner.Steps(n)).Span) }), nil
}

func (f *filling) text(n *yaml.Node) (text string, err error) {
	switch {
	case !strings.Contains(n.Value, "{{"):
		text = n.Value
	case f.goTemplates != nil:
		text, err = f.execute(n)
	default:
		var isClosed bool
		text, isClosed = replaceNames(n.Value, yamlnode.Lookup(f.parameters), f.allowance.bytes)
		if !isClosed {
			err = f.Invalid(n, "the template has a {{ without its }}")
		}
	}
	if err != nil {
		return "", err
	}
	return text, f.spendBytes(n, nodeSize+max(len(text), len(n.Value)))
}

// replaceNames is the older syntax, which leaves a name without a value as it stands. It stops once the text is over a size.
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
		if value := valueOf(strings.TrimSpace(name)); value != nil {
			filled.WriteString(value.Value)
		} else {
			filled.WriteString("{{" + name + "}}")
		}
	}
	return filled.String(), true
}

func (f *filling) execute(n *yaml.Node) (string, error) {
	// Going through JSON gives numbers the type that they have in Argo CD.
	if f.dot == nil && json.Unmarshal(yamlnode.AppendJSON(nil, f.parameters), &f.dot) != nil {
		return "", f.Invalid(f.parameters, "the parameters hold a number that Argo CD cannot read")
	}
	text, failure := f.goTemplates.Fill(n.Value, f.dot)
	switch {
	case failure == nil:
		return text, nil
	case failure.Kind == templates.OverLimit:
		return "", f.overLimit(n, "the ApplicationSet is refused: "+failure.Message)
	}
	// A template that fails for each of many parameters has cost something too.
	if err := f.spendBytes(n, len(n.Value)); err != nil {
		return "", err
	}
	place := f.placeOffset(n, failure.Offset)
	if from := f.PlaceOf(f.parameters); failure.Kind != templates.Syntax {
		place.Way = append(slices.Clip(place.Way), "with the parameters from "+from.String())
	}
	why := f.Finding(finding.GitOpsInvalid, n, "the template fails: %s", failure.Message)
	return "", why.WithHelp(cmp.Or(failure.Help, f.nearKey(failure.Message))).In(place)
}

// nearKey offers a parameter for the one that a failure misses.
func (f *filling) nearKey(message string) string {
	_, key, isMissing := strings.Cut(message, "has no entry for key ")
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
