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

// Secrets also hold values such as prod and 8080, which other fields have by coincidence. Masking those fields too
// would spoil the objects, and give the value away. So a builder may name the fields that it knows were not copied
// from the Secret. Any other field is masked, such as one that a later step has changed.

// Field identifies a scalar by its key and its text, which stay the same while its object is renamed and rewritten.
// For an item of a list, Key is the list's key. For a mapping's key, Key is empty.
type Field struct{ Key, Text string }

// Fields is a set of fields.
type Fields map[Field]bool

// EachField visits the scalars at and below a node, including the keys of mappings.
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

// EachShownField is like EachField for an object, but visits only the name and the namespace of a Secret.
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

// MayBeCoincidence reports whether a value is ordinary enough to occur in a field that it was not copied to.
func MayBeCoincidence(value string) bool {
	return !strings.ContainsAny(strings.TrimSpace(value), " \t\n") && !LooksLikePassword(value)
}

// Exempt exempts the fields that search returns from masking, since the set's values were not copied to them.
// The search runs only if a value is found.
func (s *Set) Exempt(search func() Fields) { s.exempted = sync.OnceValue(search) }

// FindIn is like Find, but returns nothing for a field that has the values only by coincidence.
func (s *Set) FindIn(field Field) []Match {
	matches := s.Find(field.Text)
	isDistinctive := func(m Match) bool { return !MayBeCoincidence(m.Value) }
	if len(matches) > 0 && s.exempted != nil && !slices.ContainsFunc(matches, isDistinctive) && s.exempted()[field] {
		return nil
	}
	return matches
}

// Untouched returns the fields that contain one of the set's values, and that a build step has not written:
// they occur no more often in the step's output than in its input.
func (s *Set) Untouched(input, output []*yamltext.Document) Fields {
	before := s.countFields(input)
	untouched := Fields{}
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

// MayBeInFieldsOf reports whether a document has to be parsed to search its fields. Most do not.
// A short value matches only a whole field, so it cannot be ruled out from the text.
func (s *Set) MayBeInFieldsOf(document string) bool { return s.hasShort || s.IsIn(document) }
