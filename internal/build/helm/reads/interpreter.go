package reads

import (
	"context"
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// The budget. A step is about one look at an object.
const (
	// An analysis has baseSteps, and some more for each byte of its templates.
	baseSteps    = 5_000_000
	stepsPerByte = 4
	maxSteps     = 40_000_000
	// objectSteps is what it takes to make an object, or to visit a word.
	objectSteps = 8
	// checkSteps is how often the context is asked.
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
	// node is the one under way, via is that of the rendered file, and top is that file's top context.
	node, via *templates.Node
	top       *object
	// widening counts the loops under way that do not end. Within them, no new paths or constants are made.
	widening int
	// guessing counts the templates under way that may well never be executed.
	guessing   int
	results    map[invocation]result
	recursions map[site]*recursion
	// looks has those of the results under way. The innermost has begun at firstLook.
	looks     []look
	firstLook int

	pending   []*pending
	pendingOf map[*object]*pending
	// isSettling says that the files are done, after which no keys are named below what is read whole.
	isSettling bool
	// overflows counts the sets that had too many values.
	overflows int

	// fieldReads are in the order of their discovery.
	fieldReads []*fieldRead
	fieldOf    map[parse.Node]*fieldRead
	// orders has the call that each mark stands for.
	orders map[*object]UnsortedCall
}

// heap finds the objects that have been made.
type heap struct {
	// objects counts them, wholes the locations that are read whole, and visits the searches among them.
	objects, wholes, visits int

	made      map[site]*object
	constants map[any]*object
	// tuples has the lists of known strings by their text, and keys the key of each item.
	tuples   map[string]*object
	keys     map[*object]*object
	patterns map[*object]pattern

	// unknown is a text that has nothing of the values, and elsewhere a location that stands for all that has escaped.
	unknown, elsewhere set
	// names grows when a template is defined, or when less is known of the name of one.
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
			made:      map[site]*object{},
			constants: map[any]*object{},
			tuples:    map[string]*object{},
			keys:      map[*object]*object{},
			patterns:  map[*object]pattern{},
		},
		recorder: recorder{
			recorded:  map[nodeAndValue][]*Use{},
			inherited: map[inheritance]bool{},
			encodings: map[*object][]look{},
		},
		activation: &activation{},
		results:    map[invocation]result{},
		recursions: map[site]*recursion{},
		pendingOf:  map[*object]*pending{},
		fieldOf:    map[parse.Node]*fieldRead{},
		orders:     map[*object]UnsortedCall{},
	}
	in.unknown = in.newObject(text).set()
	in.elsewhere = in.allBelow(in.newLocation(place{})).set()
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
