package samples

import (
	"encoding/json"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// SchemasAt lists the subschemas of the charts' values.schema.json that may apply to a path.
func (s *Set) SchemasAt(path []string) (parts []*jsonschema.Schema) {
	for chart, inner := range s.chartsAt(path) {
		if schema, _ := chart.Schema(); schema != nil { // a rendering reports one that cannot be read
			parts = append(parts, schema.At(inner)...)
		}
	}
	return parts
}

func (s *Set) typesAt(path []string) (types []string) {
	for _, part := range s.SchemasAt(path) {
		if part.Types != nil {
			types = append(types, part.Types.ToStrings()...)
		}
	}
	return types
}

func (s *Set) requiredAt(path []string) (keys []string) {
	for _, part := range s.SchemasAt(path) {
		keys = append(keys, part.Required...)
	}
	return keys
}

func (s *Set) fromSchemas(path []string) (samples []Sample) {
	var values []any
	for _, part := range s.SchemasAt(path) {
		if part.Enum != nil {
			values = append(values, part.Enum.Values...)
		}
		values = append(values, part.Const, part.Default)
		values = append(values, part.Examples...)
	}
	if len(values) == 0 {
		return nil
	}
	text, _ := json.Marshal(values) // they were read as JSON
	return samplesOf(Schema, yamlnode.Items(yamltext.NewText("", text).Documents()[0].Parse().Root)...)
}

// passesSchemas reports whether a value violates no schema, once it is merged over its default.
// Violations at other paths do not count.
func (s *Set) passesSchemas(path []string, value *yaml.Node) bool {
	for chart, inner := range s.chartsAt(path) {
		schema, _ := chart.Schema()
		if schema == nil {
			continue
		}
		if schema.Forbids(inner) {
			return false
		}
		values, _ := yamlnode.ToValue(s.nest(chart.Keys, inner, merged(s.DefaultAt(path), value))).(map[string]any)
		for _, violation := range schema.Check(values) {
			if len(violation.Path) >= len(inner) && matches(inner, violation.Path[:len(inner)]) {
				return false
			}
		}
	}
	return true
}

// nest wraps a value in the mappings and lists of a path. base leads from the release's values to that path's start.
func (s *Set) nest(base, path []string, value *yaml.Node) *yaml.Node {
	for i, key := range slices.Backward(path) {
		if key == Item && s.formAt(slices.Concat(base, path[:i])) != mapping {
			value = yamlnode.NewList(value)
		} else {
			value = yamlnode.MappingOf(key, value)
		}
	}
	return value
}

func matches(pattern, path []string) bool {
	return slices.EqualFunc(pattern, path, func(a, b string) bool { return a == Item || a == b })
}

// merged merges a value over its default, as Helm does.
func merged(base, over *yaml.Node) *yaml.Node {
	if !yamlnode.IsMapping(base) || !yamlnode.IsMapping(over) {
		return over
	}
	result := yamlnode.NewMapping()
	inBase, inOver := yamlnode.Lookup(base), yamlnode.Lookup(over)
	for key, value := range yamlnode.Entries(over) {
		yamlnode.Put(result, key, merged(inBase(key), value))
	}
	for key, value := range yamlnode.Entries(base) {
		if inOver(key) == nil && !yamlnode.IsNull(value) {
			yamlnode.Put(result, key, value)
		}
	}
	return result
}
