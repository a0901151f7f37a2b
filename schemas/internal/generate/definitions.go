package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-openapi/spec"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

// customDecoded gives the real type of the definitions that accept more than their OpenAPI type says.
var customDecoded = map[string]string{
	"io.k8s.apimachinery.pkg.api.resource.Quantity":   apidata.Quantity,
	"io.k8s.apimachinery.pkg.util.intstr.IntOrString": apidata.IntOrString,
	"io.k8s.apimachinery.pkg.runtime.RawExtension":    "",
	"io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1":   "",
}

var mentionsGate = regexp.MustCompile(`(?i)feature.?(gate|flag)|\balpha\b`)

// definitionTable returns one line for each range of Kubernetes versions in which a definition
// is the same, and the name of each kind's definition.
func definitionTable(checkouts []checkout) ([]string, map[schema.GroupVersionKind]string) {
	type run struct {
		first, last int
		text        string
	}
	runs := map[string][]run{}
	byKind := map[schema.GroupVersionKind]string{}
	var oldest spec.Definitions
	// A later version may add the +enum mark to a type that has long had its values.
	newest := enumsOf(checkouts[len(checkouts)-1])
	for _, c := range checkouts {
		swagger := readJSON[spec.Swagger](filepath.Join(c.dir, "api/openapi-spec/swagger.json")).Definitions
		if oldest == nil {
			oldest = swagger
		}
		withDefaults := version3Schemas(c)
		own := enumsOf(c)
		for name, source := range swagger {
			for _, kind := range kindsOf(source) {
				byKind[kind] = name
			}
			definition := define(name, source, withDefaults[name], oldest[name])
			for field, property := range definition.Properties {
				element := cmp.Or(property.Items, property.Values, property)
				element.Enum = enumOf(name, field, own, newest, unmarkedEnums)
			}
			text := string(must(json.Marshal(definition)))
			if n := len(runs[name]); n > 0 && runs[name][n-1].text == text && runs[name][n-1].last == c.minor-1 {
				runs[name][n-1].last = c.minor
			} else {
				runs[name] = append(runs[name], run{c.minor, c.minor, text})
			}
		}
	}
	var lines []string
	for name, each := range runs {
		for _, r := range each {
			lines = append(lines, fmt.Sprintf("%s\t%d\t%d\t%s", name, r.first, r.last, r.text))
		}
	}
	slices.Sort(lines)
	return lines, byKind
}

func kindsOf(source spec.Schema) (kinds []schema.GroupVersionKind) {
	text := must(json.Marshal(source.Extensions["x-kubernetes-group-version-kind"]))
	err := json.Unmarshal(text, &kinds)
	return must(kinds, err)
}

// version3Schemas reads the OpenAPI v3 documents, which alone have defaults.
func version3Schemas(c checkout) spec.Definitions {
	type document struct {
		Components struct{ Schemas spec.Definitions }
	}
	all := spec.Definitions{}
	for _, path := range must(filepath.Glob(filepath.Join(c.dir, "api/openapi-spec/v3/api*.json"))) {
		maps.Copy(all, readJSON[document](path).Components.Schemas)
	}
	return all
}

func define(name string, source, withDefaults, oldest spec.Schema) *apidata.Definition {
	if actual, ok := customDecoded[name]; ok {
		return &apidata.Definition{Type: actual}
	}
	definition := convert(source)
	for field, property := range definition.Properties {
		_, inOldest := oldest.Properties[field]
		property.MaybeGated = !inOldest || mentionsGate.MatchString(source.Properties[field].Description)
		// The documents also give each Go zero value as a default.
		value := must(json.Marshal(withDefaults.Properties[field].Default))
		if !slices.Contains([]string{"null", "{}", `""`, "0", "false"}, string(value)) {
			property.Default = value
		}
	}
	return definition
}

func convert(source spec.Schema) *apidata.Definition {
	definition := &apidata.Definition{
		Ref:        strings.TrimPrefix(source.Ref.String(), "#/definitions/"),
		Format:     source.Format,
		Required:   source.Required,
		MergeKeys:  mergeKeys(source.Extensions),
		Properties: map[string]*apidata.Definition{},
	}
	definition.PatchStrategy, _ = source.Extensions.GetString("x-kubernetes-patch-strategy")
	if len(source.Type) == 1 {
		definition.Type = source.Type[0]
	}
	if source.Items != nil {
		definition.Items = convert(*source.Items.Schema)
	}
	if source.AdditionalProperties != nil {
		definition.Values = convert(*source.AdditionalProperties.Schema)
	}
	for field, property := range source.Properties {
		definition.Properties[field] = convert(property)
	}
	return definition
}

func mergeKeys(extensions spec.Extensions) []string {
	patchKey, ok := extensions.GetString("x-kubernetes-patch-merge-key")
	if !ok {
		return nil
	}
	listKeys, _ := extensions.GetStringSlice("x-kubernetes-list-map-keys")
	if slices.Contains(listKeys, patchKey) {
		return listKeys // a port is its number and its protocol
	}
	return []string{patchKey}
}
