//go:build parity

package parity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-krm/slipway/openapi"
)

// oddValues are what people mistype, and what lies on the edges of the server's rules.
var oddValues = map[string][]any{
	"string": {
		"", " ", "other", "Other", "two words", "under_score", "-dash", "dot.ted", "a/b", "/root", "../up", "*",
		"9", "0", "50%", "150%", "None", "yes", "é", "example.com/name", "kubernetes.io/name", "system:name",
		"192.0.2.99", "2001:db8::9", "010.0.0.1", "10.0.0.1/8",
		"2024-05-01T10:00:00Z", strings.Repeat("a", 16), strings.Repeat("b", 64), strings.Repeat("c", 254),
	},
	"integer": {
		int64(-1), int64(0), int64(1), int64(2), int64(5),
		int64(101), int64(512), int64(31000), int64(65536), int64(1 << 31),
	},
	"number":        {-0.5, 0.5, int64(2)},
	"boolean":       {true, false},
	"quantity":      {"0", "-1", "1m", "0.5", "1Gi", "20Gi", "1GB", "1e3", int64(3), 1.5},
	"int-or-string": {"http", "80", "0%", "50%", "150%", int64(-1), int64(0), int64(1), int64(65536)},
	"": {
		nil, "text", "1", int64(1), 1.5, true,
		[]any{}, []any{nil}, []any{"text"}, map[string]any{}, map[string]any{"key": "text"},
	},
}

// field is one value of an object, with the means to change it.
type field struct {
	path   string
	value  any
	schema openapi.Schema
	// role is the same for all fields where one value makes sense: a field of a type.
	role   string
	set    func(any)
	remove func()
}

func visit(s field, each func(field)) {
	each(s)
	switch value := s.value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			visit(s.field(key), each)
		}
	case []any:
		for i, item := range value {
			visit(field{
				fmt.Sprintf("%s[%d]", s.path, i), item, s.schema.Element(), s.role + "[]",
				func(v any) { value[i] = v }, func() { s.set(slices.Delete(value, i, i+1)) },
			}, each)
		}
	}
}

func (s field) field(key string) field {
	fields := s.value.(map[string]any)
	schema, _ := s.schema.Field(key)
	return field{
		s.path + "." + key, fields[key], schema, cmp.Or(s.schema.Name(), s.role) + "." + key,
		func(v any) { fields[key] = v }, func() { delete(fields, key) },
	}
}

// mutator changes objects at random.
type mutator struct {
	*rand.Rand
	catalog *openapi.Catalog
	// seen has, by role, the values of the fixtures and of the enumerations.
	seen map[string][]any
}

func (m *mutator) fields(o object) (fields []field) {
	root := field{value: o.Object, schema: m.catalog.Lookup(o.GroupVersionKind()).Schema(), role: o.GetKind()}
	visit(root, func(s field) { fields = append(fields, s) })
	return fields
}

func (m *mutator) learn(fixtures []object) {
	for _, o := range fixtures {
		for _, s := range m.fields(o) {
			m.seen[s.role] = append(m.seen[s.role], s.value)
		}
	}
}

// learnEnums reads the values of enumerations from an OpenAPI v2 document.
func (m *mutator) learnEnums(document []byte) error {
	var api struct {
		Definitions map[string]struct {
			Properties map[string]struct{ Enum []any }
		}
	}
	err := json.Unmarshal(document, &api)
	for name, definition := range api.Definitions {
		for key, property := range definition.Properties {
			m.seen[name+"."+key] = append(m.seen[name+"."+key], property.Enum...)
		}
	}
	return err
}

func pick[T any](m *mutator, from []T) T { return from[m.IntN(len(from))] }

// plausible makes a value that has the right type and may be valid.
func (m *mutator) plausible(s field, depth int) any {
	if seen := m.seen[s.role]; len(seen) > 0 && m.IntN(4) > 0 {
		return runtime.DeepCopyJSONValue(pick(m, seen))
	}
	switch s.schema.Type() {
	case "array":
		return []any{m.plausible(field{schema: s.schema.Element(), role: s.role + "[]"}, depth)}
	case "object":
		s.value = map[string]any{}
		for _, key := range keysOf(s.schema) {
			if field := s.field(key); depth < 4 && (s.schema.Requires(key) || m.IntN(len(keysOf(s.schema))) == 0) {
				field.set(m.plausible(field, depth+1))
			}
		}
		return s.value
	case "string":
		if m.IntN(2) == 0 {
			return "other"
		}
	}
	return runtime.DeepCopyJSONValue(pick(m, oddValues[s.schema.Type()]))
}

func keysOf(schema openapi.Schema) []string {
	if fields := schema.Fields(); len(fields) > 0 {
		return fields
	}
	return []string{"extra", "example.com/extra", "bad key", "cpu"}
}

// mutate returns a copy that differs in one to three fields, and names them.
// Only the paths that allowed accepts are changed.
func (m *mutator) mutate(fixture object, allowed func(path string) bool) (object, []string) {
	o := fixture.DeepCopy()
	wanted := 1 + m.IntN(5)/3 + m.IntN(10)/9 // mostly one change, and at most three
	var changes []string
	for len(changes) < wanted {
		target, change := m.choose(pick(m, m.fields(o)))
		if target.set != nil && !slices.Contains(routing, target.path) && allowed(target.path) {
			change()
			changes = append(changes, target.path[1:])
		}
	}
	return o, changes
}

// routing are the fields that decide where a request goes.
var routing = []string{".apiVersion", ".kind", ".metadata", ".metadata.namespace"}

func (m *mutator) choose(s field) (target field, change func()) {
	fields, isObject := s.value.(map[string]any)
	items, _ := s.value.([]any)
	switch roll := m.IntN(20); {
	case roll < 3:
		return s, s.remove
	case roll < 5:
		return s, func() { s.set(runtime.DeepCopyJSONValue(pick(m, oddValues[""]))) }
	case roll < 6 && len(fields) > 0:
		key := pick(m, slices.Sorted(maps.Keys(fields)))
		return s.field(key), func() {
			fields[pick(m, []string{key + "s", strings.ToUpper(key)})] = fields[key]
			delete(fields, key)
		}
	case roll < 10 && len(items) > 0:
		return s, func() { s.set(append(items, runtime.DeepCopyJSONValue(pick(m, items)))) }
	case roll < 16 && len(items) > 0:
		item := field{schema: s.schema.Element(), role: s.role + "[]"}
		return s, func() { s.set(append(items, m.plausible(item, 0))) }
	case isObject:
		s = s.field(pick(m, keysOf(s.schema)))
	case roll < 13 && oddValues[s.schema.Type()] != nil:
		return s, func() { s.set(runtime.DeepCopyJSONValue(pick(m, oddValues[s.schema.Type()]))) }
	}
	return s, func() { s.set(m.plausible(s, 0)) }
}
