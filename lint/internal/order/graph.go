package order

import "slices"

// event is something that happens once all its needs are met.
type event struct {
	// name is that of the object, or of the deployer whose stage it is.
	name string
	// listNeeds is called only if a goal depends on the event, since it may parse objects. It may be nil.
	listNeeds func() []*need

	isListed bool
	// unmet holds the needs in the order in which they were listed. Needs that are met are removed from the front.
	unmet []*need
	// meets lists the needs that this event would meet.
	meets []*need
}

// need is met by any one of some events, or from the start if there are none.
type need struct {
	anyOf []*event
	cause

	// owner is the event that has the need.
	owner *event
	isMet bool
}

func after(e *event) *need { return &need{anyOf: []*event{e}} }

// breakCycles lets every event happen that the goals depend on. Whenever that gets stuck, it calls choose with a
// cycle, in which each need waits for the event of the next. The need that choose returns is then treated as met.
func breakCycles(goals []*event, choose func(cycle []*need) *need) {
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
			meet(choose(cycleBehind(goal)))
		}
	}
}

// list evaluates the event's needs, and returns the events that it depends on.
func (e *event) list() (earlier []*event) {
	e.isListed = true
	if e.listNeeds != nil {
		e.unmet = slices.DeleteFunc(e.listNeeds(), func(n *need) bool { return len(n.anyOf) == 0 })
	}
	for _, n := range e.unmet {
		n.owner = e
		for _, other := range n.anyOf {
			other.meets = append(other.meets, n)
		}
		earlier = append(earlier, n.anyOf...)
	}
	return earlier
}

// meet marks needs as met. If an event can then happen, it goes on with the needs that this event meets.
func meet(needs ...*need) {
	for queue := slices.Clip(needs); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		e := n.owner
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

// cycleBehind follows unmet needs from e. They lead only to events that have unmet needs too, and so into a cycle.
func cycleBehind(e *event) []*need {
	var path []*need
	indexInPath := map[*event]int{}
	for {
		if start, isSeen := indexInPath[e]; isSeen {
			return path[start:]
		}
		indexInPath[e] = len(path)
		path = append(path, e.unmet[0])
		e = e.unmet[0].anyOf[0]
	}
}
