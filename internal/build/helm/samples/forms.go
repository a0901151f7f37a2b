package samples

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// form says whether a value is a scalar, a list or a mapping.
type form int

const (
	unknown form = iota
	scalar
	list
	mapping
)

func formOf(n *yaml.Node) form {
	switch {
	case yamlnode.IsNull(n):
		return unknown
	case yamlnode.IsList(n):
		return list
	case yamlnode.IsMapping(n):
		return mapping
	}
	return scalar
}

var schemaForms = map[string]form{
	"array": list, "object": mapping, "string": scalar, "integer": scalar, "number": scalar, "boolean": scalar,
}

// formAt returns the form that a path expects. It asks the default, then the schema's first type, then the templates.
// For an empty default, the Kubernetes field that it fills comes first, since charts often mix up {} and [].
func (s *Set) formAt(path []string) form {
	fallback := s.DefaultAt(path)
	if f := s.fieldFormAt(path); f != unknown && yamlnode.IsEmpty(fallback) {
		return f
	}
	if f := formOf(fallback); f != unknown {
		return f
	}
	for _, name := range s.typesAt(path) {
		if f := schemaForms[name]; f != unknown {
			return f
		}
	}
	switch u := s.usageAt(path); {
	case len(u.keys) > 0 || u.has(reads.AsMapping):
		return mapping
	case u.has(reads.AsList, reads.Ranged):
		return list
	case u.has(reads.Printed) && !u.has(reads.Encoded, reads.RangedWithKey):
		return scalar
	}
	return unknown
}

// fitsTemplates reports whether a made-up value has the shape that the templates expect, at every level.
func (s *Set) fitsTemplates(path []string, value *yaml.Node) bool {
	u := s.usageAt(path)
	if f := formOf(value); !u.takes(f) || f == scalar && value.Tag != yamlnode.StringTag && u.has(reads.Templated) {
		return false
	}
	for _, item := range yamlnode.Items(value) {
		if !s.fitsTemplates(below(path, Item), item) {
			return false
		}
	}
	if !yamlnode.IsMapping(value) {
		return true
	}
	for key, inner := range yamlnode.Entries(value) {
		isRead := u.isWhole || u.hasItems || len(u.keys) == 0 || slices.Contains(u.keys, key)
		if !isRead || !s.fitsTemplates(below(path, key), inner) {
			return false
		}
	}
	return u.has(reads.Encoded) || !slices.ContainsFunc(u.keys, func(key string) bool {
		return yamlnode.Get(value, key) == nil && s.isNeeded(below(path, key))
	})
}

// takes reports whether a value of some form suits everything that the templates do with the path.
func (u *usage) takes(f form) bool {
	isText := u.has(reads.Printed, reads.Templated) &&
		!u.has(reads.Encoded, reads.Ranged, reads.RangedWithKey, reads.AsList)
	switch {
	case u.has(reads.TypeTested):
		return true
	case f == list:
		return !isText && len(u.keys) == 0 && !u.has(reads.AsMapping)
	case f == mapping:
		return (!isText || len(u.keys) > 0) && !u.has(reads.AsList)
	}
	return len(u.keys) == 0 && !u.has(reads.Ranged, reads.RangedWithKey, reads.AsList, reads.AsMapping)
}
