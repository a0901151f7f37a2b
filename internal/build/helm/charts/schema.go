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
	// Partial says that it refers to other documents, which are taken to allow anything.
	Partial bool

	compiled *jsonschema.Schema
}

// Breach is a value that a schema does not allow.
type Breach struct {
	// Path leads to the value, with a list's index as its number.
	Path []string
	// Message follows the value's name, and never quotes the value.
	Message string
	// Absent says that the value is required and missing.
	Absent bool
	// OfForm says that the value fits none of several schemas, which may be for want of a key.
	OfForm bool
}

func (c *Chart) compileSchema() (*Schema, error) {
	file := c.Files[SchemaName]
	if file == nil {
		return nil, nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(file.Source.Text))
	if err != nil {
		return nil, &Fault{File: file, Message: SchemaName + " is not JSON"}
	}
	schema := &Schema{}
	schema.compiled, err = compile(document)
	if _, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		schema.Partial = dropOuterReferences(document)
		schema.compiled, err = compile(document)
	}
	if err != nil {
		return nil, &Fault{File: file, Message: SchemaName + " is no valid JSON Schema, or refers to a part that it lacks"}
	}
	return schema, nil
}

// compile has a loader of no scheme at all, so that it reads nothing.
func compile(document any) (*jsonschema.Schema, error) {
	const address = "file:///" + SchemaName
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

func dropOuterReferences(schema any) (dropped bool) {
	var children []any
	switch schema := schema.(type) {
	case []any:
		children = schema
	case map[string]any:
		for key, child := range schema {
			address, isText := child.(string)
			if isText && (key == "$schema" && !strings.Contains(address, "json-schema.org/") || key == "$ref" && !strings.HasPrefix(address, "#")) {
				delete(schema, key)
				dropped = true
			}
			children = append(children, child)
		}
	}
	for _, child := range children {
		dropped = dropOuterReferences(child) || dropped
	}
	return dropped
}

// Check gives the breaches in a fixed order.
func (s *Schema) Check(values map[string]any) []Breach {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(values))
	if !ok {
		return nil
	}
	return slices.SortedFunc(slices.Values(breachesOf(invalid)), func(a, b Breach) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
}

func breachesOf(err *jsonschema.ValidationError) (breaches []Breach) {
	below := func(key string) []string { return append(slices.Clone(err.InstanceLocation), key) }
	switch cause := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, inner := range err.Causes {
			breaches = append(breaches, breachesOf(inner)...)
		}
	case *kind.Required:
		for _, key := range cause.Missing {
			breaches = append(breaches, Breach{Path: below(key), Message: "is required", Absent: true})
		}
	case *kind.AdditionalProperties:
		for _, key := range cause.Properties {
			breaches = append(breaches, Breach{Path: below(key), Message: "is not allowed"})
		}
	case *kind.AnyOf, *kind.OneOf:
		breaches = []Breach{{Path: err.InstanceLocation, Message: "must have one of the forms that the schema lists", OfForm: true}}
	default:
		breaches = []Breach{{Path: err.InstanceLocation, Message: describe(cause)}}
	}
	return breaches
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
