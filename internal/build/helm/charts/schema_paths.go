package charts

import (
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// maxSchemaSteps bounds the search for one path, since references may form cycles or multiply each other.
const maxSchemaSteps = 2000

// schemaSearch is one walk through a schema. It counts the steps that are left.
type schemaSearch struct{ steps int }

func (q *schemaSearch) step() bool {
	q.steps--
	return q.steps > 0
}

// Forbids reports whether the schema rejects all values that have a key at a path. If that is uncertain, it is false.
// In the path, an item of a list is its index, and templates.AnyKey matches any item or key.
func (s *Schema) Forbids(path []string) bool {
	return (&schemaSearch{maxSchemaSteps}).forbids(s.compiled, path)
}

func (q *schemaSearch) forbids(schema *jsonschema.Schema, path []string) bool {
	switch {
	case schema == nil || !q.step():
		return false
	case schema.Bool != nil:
		return !*schema.Bool
	case len(path) == 0:
		return false
	}
	forbids := func(part *jsonschema.Schema) bool { return q.forbids(part, path) }
	if forbids(schema.Ref) || slices.ContainsFunc(schema.AllOf, forbids) {
		return true
	}
	if q.allForbid(schema.AnyOf, path) || q.allForbid(schema.OneOf, path) {
		return true
	}
	below := schemasOfKey(schema, path[0])
	isUndeclared := len(below) == 0 && path[0] != templates.AnyKey
	if isUndeclared && schema.UnevaluatedProperties != nil && !q.evaluates(schema, path[0]) {
		below = append(below, schema.UnevaluatedProperties)
	}
	return slices.ContainsFunc(below, func(inner *jsonschema.Schema) bool { return q.forbids(inner, path[1:]) })
}

// allForbid reports whether each alternative of an anyOf or a oneOf forbids a path.
// It skips alternatives that cannot have keys, such as a null.
func (q *schemaSearch) allForbid(alternatives []*jsonschema.Schema, path []string) (isForbidden bool) {
	for _, alternative := range alternatives {
		if !allowsCollection(alternative) {
			continue
		}
		if isForbidden = q.forbids(alternative, path); !isForbidden {
			return false
		}
	}
	return isForbidden
}

func allowsCollection(schema *jsonschema.Schema) bool {
	if schema.Types == nil {
		return true
	}
	types := schema.Types.ToStrings()
	return slices.Contains(types, "object") || slices.Contains(types, "array")
}

// schemasOfKey lists the subschemas that apply to the value at a key. It does not follow $ref, allOf and the like.
func schemasOfKey(schema *jsonschema.Schema, key string) (below []*jsonschema.Schema) {
	_, err := strconv.Atoi(key)
	if items := itemsOf(schema); items != nil && (err == nil || key == templates.AnyKey) {
		return []*jsonschema.Schema{items}
	}
	if key == templates.AnyKey {
		return schemaOfAnyKey(schema)
	}
	if named := schema.Properties[key]; named != nil {
		below = append(below, named)
	}
	for pattern, matched := range schema.PatternProperties {
		if pattern.MatchString(key) {
			below = append(below, matched)
		}
	}
	if below != nil {
		return below
	}
	switch others := schema.AdditionalProperties.(type) {
	case bool:
		return []*jsonschema.Schema{{Bool: &others}}
	case *jsonschema.Schema:
		return []*jsonschema.Schema{others}
	}
	return nil
}

// schemaOfAnyKey returns the one subschema that applies to every key. It is empty if keys may differ in their schemas.
func schemaOfAnyKey(schema *jsonschema.Schema) (below []*jsonschema.Schema) {
	for _, matched := range schema.PatternProperties {
		below = append(below, matched)
	}
	if others, isSchema := schema.AdditionalProperties.(*jsonschema.Schema); isSchema {
		below = append(below, others)
	} else if schema.AdditionalProperties != false {
		return nil
	}
	if len(below) != 1 || len(schema.Properties) > 0 {
		return nil
	}
	return below
}

// itemsOf returns the one subschema that applies to every item of a list, or nil.
func itemsOf(schema *jsonschema.Schema) *jsonschema.Schema {
	if items, isOne := schema.Items.(*jsonschema.Schema); isOne {
		return items
	}
	if len(schema.PrefixItems) > 0 {
		return nil
	}
	return schema.Items2020
}

// partsOf lists a schema and all subschemas that may apply to the same value.
func (q *schemaSearch) partsOf(schema *jsonschema.Schema) []*jsonschema.Schema {
	if schema == nil || !q.step() {
		return nil
	}
	parts := []*jsonschema.Schema{schema}
	single := []*jsonschema.Schema{schema.Ref, schema.If, schema.Then, schema.Else}
	inner := slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf, single)
	for _, dependent := range schema.DependentSchemas {
		inner = append(inner, dependent)
	}
	for _, part := range inner {
		parts = append(parts, q.partsOf(part)...)
	}
	return parts
}

// evaluates reports whether some part of a schema may cover a key, so that unevaluatedProperties does not apply.
func (q *schemaSearch) evaluates(schema *jsonschema.Schema, key string) bool {
	hasKey := func(part *jsonschema.Schema) bool { return len(schemasOfKey(part, key)) > 0 }
	return slices.ContainsFunc(q.partsOf(schema), hasKey) || q.steps <= 0
}

// At lists the subschemas that may apply to the value at a path. They must not be changed.
func (s *Schema) At(path []string) []*jsonschema.Schema {
	q := &schemaSearch{maxSchemaSteps}
	parts := q.partsOf(s.compiled)
	for _, key := range path {
		var below []*jsonschema.Schema
		for _, part := range parts {
			for _, inner := range schemasOfKey(part, key) {
				below = append(below, q.partsOf(inner)...)
			}
		}
		parts = below
	}
	return parts
}

// MayRequire reports whether some part of the schema lists the last key of a path as required.
func (s *Schema) MayRequire(path []string) bool {
	last := len(path) - 1
	requires := func(part *jsonschema.Schema) bool { return slices.Contains(part.Required, path[last]) }
	return last >= 0 && slices.ContainsFunc(s.At(path[:last]), requires)
}
