package charts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// Schema is a chart's values.schema.json.
type Schema struct {
	// Partial says that the schema refers to other documents. Those are not read, and allow any value.
	Partial bool

	compiled *jsonschema.Schema
}

// Violation is a value that a schema does not allow.
type Violation struct {
	// Path leads to the value. An item of a list is written as its index.
	Path []string
	// Message completes a sentence that starts with the value's name. It never quotes the value.
	Message string
	// Absent says that the value is required and missing.
	Absent bool
	// FailsAlternatives says that the value fails an anyOf or a oneOf, which may be due to a missing key.
	FailsAlternatives bool
}

func (c *Chart) compileSchema() (*Schema, error) {
	file := c.Files[SchemaName]
	if file == nil {
		return nil, nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(file.Source.Text))
	if err != nil {
		return nil, &LoadError{File: file, Message: SchemaName + " is not JSON"}
	}
	schema := &Schema{}
	schema.compiled, err = compile(document)
	if _, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		schema.Partial = dropExternalReferences(document)
		schema.compiled, err = compile(document)
	}
	if err != nil {
		const message = SchemaName + " is no valid JSON Schema, or refers to a part that it lacks"
		return nil, &LoadError{File: file, Message: message}
	}
	return schema, nil
}

// compile compiles a schema with a loader that knows no URL scheme, so that a reference can read no file or URL.
func compile(document any) (*jsonschema.Schema, error) {
	const address = "file:///" + SchemaName
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// dropExternalReferences deletes each reference to another document, and reports whether there was one.
func dropExternalReferences(schema any) (dropped bool) {
	var children []any
	switch schema := schema.(type) {
	case []any:
		children = schema
	case map[string]any:
		for key, child := range schema {
			if address, isText := child.(string); isText && isExternalReference(key, address) {
				delete(schema, key)
				dropped = true
			}
			children = append(children, child)
		}
	}
	for _, child := range children {
		dropped = dropExternalReferences(child) || dropped
	}
	return dropped
}

func isExternalReference(keyword, address string) bool {
	switch keyword {
	case "$schema":
		return !strings.Contains(address, "json-schema.org/")
	case "$ref":
		return !strings.HasPrefix(address, "#")
	}
	return false
}

// Check validates values against the schema, and returns the violations sorted by path.
func (s *Schema) Check(values map[string]any) []Violation {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(values))
	if !ok {
		return nil
	}
	return slices.SortedFunc(slices.Values(violationsOf(invalid)), func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
}

func violationsOf(err *jsonschema.ValidationError) (violations []Violation) {
	below := func(key string) []string { return append(slices.Clone(err.InstanceLocation), key) }
	switch cause := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, inner := range err.Causes {
			violations = append(violations, violationsOf(inner)...)
		}
	case *kind.Required:
		for _, key := range cause.Missing {
			violations = append(violations, Violation{Path: below(key), Message: "is required", Absent: true})
		}
	case *kind.AdditionalProperties:
		for _, key := range cause.Properties {
			violations = append(violations, Violation{Path: below(key), Message: "is not allowed"})
		}
	case *kind.AnyOf, *kind.OneOf:
		const message = "must have one of the forms that the schema lists"
		violations = []Violation{{Path: err.InstanceLocation, Message: message, FailsAlternatives: true}}
	default:
		violations = []Violation{{Path: err.InstanceLocation, Message: describe(cause)}}
	}
	return violations
}

func describe(cause jsonschema.ErrorKind) string {
	switch cause := cause.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be of type %s, not %s", strings.Join(cause.Want, " or "), cause.Got)
	case *kind.Enum:
		return "must be one of " + listOf(cause.Want...)
	case *kind.Const:
		return "must be " + listOf(cause.Want)
	case *kind.Pattern:
		return "must match " + cause.Want
	case *kind.Format:
		return "must have the format " + cause.Want
	case *kind.Minimum:
		return "must be at least " + cause.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + cause.Want.RatString()
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", cause.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", cause.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have at least %d items", cause.Want)
	case *kind.FalseSchema, *kind.Not:
		return "is not allowed"
	}
	return fmt.Sprintf("does not meet the schema's %q", strings.Join(cause.KeywordPath(), "."))
}

func listOf(values ...any) string {
	text, _ := json.Marshal(values) // they were read as JSON
	return strings.ReplaceAll(string(text[1:len(text)-1]), `","`, `", "`)
}
