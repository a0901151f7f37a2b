package complete

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/openapi"
)

// toolFile is a file that a tool decodes into a Go type, and for which it publishes no schema.
type toolFile struct {
	names  []string
	types  []typeMeta
	goType reflect.Type
}

var toolFiles = []toolFile{
	{
		names: manifest.KustomizationNames,
		types: []typeMeta{
			{types.KustomizationVersion, types.KustomizationKind},
			{types.ComponentVersion, types.ComponentKind},
		},
		goType: reflect.TypeFor[types.Kustomization](),
	},
	{
		names:  []string{charts.MetadataName},
		types:  []typeMeta{{apiVersion: chart.APIVersionV2}, {apiVersion: chart.APIVersionV1}},
		goType: reflect.TypeFor[chart.Metadata](),
	},
}

// toolEnums lists the allowed values of some fields of those Go types, by the Go field's name.
var toolEnums = map[string][]string{
	"Behavior":      {"create", "merge", "replace"},
	"BuildMetadata": types.BuildMetadataOptions,
	"ValuesMerge":   {"merge", "override", "replace"},
	"Order":         {string(types.FIFOSortOrder), string(types.LegacySortOrder)},
}

// toolFileOf recognises a tool's file by its apiVersion and kind, or by its name. The name does not count if the
// apiVersion belongs to something else, such as Flux's Kustomization. It returns nil for any other file.
func toolFileOf(name string, t typeMeta) *toolFile {
	for i, tool := range toolFiles {
		hasVersion := slices.ContainsFunc(tool.types, func(own typeMeta) bool { return own.apiVersion == t.apiVersion })
		isNamed := slices.Contains(tool.names, name) && (hasVersion || t.apiVersion == "")
		if isNamed || t.isWhole() && slices.Contains(tool.types, t) {
			return &toolFiles[i]
		}
	}
	return nil
}

func (f *toolFile) schema() openapi.Schema { return openapi.SchemaOf(definitionOf(f.goType, nil)) }

var typesOfKinds = map[reflect.Kind]string{
	reflect.String: "string",
	reflect.Bool:   "boolean",
	reflect.Int:    "integer",
	reflect.Int64:  "integer",
}

// definitionOf describes a Go type as package json reads it.
func definitionOf(t reflect.Type, enum []string) *apidata.Definition {
	switch t.Kind() {
	case reflect.Pointer:
		return definitionOf(t.Elem(), enum)
	case reflect.Slice:
		return &apidata.Definition{Type: "array", Items: definitionOf(t.Elem(), enum)}
	case reflect.Map:
		return &apidata.Definition{Type: "object", Values: definitionOf(t.Elem(), enum)}
	case reflect.Struct:
		resolve := sync.OnceValue(func() *apidata.Definition { return structOf(t) })
		return &apidata.Definition{Ref: t.Name(), Resolve: resolve}
	}
	return &apidata.Definition{Type: typesOfKinds[t.Kind()], Enum: enum}
}

func structOf(t reflect.Type) *apidata.Definition {
	object := &apidata.Definition{Type: "object", Properties: map[string]*apidata.Definition{}}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			object.Properties[name] = definitionOf(field.Type, toolEnums[field.Name])
		}
	}
	return object
}
