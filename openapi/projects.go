package openapi

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/schemas"
)

// UseProjects lets the catalog fall back on the embedded kinds of popular
// projects, such as Flux and cert-manager. Lookup, Scope and Resolve search them
// last. A cluster need not have them, so Defines, Versions, Kinds and RESTMapper
// leave them out. Nothing is read until a kind or name is found nowhere else.
func (c *Catalog) UseProjects() {
	c.projects = sync.OnceValue(func() *Catalog {
		projects := &Catalog{kubernetes: c.kubernetes, versions: map[schema.GroupKind][]*Kind{}}
		for _, record := range schemas.CatalogKinds() {
			projects.addProjectKind(record)
		}
		for _, versions := range projects.versions {
			recommendPreferred(versions)
		}
		return projects
	})
}

// recommendPreferred adds the preferred version to the deprecation warnings of the other versions.
func recommendPreferred(versions []*Kind) {
	for _, kind := range versions[1:] {
		if kind.Deprecation != "" && versions[0].Deprecation == "" {
			kind.Deprecation += "; use " + versions[0].GroupVersion().String()
		}
	}
}

func (c *Catalog) addProjectKind(record apidata.CatalogKind) {
	kind := Kind{
		GroupVersionKind: schema.GroupVersionKind{Group: record.Group, Version: record.Version, Kind: record.Kind},
		Plural:           record.Plural,
		Singular:         record.Singular,
		ShortNames:       record.ShortNames,
		Categories:       record.Categories,
		Scope:            scopeOf(record.Namespaced),
		LacksRules:       true,
		project:          record.Project,
	}
	if record.Deprecated {
		kind.Deprecation = fmt.Sprintf("%s %s is deprecated in %s", kind.GroupVersion(), kind.Kind, record.Project)
	}
	c.add(c.custom(kind, func() (*crdVersion, error) {
		version := newVersion(schemas.CatalogSchema(record), record.HasStatus)
		version.Name = record.Version
		version.Served = true
		version.Deprecated = record.Deprecated
		return version, nil
	}))
}

// Project returns the name and version of the project that an embedded custom kind comes
// from, such as "cert-manager v1.21.3". It returns "" for any other kind, and for nil.
func (k *Kind) Project() string {
	if k == nil {
		return ""
	}
	return k.project
}

// ProjectKind is like Lookup, but searches only the embedded projects, even if an added CRD overrides the kind.
func (c *Catalog) ProjectKind(kind schema.GroupVersionKind) *Kind {
	if c.projects == nil {
		return nil
	}
	return inVersion(c.projects().Versions(kind.GroupKind()), kind.Version)
}

// ProjectVersions is like Versions for the embedded projects. It is empty for a kind that the catalog Defines.
func (c *Catalog) ProjectVersions(kind schema.GroupKind) []*Kind {
	if c.projects == nil || c.Defines(kind) {
		return nil
	}
	return c.projects().Versions(kind)
}

// ProjectKinds is like Kinds for the embedded projects, without the kinds that the catalog Defines.
func (c *Catalog) ProjectKinds() []*Kind {
	if c.projects == nil {
		return nil
	}
	return slices.DeleteFunc(c.projects().Kinds(), func(kind *Kind) bool { return c.Defines(kind.GroupKind()) })
}
