package reads

import (
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// This file has the data flows that are not followed when they happen, but resolved once all files are done.

// pending has the unresolved flows of one chart.
type pending struct {
	top *object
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
	if in.pendingOf[in.top] == nil {
		in.pendingOf[in.top] = &pending{top: in.top, node: in.node, merged: map[*object]set{}}
		in.pending = append(in.pending, in.pendingOf[in.top])
	}
	return in.pendingOf[in.top]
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
	in.top = p.top
	m := propagator{interpreter: in, whole: p.escaped, executed: p.escaped}
	if p.escaped != nil {
		m.dots = p.top.set().with(in.escaped[0].exact().dots)
	}
	for _, target := range p.targets {
		m.descend(target.root, target.path, p.merged[target])
		m.readSetBelow(target)
	}
	in.use(m.whole, Use{Kind: Passed})
	in.executeTexts(&call{syntax: p.node.Syntax(), args: []set{m.executed, m.dots}})
}

// propagator copies the reads of a merge's target to its sources, since what was read there may have come from them.
type propagator struct {
	*interpreter
	// whole has the objects to read whole. executed has those whose texts tpl may have executed, with one of dots.
	whole, executed, dots set
}

// readSetBelow reads all that templates set on the mappings within a merge's target.
// Such a mapping may have come from a source, through which the new entries can be reached too.
func (m *propagator) readSetBelow(target *object) {
	for _, changed := range target.root.changed {
		if len(changed.path) > len(target.path) && mayStartWith(changed.path, target.path) && !changed.isChart {
			for _, f := range changed.fields {
				m.whole = m.whole.with(f.objects)
			}
		}
	}
}

// descend follows a path to the refs that the target may be. A ref on the way that is read whole includes the target.
func (m *propagator) descend(o *object, path []string, sources set) {
	if len(path) == 0 {
		m.copyReads(o, sources)
		return
	}
	if m.copyWholeReads(o, sources) {
		return
	}
	keys := []string{path[0], AnyKey}
	if path[0] == AnyKey {
		keys = slices.Sorted(maps.Keys(o.children))
	}
	for _, key := range keys {
		if child := o.children[key]; child != nil && child.isRef() {
			m.descend(child, path[1:], sources)
		}
	}
}

// copyReads looks up in the sources each key that is read in o. It adds only one new level of keys to a source, and
// reads that whole. The sources may lie within o, so copying more levels might never end.
func (m *propagator) copyReads(o *object, sources set) {
	sources = sources.where(func(source *object) bool { return source != o })
	if len(sources) == 0 || !m.step() || m.copyWholeReads(o, sources) {
		return
	}
	if o.value != nil && (o.value.Has(Tested) || o.value.Has(Counted)) {
		m.use(sources, Use{Kind: Tested})
	}
	sources = sources.where((*object).hasEntries)
	for _, key := range slices.Sorted(maps.Keys(o.children)) {
		child := o.children[key]
		if !child.isRef() {
			continue
		}
		known := m.objects // a higher id is that of an object which the lookup makes
		found := m.lookUp(sources, key)
		for _, source := range found {
			if source.isRef() && source.id > known && len(child.children) > 0 {
				m.readWhole(source)
			}
		}
		m.copyReads(child, found)
	}
}

// copyWholeReads reads the sources whole if o is read whole, and reports whether it did.
func (m *propagator) copyWholeReads(o *object, sources set) bool {
	if !o.isWhole {
		return false
	}
	m.whole = m.whole.with(sources)
	if dots := m.dotsWithin(o); dots != nil {
		m.executed = m.executed.with(sources)
		m.dots = m.dots.with(dots)
	}
	return true
}

func (m *propagator) dotsWithin(o *object) set {
	m.steps++
	dots := o.dots
	for _, child := range o.children {
		if child.isRef() {
			dots = dots.with(m.dotsWithin(child))
		}
	}
	return dots
}
