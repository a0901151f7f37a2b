// Package apidata defines the record types of the embedded API data, which the
// generator writes and package openapi reads.
package apidata

import "encoding/json"

// The values of Definition.Type beyond those of JSON Schema.
const (
	IntOrString = "int-or-string"
	Quantity    = "quantity"
)

// Definition is the structure of one type or field. Without Type and Ref, it
// accepts any value.
type Definition struct {
	Ref        string                 `json:"ref,omitempty"`
	Type       string                 `json:"type,omitempty"`
	Format     string                 `json:"format,omitempty"`
	Properties map[string]*Definition `json:"properties,omitempty"`
	Required   []string               `json:"required,omitempty"`
	Items      *Definition            `json:"items,omitempty"`
	Values     *Definition            `json:"values,omitempty"`
	Default    json.RawMessage        `json:"default,omitempty"`

	PatchStrategy string   `json:"patchStrategy,omitempty"`
	MergeKeys     []string `json:"mergeKeys,omitempty"`

	// MaybeGated marks a field that a feature gate may switch off.
	MaybeGated bool `json:"maybeGated,omitempty"`
	// Open marks an object that keeps fields it does not declare.
	Open bool `json:"open,omitempty"`

	// Enum lists the strings that the field allows, if it is an enum. Literals lists its other allowed values, as JSON.
	Enum     []string `json:"enum,omitempty"`
	Literals []string `json:"-"`
	// Description is empty for a built-in kind.
	Description string `json:"-"`

	// Resolve finds the definition that Ref names.
	Resolve func() *Definition `json:"-"`
}

// Resource is one API version of a built-in kind. Kubernetes versions are given as minor numbers, such as 33.
type Resource struct {
	Group, Version, Kind   string
	Plural                 string
	ShortNames, Categories []string
	Namespaced, Stored     bool
	Definition             string
	// Replacement is an apiVersion and a kind, such as "batch/v1 CronJob".
	Replacement string

	// First and Last are the oldest and newest embedded Kubernetes versions that serve it, or zero if none does.
	First, Last         int
	Deprecated, Removed int
}

// ServedBy reports whether a minor version of Kubernetes serves the resource.
func (r *Resource) ServedBy(minor int) bool { return r.First <= minor && minor <= r.Last }

// CatalogKind is one served version of a custom kind in the catalog.
type CatalogKind struct {
	Group, Kind, Version   string
	Plural, Singular       string
	ShortNames, Categories []string
	Namespaced             bool
	// HasStatus is set if status is a subresource.
	HasStatus  bool
	Deprecated bool
	// Definition names its schema.
	Definition string
	// Project is a name and a version, such as "cert-manager v1.21.3".
	Project string
}
