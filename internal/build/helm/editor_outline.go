package helm

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/samples"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// outline describes a release's values as a schema, from its templates, its defaults and its values.schema.json.
type outline struct {
	*samples.Set
	// withUnread also lists the keys that no template reads.
	withUnread bool
}

// maxOutlineDepth ends a schema that refers to itself.
const maxOutlineDepth = 32

// field returns the schema of the value at a path. What is below it is worked out on first use.
func (o outline) field(path []string) *apidata.Definition {
	if len(path) > maxOutlineDepth {
		return nil
	}
	field := &apidata.Definition{Resolve: sync.OnceValue(func() *apidata.Definition { return o.shape(path) })}
	// Any other default may be a secret.
	if value := o.DefaultAt(path); value != nil && value.Tag == yamlnode.BoolTag {
		field.Default = yamlnode.AppendJSON(nil, value)
	}
	return field
}

// shape returns the type and the keys of the value at a path.
func (o outline) shape(path []string) *apidata.Definition {
	below := func(key string) []string { return append(slices.Clip(path), key) }
	shape := &apidata.Definition{Properties: map[string]*apidata.Definition{}}
	fallback := o.DefaultAt(path)
	if each := below(reads.AnyKey); yamlnode.IsList(fallback) || len(o.Reads.At(each))+len(o.SchemasAt(each)) > 0 {
		shape.Values = o.field(each)
	}
	keys := yamlnode.Keys(fallback)
	for i, part := range o.SchemasAt(path) {
		if i == 0 { // the others may hold only on some condition
			shape.Required = part.Required
		}
		keys = slices.AppendSeq(keys, maps.Keys(part.Properties))
		addKeywords(shape, part)
	}
	for _, v := range o.Reads.At(path) {
		keys = slices.AppendSeq(keys, maps.Keys(v.Keys))
		if v.IsCondition {
			shape.Type = "boolean"
		}
	}
	for _, key := range keys {
		if o.withUnread || o.Reads.Reach(below(key)) == reads.Read {
			shape.Properties[key] = o.field(below(key))
		}
	}
	switch {
	case len(shape.Properties) > 0:
		shape.Type = "object"
	case shape.Type == "" && yamlnode.IsNull(fallback) && o.IsOnlyTested(path):
		shape.Type = "boolean"
	case shape.Type == "":
		shape.Type = typeOf(fallback)
	}
	return shape
}

// addKeywords copies the description, the type and the enum of a subschema into a shape.
func addKeywords(shape *apidata.Definition, part *jsonschema.Schema) {
	if shape.Description == "" {
		shape.Description = part.Description
	}
	if shape.Type == "" && part.Types != nil {
		types := slices.DeleteFunc(part.Types.ToStrings(), func(t string) bool { return t == "null" })
		if len(types) == 1 {
			shape.Type = types[0]
		}
	}
	if part.Enum == nil {
		return
	}
	for _, value := range part.Enum.Values {
		if text, isText := value.(string); isText {
			shape.Enum = append(shape.Enum, text)
		} else if literal, err := json.Marshal(value); err == nil && value != nil {
			shape.Literals = append(shape.Literals, string(literal))
		}
	}
}

var typesOfTags = map[string]string{
	yamlnode.StringTag: "string",
	yamlnode.BoolTag:   "boolean",
	yamlnode.IntTag:    "integer",
	yamlnode.FloatTag:  "number",
}

// typeOf returns the JSON type of a default, or "" if it is absent or null.
func typeOf(n *yaml.Node) string {
	switch {
	case n == nil:
		return ""
	case yamlnode.IsMapping(n):
		return "object"
	case yamlnode.IsList(n):
		return "array"
	}
	return typesOfTags[n.Tag]
}
