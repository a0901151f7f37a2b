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

// subject is an object under the rules of its project.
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

// lacksAll is false where a placeholder or another release's field may stand for one of the fields.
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

// identity is some fields of an item, as JSON, and the first item of its list.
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

// previous is what the object's earlier state has in the place of a node, or nil.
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

// isForgiven follows the server, which lets an update keep what breaks a CRD's rule. It pairs no items of most lists,
// so the outermost list around the node must be as it was, or else the spec.
func (s subject) isForgiven(n *yaml.Node) bool {
	whole := s.object.Get("spec")
	for _, step := range slices.Backward(s.object.Steps(n)) {
		if yamlnode.IsList(step.Parent) {
			whole = step.Parent
		}
	}
	return yamlnode.Equal(whole, s.previous(whole))
}

// isRefused asks the rule's expression about a candidate.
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
