package reads

import (
	"regexp"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// This file models the functions that make texts or decode them.

// textFor makes the result of a call from all its arguments.
func (in *interpreter) textFor(c *call, how derivation) *object {
	return in.textFrom(c, how, union(c.args))
}

// textFrom makes the result of a call from some parts. It remembers the uses that its pipeline has made.
func (in *interpreter) textFrom(c *call, how derivation, parts set) *object {
	o := in.textAt(c.syntax, how, parts)
	o.uses = in.log[c.logged:]
	return o
}

func textOf(how derivation) resultFunc {
	return func(in *interpreter, c *call) set { return in.textFor(c, how).set() }
}

// replaced models replace. The result is made of the changed text and the replacement, but not of the search text.
func replaced(in *interpreter, c *call) set {
	changed := in.textAt(c.syntax, altered, c.arg(2))
	return in.textFrom(c, joined, changed.set().with(c.arg(1))).set()
}

func joinedItems(in *interpreter, c *call) set {
	in.useFor(c, c.arg(1), AsList)
	return in.textFor(c, joined).set()
}

// pattern is how a text starts and ends, which narrows down the templates or files that it may name.
type pattern struct{ prefix, suffix string }

func patternOf(wildcard *regexp.Regexp, text string) pattern {
	literals := wildcard.Split(text, -1)
	return pattern{literals[0], literals[len(literals)-1]}
}

func (p pattern) matches(name string) bool {
	return strings.HasPrefix(name, p.prefix) && strings.HasSuffix(name, p.suffix)
}

// notePattern records how a text starts and ends. A text that gets two different patterns may be any name.
func (in *interpreter) notePattern(o *object, p pattern) {
	if known, isKnown := in.patterns[o]; isKnown && known != p {
		p = pattern{}
		if known != p {
			in.names.version++
		}
	}
	in.patterns[o] = p
}

// onlyString returns the value of an argument that is one constant string, or else "".
func onlyString(arg set) string {
	if len(arg) != 1 {
		return ""
	}
	return arg[0].string()
}

func printed(in *interpreter, c *call) set {
	o := in.textFor(c, joined)
	in.notePattern(o, pattern{onlyString(c.arg(0)), onlyString(c.arg(-1))})
	return o.set()
}

var verb = lazy.Regexp(`%[^a-zA-Z%]*.?`)

func formatted(in *interpreter, c *call) set {
	how := joined
	for _, format := range c.arg(0) {
		if strings.Contains(format.string(), "{{") { // a verb may be within an action
			how = altered
		}
	}
	o := in.textFor(c, how)
	in.notePattern(o, patternOf(verb(), onlyString(c.arg(0))))
	return o.set()
}

// indented models indent and nindent. They move all lines alike, so an encoding can still be decoded.
func indented(in *interpreter, c *call) set {
	encodings, others := c.arg(1).split((*object).isEncoding)
	if len(others) == 0 {
		return encodings
	}
	in.useFor(c, others, Printed)
	return encodings.with(in.textFrom(c, joined, others).set())
}

func encoded(in *interpreter, c *call) set {
	o := in.objectAt(c.syntax, encoding)
	if o.uses == nil {
		o.uses = []*Use{{Kind: Encoded, Node: in.node, Via: in.via, Function: c.name}}
	}
	in.grow(o, &o.parts, c.arg(0))
	return o.set()
}

func decoded(in *interpreter, c *call) (found set) {
	encodings, others := c.arg(0).split((*object).isEncoding)
	for _, o := range encodings {
		in.observe(o)
		found = found.with(in.copyOf(c, o.parts))
	}
	if len(others) == 0 && found != nil {
		return found
	}
	in.useFor(c, others, Passed)
	return found.with(in.dataOf(c, others))
}

func data(in *interpreter, c *call) set { return in.dataOf(c, union(c.args)) }

// dataOf makes a mapping or a list of unknown shape, whose texts come from some parts.
func (in *interpreter) dataOf(c *call, parts set) set {
	o := in.objectAt(c.syntax, ref)
	if o.refNode == nil {
		o.refNode = &refNode{root: o}
	}
	if !parts.all(o.parts.has) {
		in.grow(o, &o.parts, parts)
		in.keepOrders(o, parts)
	}
	return o.set()
}
