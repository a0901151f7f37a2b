package schemas

import (
	_ "embed"
	"sort"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

var (
	// Each line has the fields of an apidata.CatalogKind, in their order.
	//go:embed data/catalog-kinds.tsv
	catalogKindTable string
	// Each line is a name and a schema as JSON, in which $ref names another line. Sorted by name.
	//go:embed data/catalog-definitions.tsv
	catalogDefinitionTable string

	catalogDefinitionLines = sync.OnceValue(func() []string { return linesOf(catalogDefinitionTable) })
	catalogDecoded         lazy.Map[string, *apiextensionsv1.JSONSchemaProps]
)

// CatalogKinds lists the custom kinds of the projects in projects.yaml.
// It serves package openapi; its types are internal.
func CatalogKinds() (kinds []apidata.CatalogKind) {
	for line := range strings.Lines(catalogKindTable) {
		c := strings.Split(strings.TrimSpace(line), "\t")
		kinds = append(kinds, apidata.CatalogKind{
			Group:      c[0],
			Kind:       c[1],
			Version:    c[2],
			Plural:     c[3],
			Singular:   c[4],
			ShortNames: listIn(c[5]),
			Categories: listIn(c[6]),
			Namespaced: c[7] == "Namespaced",
			HasStatus:  c[8] == "true",
			Deprecated: c[9] == "true",
			Definition: c[10],
			Project:    c[11],
		})
	}
	return kinds
}

// CatalogSchema decodes a kind's schema, with its references inlined. It serves package openapi.
func CatalogSchema(kind apidata.CatalogKind) *apiextensionsv1.JSONSchemaProps {
	return catalogDefinition(kind.Definition).DeepCopy()
}

// catalogDefinition decodes a line on first use. The result is shared, and must not be changed.
func catalogDefinition(name string) *apiextensionsv1.JSONSchemaProps {
	return catalogDecoded.Get(name, func(name string) *apiextensionsv1.JSONSchemaProps {
		lines := catalogDefinitionLines()
		line := lines[sort.SearchStrings(lines, name)]
		definition := mustDecode[apiextensionsv1.JSONSchemaProps](strings.TrimPrefix(line, name+"\t"))
		inlineReferences(definition)
		return definition
	})
}

func inlineReferences(s *apiextensionsv1.JSONSchemaProps) {
	if s == nil {
		return
	}
	if s.Ref != nil {
		*s = *catalogDefinition(*s.Ref)
		return
	}
	for name, property := range s.Properties {
		inlineReferences(&property)
		s.Properties[name] = property
	}
	for _, conditions := range [][]apiextensionsv1.JSONSchemaProps{s.AllOf, s.AnyOf, s.OneOf} {
		for i := range conditions {
			inlineReferences(&conditions[i])
		}
	}
	inlineReferences(s.Not)
	if s.Items != nil {
		inlineReferences(s.Items.Schema)
	}
	if s.AdditionalProperties != nil {
		inlineReferences(s.AdditionalProperties.Schema)
	}
}
