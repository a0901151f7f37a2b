package openapi

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Scope says whether a kind's objects live in a namespace.
type Scope int

// The scopes. A kind that comes from a JSON Schema has UnknownScope.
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
	// LacksRules is set if the schema comes from a source that leaves out the CRD's CEL rules.
	LacksRules bool

	project string
	schema  func() Schema
	custom  func() (*crdVersion, error)
}

type crdVersion = apiextensionsv1.CustomResourceDefinitionVersion

// newVersion wraps a schema that does not come from a CRD as the version of a CRD.
func newVersion(root *apiextensionsv1.JSONSchemaProps, withStatus bool) *crdVersion {
	version := &crdVersion{Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}}
	if withStatus {
		version.Subresources = &apiextensionsv1.CustomResourceSubresources{
			Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
		}
	}
	return version
}

// Schema returns the kind's structure. A nil Kind has the zero Schema.
func (k *Kind) Schema() Schema {
	if k == nil {
		return Schema{}
	}
	return k.schema()
}

// BuiltIn reports whether the kind is part of Kubernetes itself.
func (k *Kind) BuiltIn() bool { return k != nil && k.custom == nil }

// Definition returns a custom kind's version as its CRD gives it, decoded on first
// use. It returns nil for a built-in kind.
func (k *Kind) Definition() (*apiextensionsv1.CustomResourceDefinitionVersion, error) {
	if k.BuiltIn() {
		return nil, nil
	}
	return k.custom()
}

func scopeOf(namespaced bool) Scope {
	if namespaced {
		return Namespaced
	}
	return ClusterScoped
}
