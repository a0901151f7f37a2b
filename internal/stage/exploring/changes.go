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

// This file tells which faults come from a wrong request of the user's. That shows only in the smallest variant
// that has the fault, where each change is needed for it.

// change is a setting of a fault's smallest variant, so it has a part in the fault.
type change struct {
	explore.Setting
	// replaced is the value that the path has without it, or nil.
	replaced *yaml.Node
}

// isUsersToMend reports whether one of the changes is an incomplete or a contradictory thing to ask of the chart.
func (f fault) isUsersToMend() bool {
	return f.repeatsNumber() || slices.ContainsFunc(f.changes, func(c change) bool {
		if f.Rule() == finding.HelmRender {
			return f.refusesGuessedType(c)
		}
		if f.isOfStructure() {
			return false
		}
		return f.lacksWhatIsTakenAway(c) || f.wasAskedFor(c) || f.needsOtherFields(c) ||
			f.isNotOffered(c) || f.lacksContent(c) || f.holdsMadeUpText(c)
	})
}

// holdsMadeUpText reports whether the fault is within a text, such as a PromQL expression, into which a made-up
// word was put. That word need not fit the text's language.
func (f fault) holdsMadeUpText(c change) bool {
	isWithin := func(word string) bool { return strings.Contains(f.NodeLocation().Substring.Value, word) }
	return c.Origin == explore.MadeUp && slices.ContainsFunc(yamlnode.Texts(yamlnode.FromValue(c.Value)), isWithin)
}

// lacksContent reports whether a new entry leaves a whole part of its object's spec null, as a rule without its groups does.
func (f fault) lacksContent(c change) bool {
	isPartOfSpec := f.Field() == "spec."+f.key()
	return f.Rule().Name == "server/apply-dependent" && isPartOfSpec && yamlnode.IsEmpty(c.replaced) && !c.isChoice()
}

// isNotOffered reports whether a reference is broken by a key that the chart neither declares nor describes.
// A helper that several components share reads many such keys.
func (f fault) isNotOffered(c change) bool {
	return f.isOfReference() && c.replaced == nil && c.Origin != explore.FromChart
}

// repeatsNumber reports whether a duplicate may come from two tried values with the same number, such as a port.
// Those are two changes, or two items or entries of one.
func (f fault) repeatsNumber() bool {
	if f.isOfStructure() || !f.says(field.ErrorTypeDuplicate) && !strings.Contains(f.Message(), " twice") {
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

// number also matches an address with a port.
var number = lazy.Regexp(`^([\d.]*:)?\d+$`)

func (f fault) isOfReference() bool { return strings.HasPrefix(f.Rule().Name, "ref/") }

// typeRefusal matches what package template says of a value whose type does not fit.
var typeRefusal = lazy.Regexp(`wrong type for value|iterate over|incompatible types|in type (string|float|bool)`)

// refusesGuessedType reports whether a template fails on the type of a made-up value, for which the
// chart has no default.
func (f fault) refusesGuessedType(c change) bool {
	return c.Origin == explore.MadeUp && yamlnode.IsNull(c.replaced) && typeRefusal().MatchString(f.Message())
}

// lacksWhatIsTakenAway reports whether something is missing since it was turned off, emptied, or in a
// list that is replaced. Such a change says that the user brings it, or does without. A volume that a
// switch leaves mounted is a fault all the same.
func (f fault) lacksWhatIsTakenAway(c change) bool {
	if c.Origin == explore.FromSwitch {
		return c.Value == false && f.isOfReference()
	}
	replacesItems := yamlnode.IsList(c.replaced) && !yamlnode.IsEmpty(c.replaced)
	if replacesItems && f.Rule().Name == "server/apply-dependent" { // a key is left bare where the default items were
		return yamlnode.IsEmpty(yamlnode.FromValue(c.Value))
	}
	isEmptied := c.Value == nil || c.Value == ""
	return (replacesItems || isEmptied) && (f.isOfReference() || f.says(field.ErrorTypeNotFound))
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
		isUnsupported := f.key() == key && f.says(field.ErrorTypeNotSupported)
		return f.namesField(key) || isUnsupported || value != "" && strings.EqualFold(value, f.key())
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Keys(value)), f.namesField)
	}
	return f.namesField(key)
}

// namesField reports whether the message has a key as a word. Most keys of one word, such as port, are there by chance.
// The faulty field's own name, with which the server starts, does not count.
func (f fault) namesField(key string) bool {
	message := strings.TrimPrefix(f.Message(), f.key()+":")
	words := strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) })
	return (key != strings.ToLower(key) || key == "namespace") && slices.Contains(words, key)
}

// needsOtherFields reports whether the server requires or forbids a field beside some that the change has brought.
// An item's name is the template's to write, as that of its own port is when the user adds a second.
func (f fault) needsOtherFields(c change) bool {
	if strings.HasSuffix(f.Field(), "].name") && !f.FromValues {
		return false
	}
	isRelation := f.says(field.ErrorTypeRequired) || f.says(field.ErrorTypeForbidden)
	return f.Rule().Name == "server/invalid" && isRelation && !c.isChoice()
}

// isChoice reports whether a change picks one of the chart's own alternatives, which must work without more values.
func (c change) isChoice() bool {
	_, isText := c.Value.(string)
	isAlternative := c.Origin == explore.FromChart && isText && yamlnode.Text(c.replaced) != ""
	return isAlternative || c.Origin == explore.FromSwitch || c.Origin == explore.FromSet
}

func (f fault) says(kind field.ErrorType) bool { return strings.Contains(f.Message(), kind.String()) }
