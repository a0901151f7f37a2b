package render

import "github.com/slipway-krm/slipway/internal/kube/reftable"

// departures records which objects leave which namespace. A look-up may leave out the kind, the name or both.
// The namespace is "" for an object that has none.
type departures map[identity]bool

// anyNamespace is a second key under which each departure is recorded. It cannot clash with a real
// namespace, since it contains a line break.
const anyNamespace = "*\n"

var anyObject = kindName{kind: reftable.AnyKind}

func (d departures) add(id identity) {
	for _, object := range []kindName{id.kindName, {id.kind, ""}, {reftable.AnyKind, id.name}, anyObject} {
		d[identity{object, id.namespace}] = true
		d[identity{object, anyNamespace}] = true
	}
}

// from reports whether a matching object leaves the namespace.
func (d departures) from(namespace string, object kindName) bool {
	return d[identity{object, namespace}]
}
