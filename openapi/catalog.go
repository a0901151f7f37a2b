// Package openapi says what a kind is: its schema and merge keys, its scope,
// and the names that kubectl knows it by. It holds no global state.
package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/schemas"
)

// Catalog holds the built-in kinds of one Kubernetes version, and the custom kinds that are
// added to it. Once filled, it is safe for concurrent use.
type Catalog struct {
	kubernetes schemas.Version
	// versions lists each kind's served API versions, the preferred one first.
	versions map[schema.GroupKind][]*Kind
	// schemaFiles lists the JSON Schemas by their file name, and fromFiles caches the kinds made from them.
	schemaFiles map[string][]schemaFile
	fromFiles   *kindsByName
	// disk is where Load reads. It is nil until Load is first called.
	disk files.Files
	// projects returns the embedded custom kinds. It is nil unless UseProjects was called.
	projects func() *Catalog
}

type kindsByName = lazy.Map[schema.GroupVersionKind, *Kind]

// NewCatalog returns a catalog with the built-in kinds of a Kubernetes version such as "1.34".
// An empty version means the latest.
func NewCatalog(kubernetesVersion string) (*Catalog, error) {
	minor, err := schemas.ParseVersion(kubernetesVersion)
	if err != nil {
		return nil, err
	}
	c := &Catalog{
		kubernetes:  minor,
		versions:    map[schema.GroupKind][]*Kind{},
		schemaFiles: map[string][]schemaFile{},
		fromFiles:   &kindsByName{},
	}
	for _, resource := range schemas.Resources() {
		if resource.ServedBy(int(minor)) {
			c.add(c.builtIn(resource))
		}
	}
	return c, nil
}

// add adds one version of a kind. It replaces an earlier custom one, but never a built-in one.
func (c *Catalog) add(kind *Kind) {
	versions := slices.Clone(c.versions[kind.GroupKind()])
	if i := slices.IndexFunc(versions, func(k *Kind) bool { return k.Version == kind.Version }); i < 0 {
		versions = append(versions, kind)
	} else if !versions[i].BuiltIn() {
		versions[i] = kind
	}
	slices.SortFunc(versions, func(a, b *Kind) int {
		return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
	})
	c.versions[kind.GroupKind()] = versions
}

// custom completes a kind whose schema is decoded on first use.
func (c *Catalog) custom(kind Kind, load func() (*crdVersion, error)) *Kind {
	kind.Singular = cmp.Or(kind.Singular, strings.ToLower(kind.Kind))
	kind.custom = sync.OnceValues(load)
	kind.schema = sync.OnceValue(func() Schema {
		definition, err := kind.custom()
		if err != nil {
			return Schema{}
		}
		return c.objectSchema(definition.Schema.OpenAPIV3Schema)
	})
	return &kind
}

func (c *Catalog) objectSchema(props *apiextensionsv1.JSONSchemaProps) Schema {
	return SchemaOf(define(props, c.reference("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"), true))
}

// AnyObject returns a schema with the fields that all kinds share, and one more field, such as spec,
// that accepts any value.
func (c *Catalog) AnyObject(field string) Schema {
	properties := map[string]apiextensionsv1.JSONSchemaProps{field: {}}
	return c.objectSchema(&apiextensionsv1.JSONSchemaProps{Type: "object", Properties: properties})
}

// Clone returns a catalog that can be added to without changing this one.
func (c *Catalog) Clone() *Catalog {
	clone := *c
	clone.versions = maps.Clone(c.versions)
	clone.schemaFiles = maps.Clone(c.schemaFiles)
	clone.fromFiles = &kindsByName{}
	return &clone
}

// KubernetesVersion returns the version of Kubernetes that the built-in kinds come from.
func (c *Catalog) KubernetesVersion() schemas.Version { return c.kubernetes }

// Lookup returns a served version of a kind, or nil.
func (c *Catalog) Lookup(kind schema.GroupVersionKind) *Kind {
	if served := inVersion(c.versions[kind.GroupKind()], kind.Version); served != nil {
		return served
	}
	if given := c.fromSchemaFile(kind); given != nil {
		return given
	}
	return inVersion(c.ProjectVersions(kind.GroupKind()), kind.Version)
}

func inVersion(versions []*Kind, name string) *Kind {
	for _, served := range versions {
		if served.Version == name {
			return served
		}
	}
	return nil
}

// Versions lists a kind's served versions, the preferred one first.
func (c *Catalog) Versions(kind schema.GroupKind) []*Kind { return slices.Clone(c.versions[kind]) }

// Kinds lists the preferred version of each kind, by group and name.
func (c *Catalog) Kinds() []*Kind {
	var kinds []*Kind
	for _, versions := range c.versions {
		if len(versions) > 0 {
			kinds = append(kinds, versions[0])
		}
	}
	slices.SortFunc(kinds, func(a, b *Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	return kinds
}

// Scope returns the scope of a kind, even if only another version of Kubernetes serves it.
func (c *Catalog) Scope(kind schema.GroupKind) Scope {
	if versions := c.versions[kind]; len(versions) > 0 {
		return versions[0].Scope
	}
	if versions := c.ProjectVersions(kind); len(versions) > 0 {
		return versions[0].Scope
	}
	for _, resource := range schemas.Resources() {
		inGroup := resource.Group == kind.Group || kind.Group == "extensions"
		if resource.Kind == kind.Kind && resource.First != 0 && inGroup {
			return scopeOf(resource.Namespaced)
		}
	}
	return UnknownScope
}
