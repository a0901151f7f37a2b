package check

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// MadeElsewhereHelp is the help for an object that is referred to, and is not in the input.
const MadeElsewhereHelp = "if it is made elsewhere, give it with --existing"

var (
	variableForm = lazy.Regexp(`\$\{[^}]*\}+`)
	nameLetters  = lazy.Regexp(`^[a-z0-9.-]*$`)
)

// isCausedByPlaceholder reports whether an error on n might disappear once a ${VAR} in n is substituted.
func isCausedByPlaceholder(n *yaml.Node, err *field.Error) bool {
	switch err.Type {
	case field.ErrorTypeInvalid, field.ErrorTypeNotSupported, field.ErrorTypeTypeInvalid:
	default:
		return false
	}
	if !isScalar(err.BadValue) {
		// Some errors about an enum value point at the list that contains it, or at the mapping whose type it is.
		candidates := append([]*yaml.Node{n, yamlnode.Get(n, "type")}, yamlnode.Items(n)...)
		return slices.ContainsFunc(candidates, yamlnode.IsPlaceholder)
	}
	// An error that quotes another value is mostly about something else that is wrong with the field.
	bad, _ := err.BadValue.(string)
	if !placeholder.In(bad, placeholder.Variable) {
		return yamlnode.IsPlaceholder(n) && apiserver.BadFormat.Matches(err)
	}
	return !apiserver.NotLowerCase.Matches(err) || nameLetters().MatchString(variableForm().ReplaceAllString(bad, ""))
}

// AdjustHelp returns help unchanged, unless it is the advice for a placeholder and Flux is known not to substitute it.
func (s *Subject) AdjustHelp(help string) string {
	if help == yamlnode.PlaceholderHelp && s.optsOutOfSubstitution() {
		return "Flux fills in no variable here, since " + deployer.SubstituteKey + " is disabled"
	}
	return help
}
