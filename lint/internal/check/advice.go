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

var (
	variableForm = lazy.Regexp(`\$\{[^}]*\}+`)
	nameLetters  = lazy.Regexp(`^[a-z0-9.-]*$`)
)

// isCausedByPlaceholder reports whether filling in a ${VAR} at a node might mend its error.
func isCausedByPlaceholder(n *yaml.Node, err *field.Error) bool {
	if err.Type != field.ErrorTypeInvalid && err.Type != field.ErrorTypeNotSupported && err.Type != field.ErrorTypeTypeInvalid {
		return false
	}
	if !isScalar(err.BadValue) {
		// Some errors about an enum name the list that has it, or the mapping of which it is the type.
		return slices.ContainsFunc(append([]*yaml.Node{n, yamlnode.Get(n, "type")}, yamlnode.Items(n)...), yamlnode.IsPlaceholder)
	}
	// An error that quotes another value is mostly about something else that is wrong with the field.
	bad, _ := err.BadValue.(string)
	if !placeholder.In(bad, placeholder.Variable) {
		return yamlnode.IsPlaceholder(n) && apiserver.BadForm.Has(err)
	}
	return !apiserver.NotLowerCase.Has(err) || nameLetters().MatchString(variableForm().ReplaceAllString(bad, ""))
}

// FitHelp replaces the advice for a placeholder where it is known that nothing fills it in.
func (s *Subject) FitHelp(help string) string {
	if help == yamlnode.PlaceholderHelp && s.isSparedByFlux() {
		return "Flux fills in no variable here, since " + deployer.SubstituteKey + " is disabled"
	}
	return help
}

// withoutWiderLists drops a list of supported values if another error on the same field allows only some of them.
// A Job's restartPolicy, for one, is judged as that of any pod and then as that of a Job's.
func (s *Subject) withoutWiderLists(errs field.ErrorList) field.ErrorList {
	lists := map[place][][]string{}
	for _, err := range errs {
		if values := apiserver.SupportedValues(err); values != nil {
			at := s.locate(err)
			lists[at] = append(lists[at], values)
		}
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		values := apiserver.SupportedValues(err)
		isNew := func(value string) bool { return !slices.Contains(values, value) }
		return values != nil && slices.ContainsFunc(lists[s.locate(err)], func(other []string) bool {
			return len(other) < len(values) && !slices.ContainsFunc(other, isNew)
		})
	})
}
