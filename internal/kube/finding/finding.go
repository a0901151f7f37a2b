// Package finding defines the errors and warnings that reading, building, rendering and linting report.
//
// A Finding is an immutable value that says what is wrong, and where in the text that was checked.
// The settle stage turns it into a Settled, which is what a report shows.
package finding

import (
	"cmp"
	"fmt"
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
	// WholeKind is set if the finding applies to every object of the same apiVersion and kind.
	WholeKind bool
}

// Finding is one error or warning. It is immutable: the methods that change it return a copy.
type Finding struct {
	rule          *Rule
	message, help string
	subject       Subject
	field         string
	policy        string
	location      NodeLocation
	fix           Fix
	missingInput  MissingInput
	isCounted     bool
	inOutput      *outputError
	needsContext  bool
	first         func() Location
}

// New returns a finding without a location. At or In gives it one.
func New(rule *Rule, format string, args ...any) Finding {
	return Finding{rule: rule, message: fmt.Sprintf(format, args...)}
}

// Rule returns the rule that is broken.
func (f Finding) Rule() *Rule { return f.rule }

// FaultyPart returns the part of the field that the finding is about.
func (f Finding) FaultyPart() FieldPart { return cmp.Or(f.rule.Of, OfValue) }

// Message says what is wrong.
func (f Finding) Message() string { return f.message }

// Error makes a Finding an error, so that a builder can return a user's mistake up the call stack.
func (f Finding) Error() string { return f.message }

// Help says what to do about it, if that is known.
func (f Finding) Help() string { return f.help }

// Subject returns the object that the finding is about. It is zero if there is none.
func (f Finding) Subject() Subject { return f.subject }

// Field returns the field's path as the manifest has it, such as spec.containers[0].image.
func (f Finding) Field() string { return f.field }

// Location returns where the finding is. It is zero if that is not known.
func (f Finding) Location() Location { return f.location.Location }

// NodeLocation returns the location together with the path to the finding's node.
func (f Finding) NodeLocation() NodeLocation { return f.location }

// Fix returns the edit that the rule proposes, if any.
func (f Finding) Fix() Fix { return f.fix }

// WithFix proposes an edit that would resolve the finding.
func (f Finding) WithFix(fix Fix) Finding {
	f.fix = fix
	return f
}

// WithRule replaces the rule.
func (f Finding) WithRule(rule *Rule) Finding {
	f.rule = rule
	return f
}

// WithMessage replaces the message.
func (f Finding) WithMessage(message string) Finding {
	f.message = message
	return f
}

// WithHelp sets the advice that is shown below the message.
func (f Finding) WithHelp(help string) Finding {
	f.help = help
	return f
}

// WithField sets the field's path. The object need not have that field.
func (f Finding) WithField(path string) Finding {
	f.field = path
	return f
}

// ByPolicy sets the name of the violated policy. Findings of two policies are never merged, even on one field.
func (f Finding) ByPolicy(name string) Finding {
	f.policy = name
	return f
}

// PolicyName returns the name that ByPolicy has set, or "".
func (f Finding) PolicyName() string { return f.policy }

// About sets the object that the finding is about.
func (f Finding) About(subject Subject) Finding {
	f.subject = subject
	return f
}

// AboutWholeKind widens the subject to every object of its apiVersion and kind.
func (f Finding) AboutWholeKind() Finding {
	f.subject.WholeKind = true
	return f
}

// At locates the finding at a node.
func (f Finding) At(at NodeLocation) Finding {
	f.location = at
	return f
}

// OnSubstring narrows the finding to a substring of its node's value, wherever that value is written.
func (f Finding) OnSubstring(substring Substring) Finding {
	f.location.Substring = substring
	return f
}

// In locates the finding in text that is not a node, such as a syntax error.
func (f Finding) In(location Location) Finding { return f.At(NodeLocation{Location: location}) }

// Moved maps the finding's location through move. If that leads to another document, the node's path is dropped.
func (f Finding) Moved(move func(Location) Location) Finding {
	location := f.location.Moved(move)
	if location.Span.Document != f.location.Span.Document {
		return f.In(location)
	}
	f.location.Location = location
	return f
}

// WithFirstOccurrence records where the first occurrence is, for a finding about a duplicate.
// Only an editor calls first.
func (f Finding) WithFirstOccurrence(first func() Location) Finding {
	f.first = first
	return f
}

// FirstOccurrence returns the function that was given to WithFirstOccurrence, or nil.
func (f Finding) FirstOccurrence() func() Location { return f.first }

// OnSecret marks the finding's line as one that must not be shown.
func (f Finding) OnSecret() Finding {
	f.location.Secrecy = Secret
	return f
}

// DependingOnContext marks a finding that may not apply where the file is meant to be used.
// For example, a folder that was moved may lack a base that it finds at its original path.
func (f Finding) DependingOnContext() Finding {
	f.needsContext = true
	return f
}

// AppliesAnywhere reports whether the finding applies wherever the file is used. It is false after DependingOnContext.
func (f Finding) AppliesAnywhere() bool { return !f.needsContext }

// Errors lists the findings whose rules are errors by default.
func Errors(findings []Finding) (errors []Finding) {
	for _, f := range findings {
		if f.rule.Severity == Error {
			errors = append(errors, f)
		}
	}
	return errors
}
