package openapi

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-openapi/spec"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const kindExtension = "x-kubernetes-group-version-kind"

// document is the outline of an OpenAPI v2 or v3 document, or of a JSON Schema
// with definitions. A cluster's document has thousands of schemas and a run uses
// few, so each stays text until it is passed to decodeSchema.
type document struct {
	Swagger, OpenAPI string
	Paths            map[string]struct{ Post, Put spec.VendorExtensible }
	Definitions      map[string]json.RawMessage
	Defs             map[string]json.RawMessage `json:"$defs"`
	Components       struct{ Schemas map[string]json.RawMessage }
}

// asOpenAPI parses an OpenAPI document that describes kinds. It returns nil for any other text.
func asOpenAPI(text []byte) *document {
	var d document
	if !bytes.Contains(text, []byte(`"`+kindExtension+`"`)) || json.Unmarshal(text, &d) != nil {
		return nil
	}
	if d.Swagger == "" && d.OpenAPI == "" {
		return nil
	}
	return &d
}

func (d *document) schemas() map[string]json.RawMessage {
	switch {
	case d.Defs != nil:
		return d.Defs
	case d.Definitions != nil:
		return d.Definitions
	}
	return d.Components.Schemas
}

// routes returns the URL path at which each kind is created, and the kinds that have a status subresource.
func (d *document) routes() (map[schema.GroupVersionKind]string, map[schema.GroupVersionKind]bool) {
	collections := map[schema.GroupVersionKind]string{}
	withStatus := map[schema.GroupVersionKind]bool{}
	for route, operations := range d.Paths {
		if !strings.Contains(route, "{name}") {
			kind := kindOfOperation(operations.Post)
			collections[kind] = max(collections[kind], route)
		} else if strings.HasSuffix(route, "/status") {
			withStatus[kindOfOperation(operations.Put)] = true
		}
	}
	return collections, withStatus
}

func kindOfOperation(operation spec.VendorExtensible) (kind schema.GroupVersionKind) {
	_ = recode(operation.Extensions[kindExtension], &kind) // an operation that names no kind is of no interest
	return kind
}

// addOpenAPI adds the kinds of a document, and returns how many it describes.
func (c *Catalog) addOpenAPI(d *document, file schemaFile) (added int) {
	collections, withStatus := d.routes()
	definitions := d.schemas()
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		var marked struct {
			Kinds []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
		}
		if json.Unmarshal(definitions[name], &marked) != nil || len(marked.Kinds) != 1 {
			continue
		}
		added++
		kind := Kind{GroupVersionKind: marked.Kinds[0]}
		if route := collections[kind.GroupVersionKind]; route != "" {
			kind.Plural = path.Base(route)
			kind.Scope = scopeOf(strings.Contains(route, "{namespace}"))
		} else if strings.HasSuffix(kind.Kind, "List") || strings.HasPrefix(name, "io.k8s.api") {
			continue
		}
		kind.LacksRules = d.Swagger != ""
		c.add(c.custom(kind, func() (*crdVersion, error) {
			documents := map[string]*document{file.path: d}
			inliner := inliner{from: file.from, documents: documents, withoutRules: kind.LacksRules}
			return inliner.version(definitions[name], file.path, withStatus[kind.GroupVersionKind])
		}))
	}
	return added
}
