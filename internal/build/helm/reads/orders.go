package reads

import (
	"slices"
	"strings"
)

// This file finds out whether the random order of keys and values reaches the output.
// Each call gets a mark, which is a text without parts. Objects carry the marks of the calls that order them.

// unsorted puts a call's mark on the list that it returns.
func (in *interpreter) unsorted(c *call, list *object) set {
	if list.orders == nil {
		mark := in.newObject(text)
		mark.orders = mark.set()
		list.orders = mark.set()
		in.orders[mark] = UnsortedCall{Node: in.node, Function: c.name, Offset: int(c.syntax.Position())}
	}
	return list.set()
}

func ordersOf(objects []*object) (marks set) {
	for _, o := range objects {
		marks = marks.with(o.orders)
	}
	return marks
}

// shownBy lists the objects that show in the text of some objects. It skips the parts of texts derived as hidden.
func (in *interpreter) shownBy(objects set, hidden derivation) []*object {
	return in.closure(objects, func(o *object, add func(set)) {
		if !o.isRef() && o.derivation != measured && o.derivation != chosen && o.derivation != hidden {
			add(o.parts)
		}
		in.addContents(o, add)
	})
}

// ordersIn returns the marks of the orders that show in the text of some objects.
func (in *interpreter) ordersIn(objects set) set {
	if len(in.orders) == 0 {
		return nil
	}
	return ordersOf(in.shownBy(objects, measured))
}

// keepOrders gives decoded data the marks of its text. The order of a mapping's entries is lost in decoding.
func (in *interpreter) keepOrders(data *object, from set) {
	if len(in.orders) > 0 {
		data.orders = data.orders.with(ordersOf(in.shownBy(from, entryOrder)))
	}
}

// ordersOfLoop returns the marks that a range adds to its output. The order of whole documents does not matter.
func (in *interpreter) ordersOfLoop(subject set, printed []*object) set {
	marks := in.ordersOfLists(subject)
	if len(marks) == 0 || slices.ContainsFunc(in.shownBy(printed, measured), startsWith("---")) {
		return nil
	}
	// A range that only searches the items writes the same words for each, so their order does not show.
	words := setOf(slices.Clone(printed)).where(func(o *object) bool { return !in.unknown.has(o) })
	if len(words) <= 1 && words.all((*object).isConstant) {
		return nil
	}
	if startsWith("-")(printed[0]) {
		return marks
	}
	return in.textAt(in.node.Syntax(), entryOrder, marks).set()
}

func startsWith(prefix string) func(*object) bool {
	return func(o *object) bool { return strings.HasPrefix(strings.TrimSpace(o.string()), prefix) }
}

// markAppended puts the marks of a range's subject on the lists that its body has assigned to outer variables.
func (in *interpreter) markAppended(subject set, before []variable) {
	marks := in.ordersOfLists(subject)
	if len(marks) == 0 {
		return
	}
	for i, v := range before {
		for _, o := range in.variables[i].objects {
			if o.hasEntries() && o.isList && o.shared != nil && !v.objects.has(o) {
				o.orders = o.orders.with(marks)
			}
		}
	}
}

func (in *interpreter) reportPicked(lists set) { in.reportOrders(in.ordersOfLists(lists), true) }

func (in *interpreter) ordersOfLists(lists set) (marks set) {
	if len(in.orders) == 0 {
		return nil
	}
	for _, o := range in.sources(lists) {
		if o.isCollection() {
			marks = marks.with(o.orders)
		}
	}
	return marks
}

func (in *interpreter) reportOrders(marks set, isPicked bool) {
	for _, mark := range marks {
		call := in.orders[mark]
		isSame := func(known UnsortedCall) bool { return known.Node == call.Node && known.Offset == call.Offset }
		if i := slices.IndexFunc(in.Unsorted, isSame); i >= 0 {
			in.Unsorted[i].Picked = in.Unsorted[i].Picked && isPicked
		} else {
			call.Picked = isPicked
			in.Unsorted = append(in.Unsorted, call)
		}
	}
}
