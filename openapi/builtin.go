package openapi

import (
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/schemas"
)

func (c *Catalog) builtIn(resource *apidata.Resource) *Kind {
	kind := &Kind{
		GroupVersionKind: schema.GroupVersionKind{
			Group:   resource.Group,
			Version: resource.Version,
			Kind:    resource.Kind,
		},
		Plural:     resource.Plural,
		Singular:   strings.ToLower(resource.Kind),
		ShortNames: resource.ShortNames,
		Categories: resource.Categories,
		Scope:      scopeOf(resource.Namespaced),
		schema:     sync.OnceValue(func() Schema { return SchemaOf(c.reference(resource.Definition)) }),
	}
	if resource.Deprecated != 0 && resource.Deprecated <= int(c.kubernetes) {
		const message = "%s %s is deprecated in v1.%d+"
		kind.Deprecation = fmt.Sprintf(message, kind.GroupVersion(), kind.Kind, resource.Deprecated)
		if resource.Removed != 0 {
			kind.Deprecation += fmt.Sprintf(", unavailable in v1.%d+", resource.Removed)
		}
		if replacement := c.replacementOf(resource); replacement != "" {
			kind.Deprecation += "; use " + replacement
		}
	}
	return kind
}

// replacementOf returns what Kubernetes advises in place of a deprecated resource. If the catalog's Kubernetes
// does not serve that yet, it returns another API version of the kind that is served and not deprecated.
func (c *Catalog) replacementOf(old *apidata.Resource) (replacement string) {
	if old.Replacement == "" {
		return ""
	}
	minor := int(c.kubernetes)
	for _, r := range schemas.Resources() {
		if !r.ServedBy(minor) {
			continue
		}
		name := schema.GroupVersion{Group: r.Group, Version: r.Version}.String() + " " + r.Kind
		if name == old.Replacement {
			return name
		}
		if r.Group == old.Group && r.Kind == old.Kind && (r.Deprecated == 0 || r.Deprecated > minor) {
			replacement = name
		}
	}
	return replacement
}

// reference returns a reference to a built-in definition, which is decoded on first use.
func (c *Catalog) reference(name string) *apidata.Definition {
	resolve := func() *apidata.Definition { return c.kubernetes.Definition(name) }
	return &apidata.Definition{Ref: name, Resolve: sync.OnceValue(resolve)}
}
