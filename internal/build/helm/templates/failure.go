package templates

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Failure says why templates cannot be executed. Its message may quote any value.
type Failure struct {
	Kind          FailureKind
	Message, Help string
	// File and Offset say where it happened. For a failure within tpl, they point at the call of tpl.
	File   *File
	Offset int
	// Text is the text that tpl was given, if the failure is in such a text.
	Text string
	// Callers has the action that failed and then those that included it.
	Callers []*Node
	// OnNil says that an Execution failed on a value that is absent or null.
	OnNil bool
	// BelowNil says that it failed while reading a key of such a value.
	BelowNil bool
	// InFunction says that a function refused the values that it was given.
	InFunction bool
}

// FailureKind classifies failures. Only an Execution or a Refusal can go away with other values.
type FailureKind int

// The kinds of failures.
const (
	// Syntax is a text that does not parse, or that names an unknown function or template.
	Syntax FailureKind = iota
	// Execution is an error while the template runs.
	Execution
	// Refusal is the chart's own error, raised by required or fail.
	Refusal
	// OverLimit means that the templates exceed one of the limits on a run.
	OverLimit
)

func (f *Failure) Error() string { return f.Message }

// DependsOnValues reports whether the failure is of a kind that other values could avoid.
func (f *Failure) DependsOnValues() bool { return f.Kind == Execution || f.Kind == Refusal }

// AsksCluster reports whether the failed action queries the cluster: for its kinds through
// .Capabilities.APIVersions, or for its objects through lookup. For a Refusal, the condition around it counts too.
func (f *Failure) AsksCluster() (forKinds, forObjects bool) {
	if !f.DependsOnValues() || len(f.Callers) == 0 {
		return false, false
	}
	names := Names{}
	names.AddNode(f.Callers[0])
	if f.Kind == Refusal {
		names.AddNode(f.Callers[0].condition)
	}
	return names["APIVersions"], names[callsLookup]
}

// errReported is returned up through the includes in place of a failure, since each of them would add to its message.
var errReported = errors.New("an included template failed")

// fail records the first error of a run, which is the innermost, with the nodes that were being executed.
func (r *run) fail(err error) error {
	if r.failure != nil {
		return errReported
	}
	r.failure = failureOf(err)
	r.failure.Callers = r.callers()
	if innermost := r.stack[len(r.stack)-1].current.Node; innermost != nil && innermost.File.Path == "" {
		r.failure.Text = cmp.Or(r.failure.Text, innermost.File.Text)
	}
	if len(r.failure.Callers) > 0 {
		r.failure.File = r.failure.Callers[0].File
		r.failure.Offset = r.failure.Callers[0].Offset()
	}
	return errReported
}

// callers lists the nodes that are being executed, the innermost first. It leaves out those in texts for tpl.
func (r *run) callers() (nodes []*Node) {
	for _, w := range slices.Backward(r.stack) {
		if n := w.current.Node; n != nil && n.File.Path != "" && !slices.Contains(nodes, n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// failureOf rewords an error of package template. It has to parse the message, since those errors have no types.
func failureOf(err error) *Failure {
	if known, ok := errors.AsType[*Failure](err); ok {
		failure := *known
		return &failure
	}
	parts := regexp.MustCompile(`(?s): executing ".*?" at <(.*?)>: (.*)`).FindStringSubmatch(err.Error())
	if parts == nil {
		return &Failure{Kind: Execution, Message: "the template cannot be executed"}
	}
	expression := parts[1]
	cause := strings.ReplaceAll(parts[2], "interface {}", "any")
	if field, ok := strings.CutPrefix(cause, "nil pointer evaluating any"); ok && strings.Contains(expression, field) {
		absent := cmp.Or(expression[:strings.LastIndex(expression, field)], "the dot")
		return &Failure{
			Kind:     Execution,
			Message:  fmt.Sprintf("%s has no value, so %s cannot be read", absent, expression),
			Help:     "correct the name, give it a default in values.yaml, or test for it with if or with",
			BelowNil: true,
			OnNil:    !slices.Contains(RootFields, absent[strings.LastIndexByte(absent, '.')+1:]),
		}
	}
	failure := &Failure{Kind: Execution, Message: cause, OnNil: nilArgument().MatchString(cause)}
	isCall := strings.HasPrefix(cause, "error calling ")
	isNested := strings.HasPrefix(cause, "error calling include") || strings.HasPrefix(cause, "error calling tpl")
	failure.InFunction = isCall && !isNested
	if !isCall {
		failure.Message = fmt.Sprintf("at %s: %s", expression, cause)
	}
	return failure
}

// RootFields are the fields of Helm's root context, which is the dot that a template file starts with.
// A template that finds one of them missing was given the wrong dot, which no values can fix.
var RootFields = []string{"Values", "Release", "Chart", "Files", "Capabilities", "Template", "Subcharts"}

// nilArgument matches what package template and sprig say of a function that is given nil.
var nilArgument = lazy.Regexp(`^invalid value; expected|; got any$|of (untyped nil|nil pointer)|` +
	`nil pointer dereference|any is nil|<nil>$`)
