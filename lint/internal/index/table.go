package index

import "slices"

// Any is the second key under which callers add every value, so that they can find all that share the first key.
const Any = ""

// maxScanned is the largest bucket that is searched by scanning it.
const maxScanned = 8

// Table finds values by two keys and a namespace.
// A value without a namespace matches every namespace, and an empty namespace matches every value.
type Table[T any] map[[2]string]*bucket[T]

type bucket[T any] struct {
	all        []T
	namespaces []string
	// byNamespace is built once there are more than maxScanned values.
	byNamespace map[string][]T
}

// Add stores a value under two keys and a namespace.
func (t Table[T]) Add(first, second, namespace string, value T) {
	b := t[[2]string{first, second}]
	if b == nil {
		b = &bucket[T]{}
		t[[2]string{first, second}] = b
	}
	b.all = append(b.all, value)
	b.namespaces = append(b.namespaces, namespace)
	if b.byNamespace != nil {
		b.byNamespace[namespace] = append(b.byNamespace[namespace], value)
	} else if len(b.all) > maxScanned {
		b.byNamespace = map[string][]T{}
		for i, value := range b.all {
			b.byNamespace[b.namespaces[i]] = append(b.byNamespace[b.namespaces[i]], value)
		}
	}
}

// Find returns the values that match. The caller must not change the slice.
func (t Table[T]) Find(first, second, namespace string) (found []T) {
	switch b := t[[2]string{first, second}]; {
	case b == nil:
	case namespace == "":
		return b.all
	case b.byNamespace != nil && b.byNamespace[""] == nil:
		return b.byNamespace[namespace]
	case b.byNamespace != nil:
		return slices.Concat(b.byNamespace[namespace], b.byNamespace[""])
	default:
		for i, value := range b.all {
			if b.namespaces[i] == namespace || b.namespaces[i] == "" {
				found = append(found, value)
			}
		}
	}
	return found
}
