package reads

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// template is a file's body, a definition or a text for tpl.
type template struct {
	file         *templates.File
	body         *parse.ListNode
	isDefinition bool
	// value and chartFile say where a text for tpl is written, if that is known.
	value     []string
	chartFile *charts.File
}

// frame is a template that is being interpreted. A recursive call reuses its frame.
type frame struct {
	caller *frame
	// syntax is the operand that called the template.
	syntax   parse.Node
	template *template
	// recursion is nil until it calls itself.
	recursion *recursion
}

// recursion collects the dots that the recursive calls of a template pass, and the outputs that they get back.
type recursion struct {
	// object only carries a version, which changes when dot or output grows.
	object      *object
	dot, output set
}

// activation is one pass through a frame.
type activation struct {
	frame *frame
	state
	// printed has what its actions write.
	printed []*object
	// isInexact says that more may be written than printed has, such as white space.
	isInexact bool
	// isIndented says that spaces may come before the first piece, and so misalign only its first line.
	isIndented bool
	// guards are the conditions around the current node. causes come from the variables and includes in that node.
	guards []guard
	causes set
	// exits joins the states at the breaks and continues of the innermost range.
	exits *state
}

// invocation is the key under which a template's result is cached.
type invocation struct {
	template *template
	dot      string
}

// result is the cached output of an invocation. It is valid as long as its observations are current.
type result struct {
	output       set
	observations []observation
}

// maxCalls bounds the depth of includes.
const maxCalls = 200

func (in *interpreter) render(file entry) {
	in.rootContext = file.rootContext
	clear(in.made)
	clear(in.recursions)
	output := in.execute(nil, file.template, file.rootContext.set())
	in.readEncodings(output)
	in.reportOrders(in.ordersIn(output), false)
}

// execute returns what a template may write when it is called with a dot.
func (in *interpreter) execute(syntax parse.Node, t *template, dot set) set {
	depth := 0
	for f := in.frame; f != nil; f = f.caller {
		if depth++; f.template == t {
			return in.recur(f, dot)
		}
	}
	if depth > maxCalls {
		in.stop()
	}
	key := invocation{t, dot.key()}
	if known, isKnown := in.results[key]; isKnown && in.reuse(known.observations) {
		return known.output
	}
	var output set
	observations := in.track(func() { output = in.run(&frame{caller: in.frame, syntax: syntax, template: t}, dot) })
	in.results[key] = result{output, observations}
	return output
}

// run interprets a frame. If the template calls itself, it is repeated until its output stops growing.
func (in *interpreter) run(f *frame, dot set) set {
	output := in.pass(f, dot)
	if r := f.recursion; r != nil {
		in.repeat(func() bool {
			in.grow(r.object, &r.output, output)
			in.observe(r.object)
			output = in.pass(f, dot.with(r.dot))
			return !output.all(r.output.has)
		})
	}
	return output
}

// recur handles a recursive call of a frame. It returns what the frame is known to write so far.
func (in *interpreter) recur(f *frame, dot set) set {
	key := allocation{caller: f.syntax, syntax: f.template.body}
	if in.recursions[key] == nil {
		in.recursions[key] = &recursion{object: in.newObject(text)}
	}
	f.recursion = in.recursions[key]
	in.grow(f.recursion.object, &f.recursion.dot, dot)
	in.observe(f.recursion.object)
	return f.recursion.output
}

// pass goes through a frame's template once.
func (in *interpreter) pass(f *frame, dot set) set {
	caller, node := in.activation, in.node
	logged := len(in.log)
	in.activation = &activation{frame: f, state: state{variables: []variable{{name: "$", objects: dot}}}}
	in.walk(f.template.body, dot)
	output := in.output(in.log[logged:])
	in.activation, in.node = caller, node
	return output
}

// include returns what the named templates may write. A name that is not a constant may call any that fits its pattern.
func (in *interpreter) include(syntax parse.Node, names, dot set) (output set) {
	in.observe(in.names)
	for _, o := range names {
		name, isKnown := o.literal.(string)
		candidates := []string{name}
		if !isKnown {
			candidates = in.namesLike(in.patterns[o])
			in.speculating++
		}
		for _, candidate := range candidates {
			for _, t := range in.definitions[candidate] {
				output = output.with(in.execute(syntax, t, dot))
			}
		}
		if !isKnown {
			in.speculating--
		}
		if in.lacksChart && (!isKnown || name != "" && in.definitions[name] == nil) {
			output = output.with(in.executeUnknown(dot))
		}
	}
	causes, output := output.split(func(o *object) bool { return o.isCause })
	in.causes = in.causes.with(causes)
	return output
}

func (in *interpreter) namesLike(p pattern) []string {
	in.steps += len(in.definitions)
	names := slices.Sorted(maps.Keys(in.definitions))
	return slices.DeleteFunc(names, func(name string) bool { return !p.matches(name) })
}

// executeUnknown models a template whose text is not available. It may write anything that it is given.
func (in *interpreter) executeUnknown(dot set) set {
	in.use(dot, Use{Kind: Passed})
	return in.textAt(in.node.Syntax(), altered, dot).set()
}
