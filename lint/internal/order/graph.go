package order

import "slices"

// event is something that happens once all its needs are met.
type event struct {
	// name is that of the object, or of the deployer whose stage it is.
	name string
	// listNeeds is called only if a goal rests on the event, since it may parse objects. It may be nil.
	listNeeds func() []*need

	isListed bool
	// unmet are in the order in which they were listed. Those that have been met since are taken off the front.
	unmet []*need
	// meets has the needs that the event would meet.
	meets []*need
}

// need is met by any one of some events, or from the start if there are none.
type need struct {
	anyOf []*event
	cause

	of    *event
	isMet bool
}

func after(e *event) *need { return &need{anyOf: []*event{e}} }

// breakCircles lets all happen that the goals rest on. Where that comes to a stop, choose is given a circle,
// in which each need waits for the event of the next. The need that it chooses is taken as met.
func breakCircles(goals []*event, choose func(circle []*need) *need) {
	var possible []*event
	for queue := slices.Clone(goals); len(queue) > 0; queue = queue[1:] {
		if e := queue[0]; !e.isListed {
			queue = append(queue, e.list()...)
			if len(e.unmet) == 0 {
				possible = append(possible, e)
			}
		}
	}
	for _, e := range possible {
		meet(e.meets...)
	}
	for _, goal := range goals {
		for len(goal.unmet) > 0 {
			meet(choose(circleBehind(goal)))
		}
	}
}

// list gives the events that this one rests on.
func (e *event) list() (earlier []*event) {
	e.isListed = true
	if e.listNeeds != nil {
		e.unmet = slices.DeleteFunc(e.listNeeds(), func(n *need) bool { return len(n.anyOf) == 0 })
	}
	for _, n := range e.unmet {
		n.of = e
		for _, other := range n.anyOf {
			other.meets = append(other.meets, n)
		}
		earlier = append(earlier, n.anyOf...)
	}
	return earlier
}

// meet also meets the needs that wait for the events which can then happen.
func meet(needs ...*need) {
	for queue := slices.Clip(needs); len(queue) > 0; queue = queue[1:] {
		n, e := queue[0], queue[0].of
		if n.isMet {
			continue
		}
		n.isMet = true
		for len(e.unmet) > 0 && e.unmet[0].isMet {
			e.unmet = e.unmet[1:]
		}
		if len(e.unmet) == 0 {
			queue = append(queue, e.meets...)
		}
	}
}

// circleBehind follows unmet needs. They lead only to events that have unmet needs too, and so into a circle.
func circleBehind(e *event) []*need {
	var path []*need
	locations := map[*event]int{}
	for {
		if start, isSeen := locations[e]; isSeen {
			return path[start:]
		}
		locations[e] = len(path)
		path = append(path, e.unmet[0])
		e = e.unmet[0].anyOf[0]
	}
}
