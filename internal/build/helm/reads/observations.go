package reads

import "slices"

// Objects only ever grow. So a cached result is valid as long as none of the objects that it depends on has grown.

// observation records that a result depends on an object, and the object's version at that time.
type observation struct {
	object  *object
	version int
}

// observe records that the results being computed depend on an object's contents.
func (in *interpreter) observe(o *object) { in.addObservation(observation{o, o.version}) }

// addObservation adds an observation, unless the innermost result already has one of the same object.
func (in *interpreter) addObservation(seen observation) {
	o := seen.object
	isInInnermost := in.firstObservation <= o.observedAt && o.observedAt < len(in.observations)
	if !isInInnermost || in.observations[o.observedAt].object != o {
		o.observedAt = len(in.observations)
		in.observations = append(in.observations, seen)
	}
}

// grow adds objects to one of o's sets, and raises o's version if any of them is new.
func (in *interpreter) grow(o *object, s *set, more set) {
	before := len(*s)
	*s = s.with(more)
	in.steps += len(more)
	if len(*s) > before {
		o.version++
	}
}

// track does some work, and returns its first observation of each object that it depends on.
func (in *interpreter) track(work func()) []observation {
	outer := in.firstObservation
	first := len(in.observations)
	in.firstObservation = first
	work()
	observations := in.distinctObservations(first)
	in.firstObservation = outer
	return observations
}

// distinctObservations removes the duplicates from an index on, and returns a copy of what remains there.
func (in *interpreter) distinctObservations(first int) []observation {
	all := in.observations[first:]
	in.observations = in.observations[:first]
	in.steps += len(all) / 2
	for _, seen := range all {
		in.addObservation(seen)
	}
	return slices.Clone(in.observations[first:])
}

func isCurrent(observations []observation) bool {
	isStale := func(seen observation) bool { return seen.object.version != seen.version }
	return !slices.ContainsFunc(observations, isStale)
}

// reuse reports whether a cached result is still valid. If so, the results being computed inherit its observations.
func (in *interpreter) reuse(observations []observation) bool {
	in.steps += len(observations) / 2
	if !isCurrent(observations) {
		return false
	}
	for _, seen := range observations {
		in.addObservation(seen)
	}
	return true
}

// exactRounds is how often a loop is repeated before widening starts. From then on it makes no new paths or constants.
const exactRounds = 3

// repeat runs rounds up to a fixed point: a round that reports no growth, and changes no object that it has observed.
func (in *interpreter) repeat(round func() (hasGrown bool)) {
	defer func(before int) { in.widening = before }(in.widening)
	for i := 0; in.step(); i++ {
		if i == exactRounds {
			in.widening++
		}
		hasGrown := false
		observations := in.track(func() { hasGrown = round() })
		if in.ignoresChanges || !hasGrown && isCurrent(observations) {
			return
		}
	}
}
