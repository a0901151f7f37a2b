package reads

import (
	"context"
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// The budget of an analysis. A step is about one visit of an object.
const (
	// An analysis has baseSteps, and some more for each byte of its templates.
	baseSteps    = 5_000_000
	stepsPerByte = 4
	maxSteps     = 40_000_000
	// objectSteps is the cost of making an object, or of interpreting an operand.
	objectSteps = 8
	// checkSteps is the number of steps between two checks of the budget and the context.
	checkSteps = 50_000
)

// interpreter has the state of one analysis.
type interpreter struct {
	*Analysis
	ctx                      context.Context
	steps, nextCheck, budget int
	isStopped                bool
	// isIncomplete says that some of the templates have not been followed.
	isIncomplete bool
	// ignoresChanges makes it quick and unsound, by leaving out what set and merge change.
	ignoresChanges bool

	chartSet
	heap
	recorder

	*activation
	// node is the current node. via is the node of the rendered file that led to it,
	// and rootContext is the dot that this file starts with.
	node, via   *templates.Node
	rootContext *object
	// widening counts the enclosing loops that are past exactRounds. Within them, no new paths or constants are made.
	widening int
	// speculating counts the enclosing templates that a real run may well never execute.
	speculating int
	results     map[invocation]result
	recursions  map[allocation]*recursion
	// observations has those of all the results being computed. Those of the innermost start at firstObservation.
	observations     []observation
	firstObservation int

	pending   []*pending
	pendingOf map[*object]*pending
	// isResolving says that all files are done. From then on, no keys are added below a value that is read whole.
	isResolving bool
	// overflows counts the sets that had too many values.
	overflows int

	// fieldReads are in the order of their discovery.
	fieldReads []*fieldRead
	fieldOf    map[parse.Node]*fieldRead
	// orders maps each order mark to its call of keys or values.
	orders map[*object]UnsortedCall
}

// heap indexes the objects that have been made.
type heap struct {
	// objects counts all objects, wholeReads the refs that are read whole, and visits the calls of closure.
	objects, wholeReads, visits int

	made      map[allocation]*object
	constants map[any]*object
	// tuples has the lists of constant strings by their text. keys has the result of keyOf for each item.
	tuples   map[string]*object
	keys     map[*object]*object
	patterns map[*object]pattern

	// unknown is a text that depends on no value. escaped is the ref that replaces all objects that have escaped.
	unknown, escaped set
	// names only carries a version, which changes when a template is defined or the pattern of a name gets wider.
	names *object
}

func newInterpreter(ctx context.Context, root *Chart, given []Text) *interpreter {
	in := &interpreter{
		Analysis: &Analysis{Values: &Value{}, uses: map[*templates.Node][]Use{}},
		ctx:      ctx,
		budget:   baseSteps,
		chartSet: chartSet{
			root:        root,
			given:       given,
			definitions: map[string][]*template{},
			parsed:      map[textKey]*template{},
		},
		heap: heap{
			made:      map[allocation]*object{},
			constants: map[any]*object{},
			tuples:    map[string]*object{},
			keys:      map[*object]*object{},
			patterns:  map[*object]pattern{},
		},
		recorder: recorder{
			recorded:  map[nodeAndValue][]*Use{},
			inherited: map[inheritance]bool{},
			encodings: map[*object][]observation{},
		},
		activation: &activation{},
		results:    map[invocation]result{},
		recursions: map[allocation]*recursion{},
		pendingOf:  map[*object]*pending{},
		fieldOf:    map[parse.Node]*fieldRead{},
		orders:     map[*object]UnsortedCall{},
	}
	in.unknown = in.newObject(text).set()
	in.escaped = in.allBelow(in.newRef(refNode{})).set()
	in.names = in.newObject(text)
	return in
}

// step reports whether the analysis may go on.
func (in *interpreter) step() bool {
	in.steps += objectSteps
	if in.steps >= in.nextCheck {
		in.nextCheck = in.steps + checkSteps
		if in.steps > in.budget || in.ctx.Err() != nil {
			in.stop()
		}
	}
	return !in.isStopped
}

func (in *interpreter) stop() {
	in.isStopped = true
	in.isIncomplete = true
}
