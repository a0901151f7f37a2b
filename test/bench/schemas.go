//go:build bench && unix

package main

import (
	"encoding/json"
	"os"
	"path"
	"strings"
)

// schemaLocation is how kubeconform finds the files of writeSchemas.
const schemaLocation = "{{.ResourceKind}}{{.KindSuffix}}.json"

// jsonSchema is the part of Kubernetes' definitions that validates.
type jsonSchema struct {
	Ref        string                 `json:"$ref,omitempty"`
	Type       string                 `json:"type,omitempty"`
	AnyOf      []*jsonSchema          `json:"anyOf,omitempty"`
	Required   []string               `json:"required,omitempty"`
	Properties map[string]*jsonSchema `json:"properties,omitempty"`
	Items      *jsonSchema            `json:"items,omitempty"`
	Additional *jsonSchema            `json:"additionalProperties,omitempty"`
}

type definition struct {
	jsonSchema
	Kinds []struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
}

type swagger struct{ Definitions map[string]definition }

// writeSchemas gives each kind of the workload a strict schema in one file, the form that kubeconform uses by default.
func writeSchemas(swaggerFile string) error {
	data, err := os.ReadFile(swaggerFile)
	if err != nil {
		return err
	}
	var api swagger
	if err := json.Unmarshal(data, &api); err != nil {
		return err
	}
	for _, d := range api.Definitions {
		for _, k := range d.Kinds {
			if !strings.Contains(app, "apiVersion: "+path.Join(k.Group, k.Version)+"\nkind: "+k.Kind+"\n") {
				continue
			}
			schema, err := json.Marshal(api.inline(&d.jsonSchema))
			if err != nil {
				return err
			}
			group, _, _ := strings.Cut(k.Group, ".")
			name := strings.ReplaceAll(path.Join(strings.ToLower(k.Kind), group, k.Version), "/", "-")
			if err := os.WriteFile(name+".json", schema, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

func (api swagger) inline(s *jsonSchema) *jsonSchema {
	switch {
	case s == nil:
		return nil
	case strings.HasSuffix(s.Ref, ".IntOrString"), strings.HasSuffix(s.Ref, ".Quantity"):
		return &jsonSchema{AnyOf: []*jsonSchema{{Type: "string"}, {Type: "number"}}}
	case s.Ref != "":
		target := api.Definitions[path.Base(s.Ref)]
		return api.inline(&target.jsonSchema)
	}
	inlined := &jsonSchema{
		Type:       s.Type,
		Required:   s.Required,
		Items:      api.inline(s.Items),
		Additional: api.inline(s.Additional),
	}
	if s.Properties != nil {
		inlined.Properties = map[string]*jsonSchema{}
		inlined.Additional = closed
		for name, property := range s.Properties {
			inlined.Properties[name] = api.inline(property)
		}
	}
	return inlined
}

// closed admits nothing.
var closed = &jsonSchema{}

// MarshalJSON writes closed as false.
func (s *jsonSchema) MarshalJSON() ([]byte, error) {
	if s == closed {
		return []byte("false"), nil
	}
	type plain jsonSchema
	return json.Marshal((*plain)(s))
}
