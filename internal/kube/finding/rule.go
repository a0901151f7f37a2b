package finding

import (
	"path"
	"strings"
	"unicode"
)

// Severity says how much a finding matters.
type Severity string

// The severities. Off is a setting of a rule; no reported finding has it.
const (
	Off     Severity = "off"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Rule is one named check, as "slipway rules" lists it.
type Rule struct {
	Name string
	// Severity is the default.
	Severity Severity
	Reason   string
	Remedy   string
	// Of is OfKey or OfType if the rule's findings are always about that part of a field. Otherwise it is zero.
	Of FieldPart `json:"-"`
}

// FieldPart says which part of a field is wrong, so that a source map can blame the text that wrote that part.
type FieldPart int

// The parts of a field that can be wrong. NoPart is for locating a field without a finding, as the editor does.
const (
	NoPart FieldPart = iota
	OfValue
	OfKey
	OfType
)

// MatchesRule reports whether a pattern matches a rule's name. A * matches any text, including a slash.
func MatchesRule(pattern, rule string) bool {
	// The slashes are replaced because path.Match does not let * match them.
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(rule, "/", " "))
	return matches
}

// SplitPatterns splits a list of patterns, such as an ignore annotation's, at commas and spaces.
func SplitPatterns(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// IsUnchecked reports whether the named rule is one that says that something could not be checked.
func IsUnchecked(rule string) bool { return strings.HasSuffix(rule, "/unchecked") }

// withSeverity returns a copy of the rule with another default severity.
func (r Rule) withSeverity(severity Severity) *Rule {
	r.Severity = severity
	return &r
}
