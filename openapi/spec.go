package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-openapi/spec"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

// OpenAPI returns the kind's schema in go-openapi's model, with its references
// inlined. Each call makes a new one, which the caller may change.
//
// A custom kind's schema has all that its CRD says, CEL rules included. A built-in
// kind's has types, formats, required fields, defaults and merge keys, but no
// descriptions. Where a type contains itself, the inner one accepts any value.
func (k *Kind) OpenAPI() (*spec.Schema, error) {
	root, err := k.openAPI()
	if err != nil {
		return nil, fmt.Errorf("no schema for %s %s: %w", k.GroupVersion(), k.Kind, err)
	}
	root.AddExtension(kindExtension, []any{keywords{"group": k.Group, "version": k.Version, "kind": k.Kind}})
	return root, nil
}

func (k *Kind) openAPI() (*spec.Schema, error) {
	if k.BuiltIn() {
		return expand(k.Schema(), nil), nil
	}
	version, err := k.Definition()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(version.Schema.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	return decodeSchema(text)
}

// expand turns the compact form of a built-in type back into OpenAPI.
// Within lists the names of the enclosing types, to cut cycles.
func expand(s Schema, within []string) *spec.Schema {
	if name := s.Name(); name != "" {
		if slices.Contains(within, name) {
			return ofType("")
		}
		within = append(within, name)
	}
	expanded := ofType(s.Type())
	expanded.Format = cmp.Or(s.Format(), s.shape.Format)
	expanded.Required = slices.Clone(s.shape.Required)
	if value := s.Default(); value != nil {
		_ = kubejson.Unmarshal(value, &expanded.Default) // it was valid JSON when the definition was decoded
	}
	addMergeExtensions(expanded, s)
	for name, property := range s.shape.Properties {
		expanded.SetProperty(name, *expand(SchemaOf(property), within))
	}
	if s.shape.Items != nil {
		expanded.Items = &spec.SchemaOrArray{Schema: expand(s.Element(), within)}
	}
	if s.shape.Values != nil {
		expanded.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: expand(s.Element(), within)}
	}
	return expanded
}

// ofType returns the OpenAPI schema for a value of Schema.Type.
func ofType(name string) *spec.Schema {
	typed := func(name string) spec.Schema { return *new(spec.Schema).Typed(name, "") }
	var s spec.Schema
	switch name {
	case "":
		s.AddExtension("x-kubernetes-preserve-unknown-fields", true)
	case apidata.IntOrString:
		s.AnyOf = []spec.Schema{typed("integer"), typed("string")}
		s.AddExtension("x-kubernetes-int-or-string", true)
	case apidata.Quantity:
		s.AnyOf = []spec.Schema{typed("number"), typed("string")}
	default:
		s = typed(name)
	}
	return &s
}

func addMergeExtensions(to *spec.Schema, s Schema) {
	if strategy := s.PatchStrategy(); strategy != "" {
		to.AddExtension("x-kubernetes-patch-strategy", strategy)
	}
	keys := s.MergeKeys()
	if len(keys) > 0 {
		to.AddExtension("x-kubernetes-patch-merge-key", keys[0])
	}
	if len(keys) > 1 {
		// Extensions.GetStringSlice wants a list as JSON decodes it.
		var list []any
		for _, key := range keys {
			list = append(list, key)
		}
		to.AddExtension("x-kubernetes-list-type", "map")
		to.AddExtension("x-kubernetes-list-map-keys", list)
	}
}
