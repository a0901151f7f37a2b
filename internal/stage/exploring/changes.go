package exploring

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file recognises the faults that come from asking the chart for something wrong, and so are the user's.
// That can be told only in the smallest variant that has the fault, where each change is needed to cause it.

// change is one setting of a fault's smallest variant, so it contributes to the fault.
type change struct {
	explore.Setting
	// replaced is the value that the path has without the change, or nil.
	replaced *yaml.Node
}

// isUserError reports whether one of the changes asks the chart for something incomplete or contradictory.
func (f fault) isUserError() bool {
	return f.repeatsNumber() || slices.ContainsFunc(f.changes, func(c change) bool {
		if f.Rule() == finding.HelmRender {
			return f.refusesGuessedType(c)
		}
		if f.isStructural() {
			return false
		}
		return f.missesRemovedValue(c) || f.wasAskedFor(c) || f.needsOtherFields(c) ||
			f.isNotOffered(c) || f.lacksContent(c) || f.holdsMadeUpText(c)
	})
}

// holdsMadeUpText reports whether the fault is within a text, such as a PromQL expression, into which a made-up
// word was put. That word need not fit the text's language.
func (f fault) holdsMadeUpText(c change) bool {
	isWithin := func(word string) bool { return strings.Contains(f.NodeLocation().Substring.Value, word) }
	return c.Kind == explore.MadeUp && slices.ContainsFunc(yamlnode.Texts(yamlnode.FromValue(c.Value)), isWithin)
}

// lacksContent reports whether a new entry leaves a whole field of its object's spec null,
// as a Prometheus rule without its groups does.
func (f fault) lacksContent(c change) bool {
	isPartOfSpec := f.Field() == "spec."+f.key()
	return f.Rule().Name == "server/apply-dependent" && isPartOfSpec && yamlnode.IsEmpty(c.replaced) && !c.isChoice()
}

// isNotOffered reports whether a reference is broken by a key that the chart neither declares nor describes.
// A helper that several components share reads many such keys.
func (f fault) isNotOffered(c change) bool {
	return f.isBrokenReference() && c.replaced == nil && c.Kind != explore.FromChart
}

// repeatsNumber reports whether a duplicate may come from two tried values with the same number, such as a port.
// The two values may be separate changes, or two items or entries of one change.
func (f fault) repeatsNumber() bool {
	if f.isStructural() || !f.hasErrorType(field.ErrorTypeDuplicate) && !strings.Contains(f.Message(), " twice") {
		return false
	}
	var members []*yaml.Node
	for _, c := range f.changes {
		if value := yamlnode.FromValue(c.Value); value.Kind == yaml.ScalarNode {
			members = append(members, value)
		} else {
			members = append(members, value.Content...)
		}
	}
	holders := map[string]*yaml.Node{}
	isRepeated := false
	for _, member := range members {
		yamlnode.Each(member, func(n *yaml.Node) {
			if number().MatchString(n.Value) {
				isRepeated = isRepeated || holders[n.Value] != nil && holders[n.Value] != member
				holders[n.Value] = member
			}
		})
	}
	return isRepeated
}

// number matches a number, or an address with a port.
var number = lazy.Regexp(`^([\d.]*:)?\d+$`)

func (f fault) isBrokenReference() bool { return strings.HasPrefix(f.Rule().Name, "ref/") }

// typeRefusal matches what package template says of a value whose type does not fit.
var typeRefusal = lazy.Regexp(`wrong type for value|iterate over|incompatible types|in type (string|float|bool)`)

// refusesGuessedType reports whether a template fails on the type of a made-up value, for which the
// chart has no default.
func (f fault) refusesGuessedType(c change) bool {
	return c.Kind == explore.MadeUp && yamlnode.IsNull(c.replaced) && typeRefusal().MatchString(f.Message())
}

// missesRemovedValue reports whether something is missing because the change turned it off, emptied it, or replaced
// the list that it was in. Such a change means that the user provides it, or does without. But a volume that a
// switch leaves mounted is still the chart's fault.
func (f fault) missesRemovedValue(c change) bool {
	if c.Kind == explore.FromSwitch {
		return c.Value == false && f.isBrokenReference()
	}
	replacesItems := yamlnode.IsList(c.replaced) && !yamlnode.IsEmpty(c.replaced)
	if replacesItems && f.Rule().Name == "server/apply-dependent" { // a key is left bare where the default items were
		return yamlnode.IsEmpty(yamlnode.FromValue(c.Value))
	}
	isEmptied := c.Value == nil || c.Value == ""
	return (replacesItems || isEmptied) && (f.isBrokenReference() || f.hasErrorType(field.ErrorTypeNotFound))
}

// wasAskedFor reports whether a finding objects to the very field that a change is named after, such as
// hostNetwork or minAvailable, or wants the field that goes with its value, such as externalName.
func (f fault) wasAskedFor(c change) bool {
	key := c.Path[len(c.Path)-1]
	switch value := c.Value.(type) {
	case bool:
		return f.key() == key || strings.Contains(f.Message(), "`"+key+"`") || f.namesField(key)
	case int64: // only its type is new
		return false
	case string:
		isUnsupported := f.key() == key && f.hasErrorType(field.ErrorTypeNotSupported)
		return f.namesField(key) || isUnsupported || value != "" && strings.EqualFold(value, f.key())
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Keys(value)), f.namesField)
	}
	return f.namesField(key)
}

// namesField reports whether the message contains a key as a word. Lower-case keys such as port do not count, since
// they are mostly there by chance. Nor does the faulty field's own name, with which the server's message starts.
func (f fault) namesField(key string) bool {
	message := strings.TrimPrefix(f.Message(), f.key()+":")
	words := strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) })
	return (key != strings.ToLower(key) || key == "namespace") && slices.Contains(words, key)
}

// needsOtherFields reports whether the server requires or forbids a field because of others that the change has added.
// A list item's name is the exception. The template must write it, as for its own port when the user adds a second.
func (f fault) needsOtherFields(c change) bool {
	if strings.HasSuffix(f.Field(), "].name") && !f.FromValues {
		return false
	}
	isRelation := f.hasErrorType(field.ErrorTypeRequired) || f.hasErrorType(field.ErrorTypeForbidden)
	return f.Rule().Name == "server/invalid" && isRelation && !c.isChoice()
}

// isChoice reports whether a change picks one of the chart's own alternatives, which must work without more values.
func (c change) isChoice() bool {
	_, isText := c.Value.(string)
	isAlternative := c.Kind == explore.FromChart && isText && yamlnode.Text(c.replaced) != ""
	return isAlternative || c.Kind == explore.FromSwitch || c.Kind == explore.FromSet
}

// hasErrorType reports whether the message is one of the API server's errors of a type.
func (f fault) hasErrorType(kind field.ErrorType) bool {
	return strings.Contains(f.Message(), kind.String())
}
