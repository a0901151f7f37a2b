package reads

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// recorder collects the uses of values.
type recorder struct {
	// log has a use each time that it is made, so that the uses which went into a result are a slice of it.
	log       []*Use
	recorded  map[nodeAndValue][]*Use
	inherited map[inheritance]bool
	// encodings has the encodings that were read, with the observations that each reading made.
	encodings map[*object][]observation
}

type nodeAndValue struct {
	node  *templates.Node
	value *Value
}

// isWhole reports whether a use depends on all below its value.
func (k Kind) isWhole() bool {
	return k == Compared || k == Printed || k == Encoded || k == Templated || k == Passed
}

// use records a use of the values within some objects. It is the current node's, unless use.Node is set.
func (in *interpreter) use(objects set, use Use) {
	if use.Node == nil {
		use.Node = in.node
		use.Via = in.via
	}
	var reached []*object
	if use.Kind.isWhole() {
		reached = in.within(objects)
	} else {
		reached = in.sources(objects)
	}
	for _, o := range reached {
		switch {
		case o.isRef():
			in.record(o, use)
		case o.isText() && use.Kind == AsKey: // a part of a name
			in.use(o.parts.where((*object).isValue), use)
		case o.isEncoding() && use.Kind != Tested: // it is never empty
			in.readEncodings(o.set())
		case o.isCollection() && o.isPartial && use.Kind == Tested: // then any one key may decide
			in.lookUp(o.shared, AnyKey)
		}
	}
}

func (in *interpreter) record(o *object, use Use) {
	if use.Kind.isWhole() {
		in.readWhole(o)
	}
	if o.value == nil || o.wildcardOf != nil && use.Kind != Templated {
		return
	}
	use.Value = o.value
	in.steps += objectSteps
	key := nodeAndValue{use.Node, use.Value}
	known := in.recorded[key]
	i := slices.IndexFunc(known, func(other *Use) bool {
		return other.Kind == use.Kind && other.Function == use.Function && other.Literal == use.Literal
	})
	if i < 0 {
		i = len(known)
		known = append(known, new(use))
		in.recorded[key] = known
		in.uses[use.Node] = append(in.uses[use.Node], use)
		use.Value.Uses = append(use.Value.Uses, use)
	}
	in.steps += i
	in.log = append(in.log, known[i])
}

// readEncodings marks as read the parts of the encodings among some objects, since their text is now used.
func (in *interpreter) readEncodings(objects set) {
	for _, o := range objects {
		if !o.isEncoding() {
			continue
		}
		if observations, isRead := in.encodings[o]; isRead && in.reuse(observations) {
			continue
		}
		in.encodings[o] = nil // it may hold itself
		in.encodings[o] = in.track(func() {
			in.observe(o)
			in.use(o.parts, *o.uses[0])
		})
	}
}

// inherit adds to a head the uses at other nodes that its condition depends on, for example through a variable.
func (in *interpreter) inherit(head *templates.Node, causes set) {
	for _, o := range in.closure(causes, func(o *object, add func(set)) { add(o.parts.where((*object).isText)) }) {
		for _, use := range o.uses {
			if use.Node != head {
				in.inheritUse(head, use)
			}
		}
	}
}

type inheritance struct {
	head *templates.Node
	use  *Use
}

func (in *interpreter) inheritUse(head *templates.Node, use *Use) {
	in.steps++
	if key := (inheritance{head, use}); !in.inherited[key] {
		in.inherited[key] = true
		in.uses[head] = append(in.uses[head], *use)
	}
}
