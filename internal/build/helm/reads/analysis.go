// Package reads works out which values a release's templates can read, and how, without executing them.
//
// It is an abstract interpreter. It walks the parse trees with a set of possible objects for the dot and for each
// variable, and takes every branch that some values could take. A value that is passed to something it does not
// follow counts as read whole, that is, with everything below it. So a value that it calls unread has no effect.
//
// The files are interpreted in Helm's order. Functions such as set and merge only ever add to what a mapping may
// contain, so loops and recursive templates are repeated until nothing grows.
package reads

import (
	"context"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// Chart is a chart or subchart of a release, whether it is enabled or not.
type Chart struct {
	// Chart is nil for a dependency that is not available.
	*charts.Chart
	// Name is its alias, or else its own name.
	Name string
	// Optional says that a condition or a tag can turn it off.
	Optional     bool
	Dependencies []*Chart
}

// Analysis is what a release's templates can read. It is shared by releases, and must not be changed.
type Analysis struct {
	// Values is the root of the tree of values that the templates name.
	Values *Value
	// Foreign lists the reads of a field that Helm's root context never has, such as another program's {{ .Labels }}.
	Foreign []ForeignField
	// Unsorted has the calls of keys and values whose order may reach the output.
	Unsorted []UnsortedCall
	// OutOfSteps says that the analysis gave up. All values then count as read, and no field as foreign.
	OutOfSteps bool

	uses map[*templates.Node][]Use
}

// ForeignField is a field that is only ever read from Helm's root context,
// although neither Helm nor a template sets it.
type ForeignField struct {
	Node *templates.Node
	// Name is the field's name, and Offset is its position in the text of the node's file.
	Name   string
	Offset int
	// InDefinition says that the node is in a named template, where the field may be an optional argument.
	InDefinition bool
	// For a text that tpl is given, Value is the path of the value that contains it, or File is the file that does.
	Value []string
	File  *charts.File
}

// UnsortedCall is a call of the function keys or values.
type UnsortedCall struct {
	Node *templates.Node
	// Function is "keys" or "values", and Offset is its position in the text of the node's file.
	Function string
	Offset   int
	// Picked says that the order only decides which item is taken, as by first. That is no fault if there is one item.
	Picked bool
}

// UsesAt returns the uses of values at a node, in the order of their discovery. For the head of an if, a with or
// a range, this includes values that reach its condition through a variable or through a named template.
func (a *Analysis) UsesAt(n *templates.Node) []Use { return a.uses[n] }

// Analyze interprets the templates of a chart and its dependencies. given has the texts in the user's values that
// tpl may execute; those in the defaults are found without help.
// If a file does not parse or the steps run out, all values count as read. The only error is the context's.
func Analyze(ctx context.Context, root *Chart, given []Text) (*Analysis, error) {
	in := newInterpreter(ctx, root, given)
	in.analyze()
	if in.isStopped && ctx.Err() == nil {
		// The uses still help to find typos. Most steps go to set and merge, so try again without those.
		in = newInterpreter(ctx, root, given)
		in.isIncomplete = true
		in.ignoresChanges = true
		in.analyze()
		in.OutOfSteps = true
	}
	return in.Analysis, ctx.Err()
}

func (in *interpreter) analyze() {
	for _, file := range in.load(in.root) {
		in.render(file)
	}
	if !in.isIncomplete {
		in.resolvePending()
	}
	if in.isIncomplete {
		in.Values.Whole = true
		return
	}
	in.Foreign = in.foreignFields()
}
