package reads

import (
	"slices"
	"text/template/parse"
)

// loop interprets a range.
func (in *interpreter) loop(syntax *parse.RangeNode, dot set) {
	head := in.node
	declared := len(in.variables)
	printed := len(in.printed)
	subject := in.commands(syntax.Pipe, dot)
	if len(syntax.Pipe.Decl) == 2 {
		in.use(subject, Use{Kind: RangedWithKey})
	} else {
		in.use(subject, Use{Kind: Ranged})
	}
	in.inherit(in.node, subject.where((*object).isText).with(in.causes))
	before := in.clone()
	if lists := subject.where(func(o *object) bool { return !o.isString() }); isShortAndKnown(lists) {
		in.unroll(syntax, lists)
	} else {
		in.iterate(syntax, subject)
	}
	in.markAppended(subject, before.variables)
	if len(in.printed) > printed {
		in.node = head
		in.pieces += 2
		in.printed = append(in.printed, in.ordersOfLoop(subject, in.printed[printed:])...)
	}
	in.state, before = before, in.state
	for i := range syntax.Pipe.Decl {
		in.bind(syntax.Pipe, i, subject)
	}
	in.walk(syntax.ElseList, dot)
	in.variables = in.variables[:declared]
	in.join(before)
}

// iterate interprets the body with all items at once, until the variables stop growing.
func (in *interpreter) iterate(syntax *parse.RangeNode, subject set) {
	in.repeat(func() bool {
		var keys set
		if len(syntax.Pipe.Decl) == 2 {
			keys = in.keysOf(subject)
		}
		before := in.clone()
		in.round(syntax, keys, in.lookUp(subject, AnyKey), noExits(before))
		in.state, before = before, in.state
		return in.join(before)
	})
}

// maxUnrolled bounds the iterations of a range that are interpreted one by one.
const maxUnrolled = 16

// isShortAndKnown reports whether some objects are lists of a few strings, such as the keys of a path.
func isShortAndKnown(objects set) bool {
	size := 0
	return len(objects) > 0 && objects.all(func(o *object) bool {
		if !o.hasEntries() || !o.isTuple {
			return false
		}
		size += len(o.fields)
		isUnknown := func(f field) bool { return !slices.ContainsFunc(f.objects, (*object).isString) }
		return size <= maxUnrolled && !slices.ContainsFunc(o.fields, isUnknown)
	})
}

func (in *interpreter) unroll(syntax *parse.RangeNode, lists set) {
	before := in.state
	var after *state
	for _, list := range lists {
		in.observe(list)
		in.state = before.clone()
		exits := noExits(before)
		for i, item := range list.fields {
			in.round(syntax, in.constant(i), item.objects, exits)
		}
		if after != nil {
			in.join(*after)
		}
		after = new(in.state)
	}
}

// noExits returns the state that the breaks and continues of a range are joined into, before there is any.
func noExits(s state) *state { return &state{variables: make([]variable, len(s.variables))} }

// round interprets the body of a range once. The state after it includes that of each break and continue so far.
func (in *interpreter) round(syntax *parse.RangeNode, key, item set, exits *state) {
	outer := in.exits
	declared := len(in.variables)
	in.exits = exits
	for i := range syntax.Pipe.Decl {
		if i == len(syntax.Pipe.Decl)-1 {
			in.bind(syntax.Pipe, i, item)
		} else {
			in.bind(syntax.Pipe, i, key)
		}
	}
	in.walk(syntax.List, item)
	in.variables = in.variables[:declared]
	in.join(*in.exits)
	in.exits = outer
}
