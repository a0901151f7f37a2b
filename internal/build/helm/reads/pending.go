package reads

import (
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// This file has the data flows that are not followed when they happen, but resolved once all files are done.

// pending has the unresolved flows of one chart.
type pending struct {
	rootContext *object
	// node is where the first of them arose.
	node *templates.Node
	// escaped has the objects that were no longer followed, so that anything may have been done with them.
	escaped set
	// merged has what merges may have put into each of the targets, at any depth.
	merged  map[*object]set
	targets set
	// changes counts what set and merge have put into refs.
	changes int
}

func (in *interpreter) ownPending() *pending {
	if in.pendingOf[in.rootContext] == nil {
		in.pendingOf[in.rootContext] = &pending{
			rootContext: in.rootContext,
			node:        in.node,
			merged:      map[*object]set{},
		}
		in.pending = append(in.pending, in.pendingOf[in.rootContext])
	}
	return in.pendingOf[in.rootContext]
}

func (in *interpreter) deferMerge(target *object, sources set) {
	p := in.ownPending()
	p.targets = p.targets.with(target.set())
	p.merged[target] = p.merged[target].with(sources)
}

func (in *interpreter) resolvePending() {
	in.isResolving = true
	in.speculating++
	in.repeat(func() bool {
		before := in.objects + in.wholeReads
		for i := 0; i < len(in.pending) && !in.Values.Whole && in.step(); i++ {
			in.resolveChart(in.pending[i])
		}
		return in.objects+in.wholeReads > before
	})
}

func (in *interpreter) resolveChart(p *pending) {
	in.node = p.node
	in.via = p.node
	in.rootContext = p.rootContext
	flow := propagator{interpreter: in, whole: p.escaped, executed: p.escaped}
	if p.escaped != nil {
		flow.dots = p.rootContext.set().with(in.escaped[0].exact().dots)
	}
	for _, target := range p.targets {
		flow.descend(target.root, target.path, p.merged[target])
		flow.readSetBelow(target)
	}
	in.use(flow.whole, Use{Kind: Passed})
	in.executeTexts(&call{syntax: p.node.Syntax(), args: []set{flow.executed, flow.dots}})
}

// propagator copies the reads of a merge's target to its sources, since what was read there may have come from them.
type propagator struct {
	*interpreter
	// whole has the objects to read whole. executed has those whose texts tpl may have executed, with one of dots.
	whole, executed, dots set
}

// readSetBelow reads all that templates set on the mappings within a merge's target.
// Such a mapping may have come from a source, through which the new entries can be reached too.
func (p *propagator) readSetBelow(target *object) {
	for _, changed := range target.root.changed {
		if len(changed.path) > len(target.path) && mayStartWith(changed.path, target.path) && !changed.isChart {
			for _, f := range changed.fields {
				p.whole = p.whole.with(f.objects)
			}
		}
	}
}

// descend follows a path to the refs that the target may be. A ref on the way that is read whole includes the target.
func (p *propagator) descend(o *object, path []string, sources set) {
	if len(path) == 0 {
		p.copyReads(o, sources)
		return
	}
	if p.copyWholeReads(o, sources) {
		return
	}
	keys := []string{path[0], AnyKey}
	if path[0] == AnyKey {
		keys = slices.Sorted(maps.Keys(o.children))
	}
	for _, key := range keys {
		if child := o.children[key]; child != nil && child.isRef() {
			p.descend(child, path[1:], sources)
		}
	}
}

// copyReads looks up in the sources each key that is read in o. It adds only one new level of keys to a source, and
// reads that whole. The sources may lie within o, so copying more levels might never end.
func (p *propagator) copyReads(o *object, sources set) {
	sources = sources.where(func(source *object) bool { return source != o })
	if len(sources) == 0 || !p.step() || p.copyWholeReads(o, sources) {
		return
	}
	if o.value != nil && (o.value.Has(Tested) || o.value.Has(Counted)) {
		p.use(sources, Use{Kind: Tested})
	}
	sources = sources.where((*object).hasEntries)
	for _, key := range slices.Sorted(maps.Keys(o.children)) {
		child := o.children[key]
		if !child.isRef() {
			continue
		}
		known := p.objects // a higher id is that of an object which the lookup makes
		found := p.lookUp(sources, key)
		for _, source := range found {
			if source.isRef() && source.id > known && len(child.children) > 0 {
				p.readWhole(source)
			}
		}
		p.copyReads(child, found)
	}
}

// copyWholeReads reads the sources whole if o is read whole, and reports whether it did.
func (p *propagator) copyWholeReads(o *object, sources set) bool {
	if !o.isWhole {
		return false
	}
	p.whole = p.whole.with(sources)
	if dots := p.dotsWithin(o); dots != nil {
		p.executed = p.executed.with(sources)
		p.dots = p.dots.with(dots)
	}
	return true
}

func (p *propagator) dotsWithin(o *object) set {
	p.steps++
	dots := o.dots
	for _, child := range o.children {
		if child.isRef() {
			dots = dots.with(p.dotsWithin(child))
		}
	}
	return dots
}
