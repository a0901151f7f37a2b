package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-openapi/spec"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// keywords is one schema as JSON gives it.
type keywords = map[string]any

// unusedKeywords are dropped, since a CRD does not use them and their forms differ between
// the dialects. Definitions are decoded one by one, when a $ref names them.
var unusedKeywords = [...]string{
	"id", "$schema", "definitions", "$defs", "dependencies", "additionalItems", "discriminator", "xml",
}

// decodeSchema reads a schema of OpenAPI v2 or v3, or of any draft of JSON Schema.
func decodeSchema(text []byte) (*spec.Schema, error) {
	var value any
	if err := kubejson.Unmarshal(text, &value); err != nil {
		return nil, err
	}
	var d schemaDecoder
	decoded := d.schema(value)
	return decoded, d.err
}

// schemaDecoder hands package spec one level of a schema at a time. Given the
// whole, it would refuse the later drafts, round large integers, and decode each
// subschema again for every level above it.
type schemaDecoder struct {
	// err is set if any level was malformed.
	err error
}

func (d *schemaDecoder) schema(value any) *spec.Schema {
	level, ok := value.(keywords)
	if !ok {
		return &spec.Schema{} // later drafts allow true and false, and both are treated as the empty schema
	}
	toDraft4(level)
	nested := d.takeSubschemas(level)
	decoded := d.level(level)
	decoded.Properties = nested.Properties
	decoded.PatternProperties = nested.PatternProperties
	decoded.AllOf = nested.AllOf
	decoded.AnyOf = nested.AnyOf
	decoded.OneOf = nested.OneOf
	decoded.Items = nested.Items
	decoded.Not = nested.Not
	if nested.AdditionalProperties != nil {
		decoded.AdditionalProperties = nested.AdditionalProperties
	}
	return decoded
}

// level decodes the keywords that hold no subschema.
func (d *schemaDecoder) level(level keywords) *spec.Schema {
	decoded := &spec.Schema{}
	err := recode(level, decoded)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		keyword := mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:]
		d.err = fmt.Errorf("the keyword %q cannot take this %s", keyword, mistyped.Value)
	} else if err != nil {
		d.err = err
	}
	// Package spec silently drops a malformed reference.
	if ref, ok := level["$ref"].(string); ok && decoded.Ref.GetURL() == nil {
		d.err = fmt.Errorf("$ref %q is malformed", ref)
	}
	// These keep their integers as int64, since a float64 cannot hold them all.
	decoded.Default = level["default"]
	decoded.Example = level["example"]
	decoded.Enum, _ = level["enum"].([]any)
	return decoded
}

// takeSubschemas decodes a level's subschemas, and removes them from it.
func (d *schemaDecoder) takeSubschemas(level keywords) spec.SchemaProps {
	nested := spec.SchemaProps{
		Properties:        d.takeMap(level, "properties"),
		PatternProperties: d.takeMap(level, "patternProperties"),
		AllOf:             d.takeList(level, "allOf"),
		AnyOf:             d.takeList(level, "anyOf"),
		OneOf:             d.takeList(level, "oneOf"),
		Not:               d.takeOne(level, "not"),
	}
	if items := d.takeOne(level, "items"); items != nil {
		nested.Items = &spec.SchemaOrArray{Schema: items}
	}
	if values := d.takeOne(level, "additionalProperties"); values != nil {
		nested.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: values}
	}
	return nested
}

func (d *schemaDecoder) takeOne(level keywords, key string) *spec.Schema {
	value, ok := take[keywords](level, key)
	if !ok {
		return nil
	}
	return d.schema(value)
}

func (d *schemaDecoder) takeList(level keywords, key string) (decoded []spec.Schema) {
	values, _ := take[[]any](level, key)
	for _, value := range values {
		decoded = append(decoded, *d.schema(value))
	}
	return decoded
}

func (d *schemaDecoder) takeMap(level keywords, key string) spec.SchemaProperties {
	values, ok := take[map[string]any](level, key)
	if !ok {
		return nil
	}
	decoded := make(spec.SchemaProperties, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) { // in order, so that the error is always the same
		decoded[name] = *d.schema(values[name])
	}
	return decoded
}

// take removes and returns a keyword's value if it has type T. Any other value stays, for package spec to check.
func take[T any](level keywords, key string) (T, bool) {
	value, ok := level[key].(T)
	if ok {
		delete(level, key)
	}
	return value, ok
}

// toDraft4 rewrites one level in the draft of JSON Schema that package spec and CRDs follow.
func toDraft4(level keywords) {
	for _, key := range unusedKeywords {
		delete(level, key)
	}
	// Later drafts give the bound itself, where draft 4 has a flag beside it.
	for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		switch level[flag].(type) {
		case int64, float64:
			level[bound] = level[flag]
			level[flag] = true
		}
	}
	// Converters round the largest int64 to just past it, where it limits nothing.
	for _, key := range []string{"maxLength", "maxItems", "maxProperties"} {
		if limit, ok := level[key].(float64); ok && limit >= 1<<63 {
			delete(level, key)
		}
	}
	if value, ok := level["const"]; ok {
		level["enum"] = []any{value}
		delete(level, "const")
	}
	// A CRD can express neither "not: true" nor a schema for each position of a list.
	take[bool](level, "not")
	take[[]any](level, "items")
}

// recode converts between two Go forms of the same JSON.
func recode[From, To any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}
