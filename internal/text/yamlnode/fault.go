package yamlnode

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// NonBreakingSpace often comes with text that is pasted from a web page. SpaceMessage is the message about it.
const (
	NonBreakingSpace = "\u00a0"
	SpaceMessage     = "a non-breaking space (U+00A0) stands where YAML needs a space"
)

// Fault is a node that does not fit its type. It never quotes the value, which may be a secret.
type Fault struct {
	Node          *yaml.Node
	Message, Help string
	// Unknown marks a field that does not exist. Meant is the field that the author probably meant.
	Unknown bool
	Meant   string
	// OnlyTypo is set if the unknown field can be a misspelling of exactly one known field, and names that field.
	OnlyTypo string
	// Wanted is the type that the node should have, if that is the fault.
	Wanted string
}

// The types that Mismatch can ask for.
const (
	WantString  = "a string"
	WantInt     = "an integer"
	WantNumber  = "a number"
	WantBool    = "a boolean"
	WantList    = "a list"
	WantMapping = "a mapping"
)

// Describe names n's type.
func Describe(n *yaml.Node) string {
	switch {
	case IsMapping(n):
		return WantMapping
	case IsList(n):
		return WantList
	case IsNull(n):
		return "null"
	case n.Tag == StringTag:
		return WantString
	case n.Tag == BoolTag:
		return WantBool
	}
	return WantNumber
}

// Advice that callers also give, or compare with a Fault's Help.
const (
	// PlaceholderHelp is the advice for a fault that a ${VAR} causes.
	PlaceholderHelp = "if ${...} is filled in later, use --placeholders"
	// RemoveQuotes is the advice for a string that spells the wanted boolean or number.
	RemoveQuotes = "remove the quotes"
)

// IsPlaceholder reports whether a value starts with "${" and ends with "}".
func IsPlaceholder(n *yaml.Node) bool {
	return strings.HasPrefix(Text(n), "${") && strings.HasSuffix(Text(n), "}")
}

// hasPlaceholder reports whether any part of a value is a variable.
func hasPlaceholder(n *yaml.Node) bool { return placeholder.In(Text(n), placeholder.Variable) }

// unreadable describes a value that has the wrong format, such as a quantity that does not parse.
// If the value contains a variable, its format cannot be known yet, and the help says so.
func unreadable(n *yaml.Node, message, help string) Fault {
	if hasPlaceholder(n) {
		help = PlaceholderHelp
	}
	return Fault{Node: n, Message: message, Help: help}
}

// Mismatch describes a node that is not of the wanted type, and suggests the likely fix.
func Mismatch(n *yaml.Node, wanted string) Fault {
	fault := Fault{Node: n, Wanted: wanted, Message: fmt.Sprintf("expected %s, found %s", wanted, Describe(n))}
	switch {
	case strings.Contains(wanted, WantString) && n.Tag == BoolTag:
		fault.Help = "quote the value: Kubernetes reads true, false, yes, no, on, off, y and n as booleans"
	case wanted == WantString && Text(n) != "":
		fault.Help = "quote the value: without quotes it is read as a number"
	case isQuoted(n, wanted):
		fault.Help = RemoveQuotes
	case wanted == WantInt && Describe(n) == WantNumber:
		fault.Message = "expected an integer, found a fraction or a number out of range"
	case IsPlaceholder(n), hasPlaceholder(n) && wanted != WantList && wanted != WantMapping:
		fault.Help = PlaceholderHelp
	case wanted == WantList:
		fault.Help = `start each item with "- "`
	case wanted == WantMapping && IsList(n):
		fault.Help = `write "key: value" lines without a dash`
	case wanted == WantMapping && strings.Contains(Text(n), ":") && !strings.Contains(Text(n), NonBreakingSpace):
		fault.Help = "a key needs a space after its colon"
	}
	return fault
}

// isQuoted reports whether n is a string that would be the wanted boolean or number without its quotes.
func isQuoted(n *yaml.Node, wanted string) bool {
	if n.Tag != StringTag {
		return false
	}
	switch wanted {
	case WantBool:
		_, ok := ParseBool(n.Value)
		return ok
	case WantInt, WantNumber:
		_, err := strconv.ParseFloat(n.Value, 64)
		return err == nil
	}
	return false
}

// UnknownField describes a key of mapping that is not among the known fields.
func UnknownField(mapping *yaml.Node, key string, value *yaml.Node, known []string) Fault {
	fault := Fault{Node: value, Unknown: true, Message: fmt.Sprintf("unknown field %q", key)}
	if strings.Contains(key, NonBreakingSpace) {
		fault.Help = SpaceMessage + "; retype the spaces on this line"
		return fault
	}
	isSet := func(name string) bool { return Get(mapping, name) != nil }
	fault.Meant = suggest.Nearest(key, slices.DeleteFunc(slices.Clone(known), isSet))
	fault.Help = suggest.Question(fault.Meant)
	fault.OnlyTypo = suggest.OnlyTypo(key, known)
	if fault.Meant == "" {
		fault.Help = suggest.DidYouMean(key, known)
	}
	return fault
}
