package render

import "github.com/slipway-krm/slipway/internal/kube/reftable"

// departures says which objects leave which namespace. A question may leave out the kind, the name or both.
// Words are kept as numbers, since the collector need not scan a map that holds no pointers.
type departures struct {
	numbers map[string]int32
	known   map[departure]bool
}

// departure has the numbers of its words. Zero stands for a word that no object has.
type departure struct{ group, kind, name, namespace int32 }

// anyNamespace is the number under which each departure is listed a second time.
const anyNamespace = -1

var anyObject = kindName{kind: reftable.AnyKind}

func newDepartures(objects int) departures {
	return departures{numbers: map[string]int32{}, known: make(map[departure]bool, 2*objects)}
}

// number returns a word's number. A new word gets the next free one.
func (d departures) number(word string) int32 {
	number := d.numbers[word]
	if number == 0 {
		number = int32(len(d.numbers) + 1)
		d.numbers[word] = number
	}
	return number
}

func (d departures) add(id identity) {
	namespace := d.number(id.namespace)
	for _, object := range []kindName{id.kindName, {id.kind, ""}, {reftable.AnyKind, id.name}, anyObject} {
		key := departure{d.number(object.kind.Group), d.number(object.kind.Kind), d.number(object.name), namespace}
		if d.known[key] {
			continue
		}
		d.known[key] = true
		key.namespace = anyNamespace
		d.known[key] = true
	}
}

func (d departures) keyOf(object kindName, namespace int32) departure {
	return departure{d.numbers[object.kind.Group], d.numbers[object.kind.Kind], d.numbers[object.name], namespace}
}

// from reports whether an object leaves a namespace, which is "" for one that has none.
func (d departures) from(namespace string, object kindName) bool {
	return d.known[d.keyOf(object, d.numbers[namespace])]
}

func (d departures) fromAnywhere(object kindName) bool { return d.known[d.keyOf(object, anyNamespace)] }
