// Package finding has what reading, building, rendering and linting all report with.
//
// A Finding is an immutable value, which says what is wrong and where in the text that was judged.
// The settle stage makes a Settled of it, which is what a report shows.
package finding

import (
	"cmp"
	"fmt"
	"strings"
)

// Severity says how much a finding matters.
type Severity string

// The severities. Off is a setting of a rule; no reported finding has it.
const (
	Off     Severity = "off"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Rule is an entry of the rule table.
type Rule struct {
	Name string
	// Severity is the default.
	Severity Severity
	Reason   string
	Remedy   string
	// Of is OfKey or OfType for a rule whose faults are always of that part of a field.
	Of Fault `json:"-"`
}

// Fault says which part of a field is wrong, so that a source map can blame the text that wrote that part.
type Fault int

// The faults. NoFault is for a field that is located for another reason.
const (
	NoFault Fault = iota
	OfValue
	OfKey
	OfType
)

// Resource names an object.
type Resource struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

func (r Resource) String() string {
	switch {
	case r.Name == "":
		return r.Kind
	case r.Namespace == "":
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// Subject is the object that a finding is about.
type Subject struct {
	Resource *Resource
	// Ignores is the object's slipway.dev/ignore annotation.
	Ignores string
	// WholeKind says that the finding holds for every object of the same apiVersion and kind.
	WholeKind bool
}

// Finding is one fault or one piece of advice. Its methods return changed copies.
type Finding struct {
	rule          *Rule
	message, help string
	subject       Subject
	field         string
	policy        string
	location      NodeLocation
	fix           Fix
	lack          Lack
	isCounted     bool
	inOutput      *refusal
	needsContext  bool
	first         func() Location
}

// New makes a finding that has no place yet.
func New(rule *Rule, format string, args ...any) Finding {
	return Finding{rule: rule, message: fmt.Sprintf(format, args...)}
}

// Rule is the rule that is broken.
func (f Finding) Rule() *Rule { return f.rule }

// Fault is the part of its field that the finding is about.
func (f Finding) Fault() Fault { return cmp.Or(f.rule.Of, OfValue) }

// Message says what is wrong.
func (f Finding) Message() string { return f.message }

// Error lets a builder return a user's fault from deep within, to where it is reported.
func (f Finding) Error() string { return f.message }

// Help says what to do about it, if that is known.
func (f Finding) Help() string { return f.help }

// Subject is zero for a finding that is about no object.
func (f Finding) Subject() Subject { return f.subject }

// Field is the path as the manifest has it, such as spec.containers[0].image.
func (f Finding) Field() string { return f.field }

// Location is zero for a finding that has none.
func (f Finding) Location() Location { return f.location.Location }

// NodeLocation is the location with the path to the finding's node.
func (f Finding) NodeLocation() NodeLocation { return f.location }

// Fix is what the rule offers as a remedy.
func (f Finding) Fix() Fix { return f.fix }

// WithFix offers a remedy.
func (f Finding) WithFix(fix Fix) Finding {
	f.fix = fix
	return f
}

// WithRule is the same finding under another rule.
func (f Finding) WithRule(rule *Rule) Finding {
	f.rule = rule
	return f
}

// WithMessage is the same finding in other words.
func (f Finding) WithMessage(message string) Finding {
	f.message = message
	return f
}

// WithHelp adds advice.
func (f Finding) WithHelp(help string) Finding {
	f.help = help
	return f
}

// WithField names the field, which may be one that the object lacks.
func (f Finding) WithField(path string) Finding {
	f.field = path
	return f
}

// ByPolicy names the policy that objects. Findings of two policies are two faults, even on one field.
func (f Finding) ByPolicy(name string) Finding {
	f.policy = name
	return f
}

// PolicyName is empty unless ByPolicy has given one.
func (f Finding) PolicyName() string { return f.policy }

// About names the object.
func (f Finding) About(subject Subject) Finding {
	f.subject = subject
	return f
}

// AboutWholeKind widens the subject to every object of its apiVersion and kind.
func (f Finding) AboutWholeKind() Finding {
	f.subject.WholeKind = true
	return f
}

// At puts the finding on a node.
func (f Finding) At(at NodeLocation) Finding {
	f.location = at
	return f
}

// OnSubstring puts the finding on a stretch of its node's text, wherever that is written.
func (f Finding) OnSubstring(part Substring) Finding {
	f.location.Substring = part
	return f
}

// In puts the finding on some text that is no node.
func (f Finding) In(location Location) Finding { return f.At(NodeLocation{Location: location}) }

// Moved passes the finding's place through a function. In another document, it is on no node.
func (f Finding) Moved(move func(Location) Location) Finding {
	location := f.location.Moved(move)
	if location.Span.Document != f.location.Span.Document {
		return f.In(location)
	}
	f.location.Location = location
	return f
}

// Repeating says where the first is, of something that is there twice. Only an editor asks.
func (f Finding) Repeating(first func() Location) Finding {
	f.first = first
	return f
}

// First is nil unless Repeating has given it.
func (f Finding) First() func() Location { return f.first }

// OnSecret says that the finding's line must not be shown.
func (f Finding) OnSecret() Finding {
	f.location.Secrecy = Secret
	return f
}

// InContext says that the fault may be none where the file is meant to be used, as with a base that a moved folder lacks.
func (f Finding) InContext() Finding {
	f.needsContext = true
	return f
}

// HoldsAnywhere is false after InContext.
func (f Finding) HoldsAnywhere() bool { return !f.needsContext }

// Errors lists the findings whose rules are errors by default.
func Errors(findings []Finding) (errors []Finding) {
	for _, f := range findings {
		if f.rule.Severity == Error {
			errors = append(errors, f)
		}
	}
	return errors
}

// IsUnchecked reports whether a rule, given by name, says that something could not be judged.
func IsUnchecked(rule string) bool { return strings.HasSuffix(rule, "/unchecked") }
