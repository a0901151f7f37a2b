package policy

import (
	"bytes"
	"slices"
)

// Keys are those that a mutation may set. A policy whose text has none of them judges the object alike without it.
type Keys []string

// AnyKey is in every text.
var AnyKey = Keys{""}

// AreIn reports whether a text has one of the keys.
func (k Keys) AreIn(text []byte) bool {
	return slices.ContainsFunc(k, func(key string) bool { return bytes.Contains(text, []byte(key)) })
}
