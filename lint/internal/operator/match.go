package operator

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
)

// subject is an object that is checked against the rules of its project.
type subject struct {
	*check.Subject
	// object is what the rules read: the manifest, or what the server makes of it.
	object *manifest.Object
	// catalogKind is the kind that the rules were written for. A given CRD may differ from it.
	catalogKind *openapi.Kind
}

// candidates lists the values that meet a rule's conditions, except for its expression.
func (s subject) candidates(t target) (found []value) {
	seen := map[identity]bool{}
	value{node: s.object.Node}.follow(t.path, func(v value) {
		if !strings.Contains(v.node.Value, t.Contains) || len(t.Repeats) > 0 && !s.isRepeat(v, t.Repeats, seen) {
			return
		}
		if hasAll(v, t.With) && s.lacksAll(v, t.Without) && (!t.Changed || s.isChanged(v.node)) {
			found = append(found, v)
		}
	})
	return found
}

func hasAll(v value, paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !v.has(path) })
}

// lacksAll reports whether none of the fields is set. It returns false if the value has an unknown key,
// which may be a placeholder or a newer name for one of them.
func (s subject) lacksAll(v value, fields []string) bool {
	if len(fields) == 0 {
		return true
	}
	return yamlnode.IsMapping(v.node) && !slices.ContainsFunc(fields, v.has) && !s.hasUnknownField(v.node)
}

func (s subject) hasUnknownField(mapping *yaml.Node) bool {
	schema := check.SchemaAt(s.catalogKind.Schema(), s.object.Steps(mapping))
	return slices.ContainsFunc(yamlnode.Keys(mapping), func(key string) bool {
		_, isKnown := schema.Field(key)
		return !isKnown
	})
}

// identity is the key by which repeats are found: some fields of an item as JSON, and its list's first item.
type identity struct {
	first  *yaml.Node
	fields string
}

func (s subject) isRepeat(item value, fields []string, seen map[identity]bool) bool {
	var text []byte
	for _, field := range fields {
		if n := item.find(field); n != nil {
			text = yamlnode.AppendJSON(text, n)
		}
		text = append(text, ',')
	}
	id := identity{first: item.node, fields: string(text)}
	if len(item.earlier) > 0 {
		id.first = item.earlier[0]
	}
	wasSeen := seen[id]
	seen[id] = true
	return wasSeen && yamlnode.IsMapping(item.node) && !s.IsOpaque(id.fields)
}

// previous returns the node at the same path in the object's previous state, or nil.
func (s subject) previous(n *yaml.Node) *yaml.Node {
	if s.Previous() == nil {
		return nil
	}
	old, rest := yamlnode.Follow(s.Previous().Node, yamlnode.FormatPath(s.object.Steps(n)))
	if rest != "" {
		return nil
	}
	return old
}

func (s subject) isChanged(n *yaml.Node) bool {
	old := s.previous(n)
	return isSet(old) && !yamlnode.Equal(old, n) && s.CountOpaque(old)+s.CountOpaque(n) == 0
}

// isRatcheted models validation ratcheting, by which the server lets an update keep a value that breaks a CRD's rule.
// It cannot pair the items of most lists, so the outermost list around the node, or else the spec, must be unchanged.
func (s subject) isRatcheted(n *yaml.Node) bool {
	whole := s.object.Get("spec")
	for _, step := range slices.Backward(s.object.Steps(n)) {
		if yamlnode.IsList(step.Parent) {
			whole = step.Parent
		}
	}
	return yamlnode.Equal(whole, s.previous(whole))
}

// isRefused evaluates the rule's expression on a candidate. A rule without an expression refuses every candidate.
func (s subject) isRefused(expressions *evaluator, r *rule, v value) (bool, error) {
	if r.When == "" {
		return true, nil
	}
	variables := map[string]*yaml.Node{
		"self":         v.node,
		"earlier":      yamlnode.NewList(v.earlier...),
		"object":       s.object.Node,
		"ownNamespace": yamlnode.NewString(s.KnownNamespace),
	}
	if s.MayMove {
		variables["ownNamespace"] = yamlnode.NewString("")
	}
	if r.Changed {
		variables["oldSelf"] = s.previous(v.node)
	}
	return expressions.holds(r, variables)
}
