package openapi

import (
	"cmp"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// CRD is the served versions of one CustomResourceDefinition. Catalogs that share a CRD share its decoded schemas.
type CRD struct {
	schema.GroupKind
	served []*Kind
}

// AddCRDs adds CustomResourceDefinitions. A later one replaces an earlier one.
func (c *Catalog) AddCRDs(crds ...*yaml.Node) {
	for _, crd := range crds {
		c.Add(c.ReadCRD(crd, func() *yaml.Node { return crd }))
	}
}

// ReadCRD reads the names and versions of a CustomResourceDefinition, and does not keep its nodes.
// When a version's schema is first needed, it calls reload for them.
func (c *Catalog) ReadCRD(n *yaml.Node, reload func() *yaml.Node) *CRD {
	spec := yamlnode.Get(n, "spec")
	var names apiextensionsv1.CustomResourceDefinitionNames
	yamlnode.Decode(yamlnode.Get(spec, "names"), &names) // errors in the CRD are reported when it is linted
	kind := Kind{
		GroupVersionKind: schema.GroupVersionKind{Group: yamlnode.TextAt(spec, "group"), Kind: names.Kind},
		Plural:           names.Plural,
		Singular:         names.Singular,
		ShortNames:       names.ShortNames,
		Categories:       names.Categories,
		Scope:            scopeOf(yamlnode.TextAt(spec, "scope") != string(apiextensionsv1.ClusterScoped)),
	}
	crd := &CRD{GroupKind: kind.GroupKind()}
	for i, version := range versionsOf(n) {
		if !yamlnode.IsTrue(yamlnode.Get(version, "served")) {
			continue
		}
		kind.Version = yamlnode.TextAt(version, "name")
		kind.Deprecation = ""
		if yamlnode.IsTrue(yamlnode.Get(version, "deprecated")) {
			usual := fmt.Sprintf("%s %s is deprecated", kind.GroupVersion(), kind.Kind)
			kind.Deprecation = cmp.Or(yamlnode.TextAt(version, "deprecationWarning"), usual)
		}
		crd.served = append(crd.served, c.custom(kind, func() (*crdVersion, error) {
			return decodeVersion(versionsOf(reload())[i])
		}))
	}
	return crd
}

func versionsOf(crd *yaml.Node) []*yaml.Node {
	return yamlnode.Items(yamlnode.Get(crd, "spec", "versions"))
}

// Add adds a CRD, which must have been read by a catalog of the same Kubernetes version.
// It replaces an earlier CRD of the same kind, but never a built-in kind.
func (c *Catalog) Add(crd *CRD) {
	earlier := c.versions[crd.GroupKind]
	if crd.Group == "" || crd.Kind == "" || len(earlier) > 0 && earlier[0].BuiltIn() {
		return
	}
	c.versions[crd.GroupKind] = []*Kind{}
	for _, kind := range crd.served {
		c.add(kind)
	}
}

func decodeVersion(n *yaml.Node) (*crdVersion, error) {
	version := &crdVersion{}
	for _, fault := range yamlnode.Decode(n, version) {
		if !fault.Unknown {
			return nil, fmt.Errorf("its CRD is malformed: %s", fault.Message)
		}
	}
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, errors.New("its CRD gives no schema")
	}
	return version, nil
}

// Defines reports whether the kind is known, even if no version of it is served.
func (c *Catalog) Defines(kind schema.GroupKind) bool { return c.versions[kind] != nil }
