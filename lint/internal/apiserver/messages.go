package apiserver

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/features"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// ErrorClass is a class of upstream errors that can only be recognized by their wording.
// No other package depends on that wording.
type ErrorClass func() *regexp.Regexp

// The classes. An error may be in several.
var (
	RulesSkipped      ErrorClass = lazy.Regexp(`^some validation rules were not checked`)
	NeedsFeatureGate  ErrorClass = lazy.Regexp(`feature.gate (is|to be) (disabled|enabled|not enabled)`)
	Immutable         ErrorClass = lazy.Regexp(`immutable|may not change|updates to .* are forbidden`)
	SelectorMismatch  ErrorClass = lazy.Regexp(`does not match template`)
	FailedAlternative ErrorClass = lazy.Regexp(`\((oneOf|anyOf|allOf)\)`)
	OverQuota         ErrorClass = lazy.Regexp(`^exceeded quota`)
	NotLowerCase      ErrorClass = lazy.Regexp(`lower case`)
	// NotJSON is the parser's message, which quotes the content.
	NotJSON ErrorClass = lazy.Regexp(`^invalid character|^json: |JSON input$`)
	// BadFormat is about a value's form, and does not quote the value.
	BadFormat ErrorClass = lazy.Regexp(
		`URL scheme|desired format|trust anchor|^invalid character|invalid value|^failed rule`)
)

// Matches reports whether an error is in the class.
func (c ErrorClass) Matches(err *field.Error) bool { return c().MatchString(err.Detail) }

var (
	typeError = lazy.Regexp(`in body must be of type ([\w,]+): `)
	typeNames = map[string]string{
		"string":         yamlnode.WantString,
		"integer":        yamlnode.WantInt,
		"int32":          yamlnode.WantInt,
		"int64":          yamlnode.WantInt,
		"integer,string": yamlnode.WantInt + " or " + yamlnode.WantString,
		"number":         yamlnode.WantNumber,
		"boolean":        yamlnode.WantBool,
		"array":          yamlnode.WantList,
		"object":         yamlnode.WantMapping,
	}
)

// WantedType returns the type that a custom resource's field should have, if err is a type error.
// It returns "" for any other error.
func WantedType(err *field.Error) string {
	if match := typeError().FindStringSubmatch(err.Detail); match != nil {
		return typeNames[match[1]]
	}
	return ""
}

// SupportedValues returns the values that an error lists as supported, or nil.
func SupportedValues(err *field.Error) []string {
	if list, found := strings.CutPrefix(err.Detail, "supported values: "); found {
		return strings.Split(list, ", ")
	}
	return nil
}

var pathInText = lazy.Regexp(`^"([^"]+)"|^Checked value must .* in (\S+)$`)

// FieldPath returns the path of an error's field. For a failed oneOf, anyOf or integer format, upstream puts the path
// only into the message.
func FieldPath(err *field.Error) string {
	path := strings.TrimPrefix(err.Field, "<nil>")
	if named := pathInText().FindStringSubmatch(err.Detail); path == "" && named != nil {
		return named[1] + named[2]
	}
	return path
}

var (
	inBody = lazy.Regexp(`^\S* in body `)
	// clutter matches regular expressions, stack traces and dumps of Go values, which do not help users.
	clutter = lazy.Regexp(`(?s),? ?regex used for validation is '.*?'\)` +
		`|\n.*` +
		`|:? &?(?:\[\])?\*?[a-z]\w*\.[A-Z]\w*\{.*\}` +
		`|:? &[A-Z]\w*\{.*\}` +
		`|: \{[A-Z]\w*:.*\}$`)
	// repeated matches the messages that repeat the value or the path. Its groups capture the part to keep.
	repeated = lazy.Regexp(`^(must be of type [\w-]+): ".*"$` +
		`|^Checked value (must .*) in \S+$` +
		`|^\S+ accessor error: .*, (expected \w+)$`)
)

// Detail returns an error's message without its path, its value and any clutter.
func Detail(err *field.Error) string {
	detail := inBody().ReplaceAllString(err.Detail, "")
	return WithoutClutter(repeated().ReplaceAllString(detail, "$1$2$3"))
}

// WithoutClutter drops regular expressions and dumps of Go values from a message.
func WithoutClutter(text string) string {
	detail := clutter().ReplaceAllStringFunc(text, func(cut string) string {
		if strings.HasSuffix(cut, "')") && !strings.HasPrefix(cut, "\n") {
			return ")"
		}
		return ""
	})
	return strings.TrimSpace(strings.NewReplacer(" ()", "", ",  or", ", or", ", )", ")").Replace(detail))
}

// gatedAdvice lists the messages in which the linked code recommends values without checking the feature gate that
// allows them. While the gate is off, text is replaced by instead.
var gatedAdvice = []struct {
	gate          featuregate.Feature
	text, instead string
}{
	{
		gate: features.PreferSameTrafficDistribution,
		text: `spec.trafficDistribution: "PreferClose" is deprecated; use "PreferSameZone"`,
	},
	{
		gate:    features.TaintTolerationComparisonOperators,
		text:    `supported values: "Equal", "Exists", "Lt", "Gt"`,
		instead: `supported values: "Equal", "Exists"`,
	},
}

// forEmulatedVersion removes from a message the values that the emulated version refuses. The result may be empty.
func forEmulatedVersion(message string) string {
	for _, advice := range gatedAdvice {
		if message == advice.text && !feature.DefaultFeatureGate.Enabled(advice.gate) {
			return advice.instead
		}
	}
	return message
}
