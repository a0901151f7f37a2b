package index

import "slices"

// Table finds values by two words and a namespace. A value without a namespace
// is found from any, and a search without one finds all.
type Table[T any] map[[2]string]*bucket[T]

type bucket[T any] struct {
	all        []T
	namespaces []string
	// byNamespace is built once there are too many to scan.
	byNamespace map[string][]T
}

// Add files a value.
func (x Table[T]) Add(first, second, namespace string, value T) {
	b := x[[2]string{first, second}]
	if b == nil {
		b = &bucket[T]{}
		x[[2]string{first, second}] = b
	}
	b.all, b.namespaces = append(b.all, value), append(b.namespaces, namespace)
	if b.byNamespace != nil {
		b.byNamespace[namespace] = append(b.byNamespace[namespace], value)
	} else if len(b.all) > 8 {
		b.byNamespace = map[string][]T{}
		for i, value := range b.all {
			b.byNamespace[b.namespaces[i]] = append(b.byNamespace[b.namespaces[i]], value)
		}
	}
}

// Find gives values that the caller must not change.
func (x Table[T]) Find(first, second, namespace string) (found []T) {
	switch b := x[[2]string{first, second}]; {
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

// Any is the second word under which a table lists all values that share the first.
const Any = ""
