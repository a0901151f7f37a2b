// Package openapi says what a kind is: its schema and merge keys, its scope,
// and the names that kubectl knows it by. It holds no global state.
package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/schemas"
)

// Scope says whether a kind's objects live in a namespace.
type Scope int

// The scopes. A JSON Schema does not say which its kind has.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterScoped
)

// Kind is one served version of a kind.
type Kind struct {
	schema.GroupVersionKind
	Plural, Singular       string
	ShortNames, Categories []string
	Scope                  Scope
	// Deprecation is the server's warning about this version, if it has one.
	Deprecation string
	// LacksRules says that the source of the schema leaves out the CRD's CEL rules.
	LacksRules bool

	project string
	schema  func() Schema
	custom  func() (*crdVersion, error)
}

type crdVersion = apiextensionsv1.CustomResourceDefinitionVersion

// newVersion is the version of a CRD that would have a schema from elsewhere.
func newVersion(root *apiextensionsv1.JSONSchemaProps, withStatus bool) *crdVersion {
	version := &crdVersion{Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}}
	if withStatus {
		version.Subresources = &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}}
	}
	return version
}

// Schema is the kind's structure. A nil Kind has the zero Schema.
func (k *Kind) Schema() Schema {
	if k == nil {
		return Schema{}
	}
	return k.schema()
}

// BuiltIn reports whether the kind is part of Kubernetes itself.
func (k *Kind) BuiltIn() bool { return k != nil && k.custom == nil }

// Definition is a custom kind's version as its CRD gives it, decoded on first
// use. It is nil for a built-in kind.
func (k *Kind) Definition() (*apiextensionsv1.CustomResourceDefinitionVersion, error) {
	if k.BuiltIn() {
		return nil, nil
	}
	return k.custom()
}

// Catalog has the kinds of one Kubernetes release, and the custom ones added to
// it. Once filled, it is safe for concurrent use.
type Catalog struct {
	version schemas.Version
	// versions has each kind's served versions, the preferred one first.
	versions map[schema.GroupKind][]*Kind
	// schemaFiles has the JSON Schemas by their file name, and fromFiles those in use.
	schemaFiles map[string][]schemaFile
	fromFiles   *kindsByName
	// disk is where Load reads. It is nil until then.
	disk files.Files
	// projects has the embedded custom kinds. It is nil unless UseProjects was called.
	projects func() *Catalog
}

type kindsByName = lazy.Map[schema.GroupVersionKind, *Kind]

// NewCatalog has the built-in kinds of a release such as "1.34". Empty means the latest.
func NewCatalog(kubernetesVersion string) (*Catalog, error) {
	release, err := schemas.ParseVersion(kubernetesVersion)
	if err != nil {
		return nil, err
	}
	c := &Catalog{version: release, versions: map[schema.GroupKind][]*Kind{}, schemaFiles: map[string][]schemaFile{}, fromFiles: &kindsByName{}}
	for _, resource := range schemas.Resources() {
		if resource.ServedBy(int(release)) {
			c.add(c.builtIn(resource))
		}
	}
	return c, nil
}

func (c *Catalog) builtIn(resource *apidata.Resource) *Kind {
	kind := &Kind{
		GroupVersionKind: schema.GroupVersionKind{Group: resource.Group, Version: resource.Version, Kind: resource.Kind},
		Plural:           resource.Plural, Singular: strings.ToLower(resource.Kind),
		ShortNames: resource.ShortNames, Categories: resource.Categories, Scope: scopeOf(resource.Namespaced),
		schema: sync.OnceValue(func() Schema { return newSchema(c.reference(resource.Definition)) }),
	}
	if resource.Deprecated != 0 && resource.Deprecated <= int(c.version) {
		kind.Deprecation = fmt.Sprintf("%s %s is deprecated in v1.%d+", kind.GroupVersion(), kind.Kind, resource.Deprecated)
		if resource.Removed != 0 {
			kind.Deprecation += fmt.Sprintf(", unavailable in v1.%d+", resource.Removed)
		}
		if replacement := c.replacementOf(resource); replacement != "" {
			kind.Deprecation += "; use " + replacement
		}
	}
	return kind
}

// replacementOf is upstream's advice for a deprecated resource. Where that names a version
// of a later release, it is another version of the kind that is served and not deprecated.
func (c *Catalog) replacementOf(old *apidata.Resource) (replacement string) {
	if old.Replacement == "" {
		return ""
	}
	release := int(c.version)
	for _, r := range schemas.Resources() {
		if !r.ServedBy(release) {
			continue
		}
		name := schema.GroupVersion{Group: r.Group, Version: r.Version}.String() + " " + r.Kind
		if name == old.Replacement {
			return name
		}
		if r.Group == old.Group && r.Kind == old.Kind && (r.Deprecated == 0 || r.Deprecated > release) {
			replacement = name
		}
	}
	return replacement
}

func (c *Catalog) reference(name string) *apidata.Definition {
	return &apidata.Definition{Ref: name, Resolve: sync.OnceValue(func() *apidata.Definition { return c.version.Definition(name) })}
}

func scopeOf(namespaced bool) Scope {
	if namespaced {
		return Namespaced
	}
	return ClusterScoped
}

// add puts a kind in, in place of an earlier custom one. A built-in kind always stays.
func (c *Catalog) add(kind *Kind) {
	versions := slices.Clone(c.versions[kind.GroupKind()])
	if i := slices.IndexFunc(versions, func(k *Kind) bool { return k.Version == kind.Version }); i < 0 {
		versions = append(versions, kind)
	} else if !versions[i].BuiltIn() {
		versions[i] = kind
	}
	slices.SortFunc(versions, func(a, b *Kind) int { return version.CompareKubeAwareVersionStrings(b.Version, a.Version) })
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
	return newSchema(define(props, c.reference("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"), true))
}

// AnyObject has the fields that all kinds share, and one more that takes any value, such as spec.
func (c *Catalog) AnyObject(field string) Schema {
	properties := map[string]apiextensionsv1.JSONSchemaProps{field: {}}
	return c.objectSchema(&apiextensionsv1.JSONSchemaProps{Type: "object", Properties: properties})
}

// Clone returns a catalog that can be added to without changing this one.
func (c *Catalog) Clone() *Catalog {
	clone := *c
	clone.versions, clone.schemaFiles, clone.fromFiles = maps.Clone(c.versions), maps.Clone(c.schemaFiles), &kindsByName{}
	return &clone
}

// KubernetesVersion is the Kubernetes release that the built-in kinds are of.
func (c *Catalog) KubernetesVersion() schemas.Version { return c.version }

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
	slices.SortFunc(kinds, func(a, b *Kind) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind)) })
	return kinds
}

// Scope is that of a kind in any version, including those of other releases.
func (c *Catalog) Scope(kind schema.GroupKind) Scope {
	if versions := c.versions[kind]; len(versions) > 0 {
		return versions[0].Scope
	}
	if versions := c.ProjectVersions(kind); len(versions) > 0 {
		return versions[0].Scope
	}
	for _, resource := range schemas.Resources() {
		if resource.Kind == kind.Kind && resource.First != 0 && (resource.Group == kind.Group || kind.Group == "extensions") {
			return scopeOf(resource.Namespaced)
		}
	}
	return UnknownScope
}
