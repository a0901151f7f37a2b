package secret

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Secrets also hold values such as prod and 8080, which other fields have by chance. To mask those too would spoil
// the objects, and give the value away. So a builder may name the fields that it knows to have got no copy.
// Any other field is masked, such as one that a later step has changed.

// Field is a scalar by its key and its text, which stay the same while its object is renamed and rewritten.
// An item of a list has the list's key, and a key has none.
type Field struct{ Key, Text string }

// Fields is a set of them.
type Fields map[Field]bool

// EachField visits the scalars at and below a node, with the keys.
func EachField(root *yaml.Node, visit func(*yaml.Node, Field)) {
	yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
		if n.Kind == yaml.ScalarNode {
			visit(n, Field{key, n.Value})
		}
		for i := 0; yamlnode.IsMapping(n) && i < len(n.Content); i += 2 {
			visit(n.Content[i], Field{Text: n.Content[i].Value})
		}
		return true
	})
}

// EachShownField is EachField for an object. Of a Secret it visits only the name and the namespace.
func EachShownField(object *yaml.Node, visit func(*yaml.Node, Field)) {
	if !Is(object) {
		EachField(object, visit)
		return
	}
	for _, key := range []string{"name", "namespace"} {
		if n := yamlnode.Get(object, "metadata", key); n != nil {
			visit(n, Field{key, n.Value})
		}
	}
}

// MayBeChance reports whether a value is ordinary enough to stand in a field that it was not copied to.
func MayBeChance(value string) bool {
	return !strings.ContainsAny(strings.TrimSpace(value), " \t\n") && !LooksLikePassword(value)
}

// Spare takes a search for the fields that have got no copy of the set's values. It runs only if a value is found.
func (s *Set) Spare(search func() Fields) { s.spared = sync.OnceValue(search) }

// FindIn is Find, less what a field has by chance.
func (s *Set) FindIn(field Field) []Match {
	matches := s.Find(field.Text)
	isTelling := func(m Match) bool { return !MayBeChance(m.Value) }
	if len(matches) > 0 && s.spared != nil && !slices.ContainsFunc(matches, isTelling) && s.spared()[field] {
		return nil
	}
	return matches
}

// Untouched lists the fields with one of the set's values that some step has not written: its output
// has each no more often than its input.
func (s *Set) Untouched(input, output []*yamltext.Document) Fields {
	before, untouched := s.countFields(input), Fields{}
	for field, count := range s.countFields(output) {
		untouched[field] = count <= before[field]
	}
	return untouched
}

func (s *Set) countFields(documents []*yamltext.Document) map[Field]int {
	counts := map[Field]int{}
	for _, fields := range parallel.Map(documents, s.fieldsIn) {
		for _, field := range fields {
			counts[field]++
		}
	}
	return counts
}

func (s *Set) fieldsIn(document *yamltext.Document) (fields []Field) {
	if !s.MayBeInFieldsOf(string(document.Body())) {
		return nil
	}
	for _, o := range manifest.Parse(document).Objects {
		EachShownField(o.Node, func(_ *yaml.Node, field Field) {
			if s.IsIn(field.Text) {
				fields = append(fields, field)
			}
		})
	}
	return fields
}

// MayBeInFieldsOf spares most documents the parsing. A short value is found only once its field stands alone.
func (s *Set) MayBeInFieldsOf(document string) bool { return s.hasShort || s.IsIn(document) }
