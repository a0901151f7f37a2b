package argocd

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// selectFrom applies the selector that is written beside a generator.
// The generator's own matrix does not fill in that selector, but an outer one does.
func (s *set) selectFrom(sets []*yaml.Node, selector, outer *yaml.Node) (selected []*yaml.Node, err error) {
	if yamlnode.IsEmpty(selector) {
		return sets, nil
	}
	filled, err := s.Bind(outer).FillTree(selector)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(s.checkSelector(filled), s.SpendBytes(selector, len(sets)*fill.SizeOf(filled)))
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	for _, parameters := range sets {
		if selects(filled, yamlnode.Strings(s.flatten(parameters))) {
			selected = append(selected, parameters)
		}
	}
	s.recordSearch(selector, len(selected) > 0, s.emptySelector)
	return selected, s.SpendBytes(selector, 0) // flatten may have exceeded the budget
}

// checkSelector checks a selector's keys and operators as for labels. Its values may be any text.
func (s *set) checkSelector(selector *yaml.Node) error {
	checkKey := func(key string, at *yaml.Node) error {
		if len(validation.IsQualifiedName(key)) == 0 || s.HasPlaceholder(key) {
			return nil
		}
		return s.Invalid(at, "Argo CD refuses the selector, since %q cannot be the key of a label", key)
	}
	var err error
	for key, value := range yamlnode.Entries(yamlnode.Get(selector, "matchLabels")) {
		err = cmp.Or(err, checkKey(key, value))
	}
	for _, expression := range yamlnode.Items(yamlnode.Get(selector, "matchExpressions")) {
		err = cmp.Or(err, checkKey(yamlnode.TextAt(expression, "key"), expression), s.checkOperator(expression))
	}
	return err
}

var operators = []string{"In", "NotIn", "Exists", "DoesNotExist"}

func (s *set) checkOperator(expression *yaml.Node) error {
	at := cmp.Or(yamlnode.Get(expression, "operator"), expression)
	operator := yamlnode.Text(at)
	hasValues := !yamlnode.IsEmpty(yamlnode.Get(expression, "values"))
	takesValues := operator == "In" || operator == "NotIn"
	switch {
	case s.HasPlaceholder(operator):
	case !slices.Contains(operators, operator):
		help := cmp.Or(suggest.DidYouMean(operator, operators), "write one of "+strings.Join(operators, ", "))
		return s.Invalid(at, "a selector has no operator %q", operator).WithHelp(help)
	case takesValues && !hasValues:
		return s.Invalid(at, "the operator %s needs values", operator)
	case !takesValues && hasValues:
		return s.Invalid(at, "the operator %s takes no values", operator)
	}
	return nil
}

func (s *set) emptySelector(selector *yaml.Node) finding.Finding {
	f := s.FindingAt(finding.EmptyGenerator, selector, "the selector matches nothing that its generator makes")
	if slices.ContainsFunc(yamlnode.Texts(selector), func(text string) bool { return strings.Contains(text, "{{") }) {
		const help = "a matrix fills its parameters into its second generator, but not into the selector beside that"
		return f.WithHelp(help)
	}
	return f.WithHelp("correct its keys and values, which are held against the parameters")
}

// selects reports whether a selector matches some parameters. Like Argo CD, it accepts any text as a value.
// An unknown parameter is assumed to match.
func selects(selector *yaml.Node, parameters map[string]string) bool {
	isUnknown := func(key string, wanted *yaml.Node) bool {
		value, exists := parameters[key]
		mayExist := !exists && isMetadata(key) && parameters["metadata."+otherKeys] != ""
		return mayExist || hasUnknown(value) || firstUnknown(wanted) != nil
	}
	for key, wanted := range yamlnode.Entries(yamlnode.Get(selector, "matchLabels")) {
		if value, exists := parameters[key]; (!exists || value != wanted.Value) && !isUnknown(key, wanted) {
			return false
		}
	}
	for _, expression := range yamlnode.Items(yamlnode.Get(selector, "matchExpressions")) {
		key := yamlnode.TextAt(expression, "key")
		value, exists := parameters[key]
		isValue := func(n *yaml.Node) bool { return n.Value == value }
		isListed := exists && slices.ContainsFunc(yamlnode.Items(yamlnode.Get(expression, "values")), isValue)
		isMetBy := map[string]bool{"In": isListed, "NotIn": !isListed, "Exists": exists, "DoesNotExist": !exists}
		if !isMetBy[yamlnode.TextAt(expression, "operator")] && !isUnknown(key, expression) {
			return false
		}
	}
	return true
}
