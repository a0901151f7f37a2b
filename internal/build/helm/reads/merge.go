package reads

import "slices"

// maxMergeSteps bounds the work on one merge.
const maxMergeSteps = 2000

// merger interprets one merge. A lookup in the target finds the sources through the target's shared set. But a merge
// is deep, so it also changes the mappings within the target, and templates may reach those in other ways:
// merge (dict) $a $b puts $b.x.y into $a.x.
type merger struct {
	*interpreter
	// done has the sources that were already merged into each object.
	done map[*object]set
	// limit is the step at which it gives up.
	limit int
}

// merge returns the result of a merge. If that is too much to follow, the sources escape, and most targets too.
func (in *interpreter) merge(targets, sources set) set {
	m := merger{in, map[*object]set{}, in.steps + maxMergeSteps}
	hasTooMany := in.hasTooManySources(targets.with(sources))
	if !hasTooMany {
		for _, target := range targets {
			m.mergeWithin(target, sources)
		}
	}
	result := targets
	if hasTooMany || in.steps > m.limit {
		sources = in.escape(sources)
		if !slices.ContainsFunc(in.sources(targets), isHelmValues) {
			result = in.escape(targets)
		}
	}
	for _, target := range targets.where((*object).isMapping) {
		in.share(target, sources)
	}
	return result
}

// share gives a mapping the entries of some sources too.
func (in *interpreter) share(target *object, sources set) {
	sources = sources.where(func(o *object) bool { return o != target && !o.isConstant() })
	in.grow(target, &target.shared, in.admit(target, sources))
}

// mergeWithin merges into the mappings that lie within a target.
func (m merger) mergeWithin(target *object, sources set) {
	done := m.done[target]
	sources = sources.where(func(o *object) bool { return o != target && !o.isConstant() && !done.has(o) })
	if !target.isMapping() || len(sources) == 0 || !m.step() || m.steps > m.limit {
		return
	}
	m.done[target] = done.with(sources)
	if target.isRef() {
		m.deferMerge(target, sources)
	}
	if target.copied != nil { // the contents of a copy can only be reached through the copy
		defer m.share(target, sources)
	}
	for _, holder := range m.holders(target) {
		for _, f := range holder.fields {
			m.nested(f.objects, sources, f.key)
		}
		for _, key := range holder.lookedUp {
			m.nested(m.lookUp(holder.copied, key), sources, key)
		}
		for _, earlier := range holder.shared {
			if !m.done[target].has(earlier) {
				m.mergeWithin(earlier, sources)
			}
		}
	}
}

func (m merger) nested(targets, sources set, key string) {
	if targets = targets.where((*object).isMapping); len(targets) == 0 || m.steps > m.limit {
		return
	}
	sources = m.lookUp(sources, key)
	for _, target := range targets {
		m.mergeWithin(target, sources)
		switch {
		case target.isRoot: // to treat the values as a second root context would double each path
			refs, others := sources.split((*object).isRef)
			m.use(refs, Use{Kind: Passed})
			m.share(target, others)
		case !target.isRef():
			m.share(target, sources)
		}
	}
}
