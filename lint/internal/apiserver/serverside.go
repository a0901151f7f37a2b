package apiserver

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// checkServerSide finds what server-side apply refuses in a manifest that the server would otherwise accept.
func (e *endpoint) checkServerSide(r Request, verdict *Verdict) {
	if !r.mayUse(unit.ServerSide) || !verdict.Decoded() {
		return
	}
	metadata := yamlnode.Get(r.Object, "metadata")
	checkRecordedFields(r, metadata, verdict)
	lists := listChecker{root: r.Object}
	if e.custom == nil {
		lists.check(r.Object, e.schema)
	} else {
		// Validation refuses the repeated keys in the rest of a custom resource.
		schema, _ := e.schema.Field("metadata")
		lists.check(metadata, schema)
		verdict.refuseIn(unit.ServerSide, e.custom.refusedNulls(r.Object)...)
		if len(verdict.Errors) == 0 {
			lists.checkStrings(r.Object, e.schema)
		}
	}
	if len(lists.errs) == 0 {
		return
	}
	// The search above is fast and knows the lines. Its errors count only if structured-merge-diff refuses too.
	if _, err := e.toTyped(withoutFaults(r.Object, verdict.Faults)); err != nil {
		verdict.refuseIn(unit.ServerSide, lists.errs...)
	}
}

// sets lists, by type, the built-in fields that server-side apply treats as sets. Their values must differ, although
// a strategic merge replaces the list and validation allows a duplicate.
var sets = map[string][]string{
	"io.k8s.api.core.v1.ContainerRestartRuleOnExitCodes": {"values"},
	"io.k8s.api.core.v1.VolumeMount":                     {"bindMountOptions"},
	"io.k8s.api.discovery.v1.Endpoint":                   {"addresses"},
	"io.k8s.api.flowcontrol.v1.NonResourcePolicyRule":    {"nonResourceURLs", "verbs"},
	"io.k8s.api.flowcontrol.v1.ResourcePolicyRule":       {"apiGroups", "namespaces", "resources", "verbs"},
	"io.k8s.api.storage.v1.CSIDriverSpec":                {"volumeLifecycleModes"},
}

// listChecker finds the list items that server-side apply refuses: nulls, duplicates, and items without a key.
type listChecker struct {
	root *yaml.Node
	errs field.ErrorList
}

func (c *listChecker) check(n *yaml.Node, schema openapi.Schema) {
	if schema.Type() == "" {
		return
	}
	for key, value := range yamlnode.Entries(n) {
		if len(value.Content) == 0 {
			continue
		}
		child, _ := schema.Field(key)
		if yamlnode.IsList(value) && (isMergedByKey(child) || slices.Contains(sets[schema.Name()], key)) {
			c.checkItems(value.Content, child)
		}
		c.check(value, child)
	}
	for _, item := range yamlnode.Items(n) {
		if len(item.Content) > 0 {
			c.check(item, schema.Element())
		}
	}
}

func isMergedByKey(list openapi.Schema) bool {
	return list.PatchStrategy() == "merge" || len(list.MergeKeys()) > 0
}

func (c *listChecker) checkItems(items []*yaml.Node, list openapi.Schema) {
	names := list.MergeKeys()
	if !mayBeRefused(items, names) {
		return
	}
	keys := listkey.Of(list)
	seen := map[string]bool{}
	for _, item := range items {
		identity := item.Value
		if keys != nil {
			identity = keys.Identify(item)
		}
		if yamlnode.IsNull(item) {
			c.refuse(item, "the list has an empty item")
		} else if lacksKeys(item, names, list.Element()) {
			c.refuse(item, "the item has no "+names[0])
		} else if seen[identity] {
			c.refuse(item, fmt.Sprintf("the list has %q twice", identity))
		}
		seen[identity] = true
	}
}

// checkStrings finds a list in place of a string. A custom resource's validation lets that through if the string has
// a format.
func (c *listChecker) checkStrings(n *yaml.Node, schema openapi.Schema) {
	switch {
	case schema.Type() == "":
		return
	case schema.Type() == "string" && yamlnode.IsList(n):
		c.refuse(n, "this is a list, and must be a text")
		return
	}
	for key, value := range yamlnode.Entries(n) {
		if value.Kind != yaml.ScalarNode {
			child, _ := schema.Field(key)
			c.checkStrings(value, child)
		}
	}
	for _, item := range yamlnode.Items(n) {
		c.checkStrings(item, schema.Element())
	}
}

// mayBeRefused is a quick test for a duplicate or an empty item. It looks only at the first merge key.
func mayBeRefused(items []*yaml.Node, keys []string) bool {
	seen := map[string]bool{}
	for _, item := range items {
		text := yamlnode.TextAt(item, keys[:min(1, len(keys))]...)
		if seen[text] || text == "" {
			return true
		}
		seen[text] = true
	}
	return false
}

// lacksKeys reports whether nothing identifies an item of a list with keys, not even a default.
func lacksKeys(item *yaml.Node, keys []string, schema openapi.Schema) bool {
	return len(keys) > 0 && yamlnode.IsMapping(item) && !slices.ContainsFunc(keys, func(key string) bool {
		keySchema, _ := schema.Field(key)
		return yamlnode.Get(item, key) != nil || keySchema.Default() != nil
	})
}

func (c *listChecker) refuse(item *yaml.Node, detail string) {
	path := yamlnode.FormatPath(yamlnode.StepsBetween(c.root, item))
	c.errs = append(c.errs, &field.Error{Type: field.ErrorTypeForbidden, Field: path, Detail: detail})
}

// refusedNulls returns an error for each null that a custom resource's schema forbids. Other requests have their
// nulls dropped before validation, but server-side apply does not.
func (s *Schema) refusedNulls(n *yaml.Node) (errs field.ErrorList) {
	if !hasNull(n) {
		return nil
	}
	object := yamlnode.ToValue(n).(map[string]any)
	delete(object, "metadata")
	delete(object, "status")
	defaulting.Default(object, s.structural)
	for _, err := range validation.ValidateCustomResource(nil, object, s.validator) {
		at, rest := yamlnode.Follow(n, err.Field)
		if err.Type == field.ErrorTypeTypeInvalid && rest == "" && yamlnode.IsNull(at) {
			const detail = "the schema allows no null here"
			errs = append(errs, &field.Error{Type: field.ErrorTypeForbidden, Field: err.Field, Detail: detail})
		}
	}
	return errs
}

func hasNull(n *yaml.Node) bool { return yamlnode.IsNull(n) || slices.ContainsFunc(n.Content, hasNull) }
