package plan

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// maxConstraints is how many changes to what a CRD's fields accept are listed. More are only counted.
const maxConstraints = 5

// outlineCRD summarises how a CRD changes, in terms of its versions and their fields rather than its raw schema.
func (c *comparer) outlineCRD(before, after *yaml.Node, schema openapi.Schema) {
	c.compare("", withoutVersions(before), withoutVersions(after), schema)
	was, now := versionsOf(before), versionsOf(after)
	o := &schemaOutline{comparer: c, constraints: comparer{masking: c.masking}}
	for _, name := range unionOfKeys(was, now) {
		o.compareVersion(name, yamlnode.Get(was, name), yamlnode.Get(now, name))
	}
	if constraints := o.constraints.changes; len(constraints) <= maxConstraints {
		c.changes = append(c.changes, constraints...)
	} else {
		o.note("defaults and constraints", fmt.Sprintf("%d changed", len(constraints)))
	}
	if o.descriptions > 0 {
		o.note("descriptions", fmt.Sprintf("%d reworded", o.descriptions))
	}
}

func withoutVersions(crd *yaml.Node) *yaml.Node {
	rest := without(crd, "spec")
	yamlnode.Set(rest, "spec", without(yamlnode.Get(crd, "spec"), "versions"))
	return rest
}

// without returns a mapping without some keys. It shares the values' nodes, since secrets are recognised by node.
func without(mapping *yaml.Node, keys ...string) *yaml.Node {
	rest := yamlnode.NewMapping()
	for key, value := range yamlnode.Entries(mapping) {
		if !slices.Contains(keys, key) {
			rest.Content = append(rest.Content, yamlnode.NewString(key), value)
		}
	}
	return rest
}

// versionsOf returns a mapping of a CRD's versions by name.
func versionsOf(crd *yaml.Node) *yaml.Node {
	versions := yamlnode.NewMapping()
	for _, version := range yamlnode.Items(yamlnode.Get(crd, "spec", "versions")) {
		yamlnode.Set(versions, yamlnode.TextAt(version, "name"), version)
	}
	return versions
}

// schemaOutline sorts the changes of a schema by how much they matter.
type schemaOutline struct {
	// comparer gets the versions and fields that are added, are removed or change their type.
	*comparer
	// constraints gets the changes to defaults and constraints.
	constraints comparer
	// descriptions counts the descriptions that change.
	descriptions int
}

func (o *schemaOutline) note(field, summary string) {
	o.changes = append(o.changes, finding.FieldChange{Field: field, Summary: summary})
}

func (o *schemaOutline) compareVersion(name string, before, after *yaml.Node) {
	path := "spec.versions[name=" + name + "]"
	if before == nil || after == nil {
		o.changes = append(o.changes, o.showChange(path, roleOf(before), roleOf(after)))
		return
	}
	o.compare(path, without(before, "schema"), without(after, "schema"), openapi.Schema{})
	schemaOf := func(version *yaml.Node) *yaml.Node { return yamlnode.Get(version, "schema", "openAPIV3Schema") }
	o.compareField(name+" ", "", schemaOf(before), schemaOf(after))
}

// roleOf returns the fields that say whether a version is served and stored. It returns nil for an absent version.
func roleOf(version *yaml.Node) *yaml.Node {
	if version == nil {
		return nil
	}
	return without(version, "name", "schema", "subresources", "additionalPrinterColumns", "selectableFields")
}

// compareField compares two schemas of a field. It does not descend into one that is added, removed or retyped.
func (o *schemaOutline) compareField(version, path string, before, after *yaml.Node) {
	if yamlnode.Equal(before, after) {
		return
	}
	field := version + cmp.Or(path, "(the object)")
	if was, now := typeOf(before), typeOf(after); !yamlnode.Equal(was, now) {
		o.changes = append(o.changes, o.showChange(field, was, now))
		return
	}
	if yamlnode.TextAt(before, "description") != yamlnode.TextAt(after, "description") {
		o.descriptions++
	}
	others := []string{"description", "properties", "items", "additionalProperties"}
	was, now := without(before, others...), without(after, others...)
	for _, keyword := range unionOfKeys(was, now) {
		into := &o.constraints
		if keyword == "required" { // it refuses objects that were valid, so it is always listed
			into = o.comparer
		}
		into.compare(field+" "+keyword, yamlnode.Get(was, keyword), yamlnode.Get(now, keyword), openapi.Schema{})
	}
	was, now = yamlnode.Get(before, "properties"), yamlnode.Get(after, "properties")
	inBefore, inAfter := yamlnode.Lookup(was), yamlnode.Lookup(now)
	for _, key := range unionOfKeys(was, now) {
		o.compareField(version, yamlnode.JoinPath(path, key), inBefore(key), inAfter(key))
	}
	compareBelow := func(suffix, keyword string) {
		o.compareField(version, path+suffix, yamlnode.Get(before, keyword), yamlnode.Get(after, keyword))
	}
	compareBelow("[]", "items")
	compareBelow(".*", "additionalProperties")
}

// typeOf returns a schema's type, or nil for an absent schema. For additionalProperties it may return true or false.
func typeOf(schema *yaml.Node) *yaml.Node {
	switch {
	case !yamlnode.IsMapping(schema):
		return schema
	case yamlnode.IsTrue(yamlnode.Get(schema, "x-kubernetes-int-or-string")):
		return yamlnode.NewString("integer or string")
	}
	return yamlnode.NewString(cmp.Or(yamlnode.TextAt(schema, "type"), "any"))
}
