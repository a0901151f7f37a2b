package complete

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// typeMeta is an object's apiVersion and kind. Either is empty if it is missing, or left to a template.
type typeMeta struct{ apiVersion, kind string }

func typeOf(n *yaml.Node) typeMeta {
	literal := func(key string) string {
		if text := yamlnode.TextAt(n, key); !yamltext.MayBeTemplate([]byte(text)) {
			return text
		}
		return ""
	}
	return typeMeta{literal("apiVersion"), literal("kind")}
}

func (t typeMeta) isWhole() bool { return t.apiVersion != "" && t.kind != "" }

func (t typeMeta) groupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.apiVersion, t.kind)
}

// schemasAt returns the schemas of the node that the steps lead to.
// Helm values have one schema for each chart that they are passed to.
func (q *query) schemasAt(steps []yamlnode.Step) (schemas []openapi.Schema) {
	if depth, ok := q.valuesDepth(steps); ok {
		for _, values := range q.valuesAt(steps[:depth]) {
			schemas = append(schemas, q.follow(openapi.SchemaOf(values), steps[depth:]))
		}
	}
	if schemas != nil {
		return schemas
	}
	object, t, rest := q.objectAt(steps)
	return []openapi.Schema{q.follow(q.schemaOf(object, t, rest), rest)}
}

// headerFields are the same in all kinds. No CRD is looked up while the user types in them, since each keystroke
// would make a new object, and so a new build.
var headerFields = []string{"apiVersion", "kind", "metadata"}

// follow walks a schema along the steps. Where the schema leaves a mapping open and the mapping is an embedded object,
// as in a list of extra objects, it goes on with the schema of that object's kind.
func (q *query) follow(s openapi.Schema, steps []yamlnode.Step) openapi.Schema {
	for _, step := range steps {
		if yamlnode.IsList(step.Parent) {
			s = s.Element()
		} else {
			s, _ = s.Field(step.Key())
		}
		isReference := yamlnode.Get(step.Node(), "name") != nil
		if t := typeOf(step.Node()); t.isWhole() && !isReference && len(s.Fields()) == 0 {
			s = q.kindOf(t).Schema()
		}
	}
	return s
}

// objectAt returns the document, inline patch or List item that the steps lead into, and the remaining steps.
func (q *query) objectAt(steps []yamlnode.Step) (object *yaml.Node, t typeMeta, rest []yamlnode.Step) {
	object = q.Root
	for i, step := range slices.Backward(steps) {
		if step.Key() == patchKey && slices.Contains(q.Blocks, step) {
			object = step.Node()
			steps = steps[i+1:]
			break
		}
	}
	t = typeOf(object)
	for strings.HasSuffix(t.kind, "List") && leadsToItem(steps) {
		list := t
		object = steps[1].Node()
		steps = steps[2:]
		t = typeOf(object)
		if list.kind != "List" && list.kind != "ResourceList" { // the items of a PodList need not name their type
			t = typeMeta{cmp.Or(t.apiVersion, list.apiVersion), cmp.Or(t.kind, strings.TrimSuffix(list.kind, "List"))}
		}
	}
	return object, t, steps
}

func leadsToItem(steps []yamlnode.Step) bool {
	return len(steps) > 1 && steps[0].Key() == "items" && yamlnode.IsList(steps[1].Parent)
}

// schemaOf returns an object's schema. It looks up the object's kind only if the steps need that.
func (q *query) schemaOf(object *yaml.Node, t typeMeta, steps []yamlnode.Step) openapi.Schema {
	if tool := toolFileOf(filepath.Base(q.file), t); tool != nil && object == q.Root {
		return tool.schema()
	}
	if strings.HasSuffix(t.kind, "List") && q.Catalog.Lookup(t.groupVersionKind()) == nil {
		return q.Catalog.AnyObject("items")
	}
	anyObject := q.Catalog.AnyObject("spec")
	if len(steps) > 0 && slices.Contains(headerFields, steps[0].Key()) {
		return anyObject
	}
	if kind := q.kindOf(t); kind != nil {
		return kind.Schema()
	}
	if t == (typeMeta{}) && !q.mayBecomeObject(object, anyObject.Fields()) {
		return openapi.Schema{}
	}
	return anyObject
}

// mayBecomeObject reports whether a mapping without a kind may be a new object, and not the YAML of another tool.
// That is so if it has no keys yet, or has one of the usual keys of an object.
func (q *query) mayBecomeObject(n *yaml.Node, usual []string) bool {
	keys := slices.DeleteFunc(yamlnode.Keys(n), func(key string) bool { return q.IsKey && key == q.Word })
	return len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(usual, key) })
}

// typeNames lists the apiVersions or the kinds, if the cursor is on one of those two fields.
// The value of the other field narrows the list down.
func (q *query) typeNames() (names []string) {
	object, t, rest := q.objectAt(q.Steps)
	if len(rest) != 1 || rest[0].Key() != "apiVersion" && rest[0].Key() != "kind" || q.role == helm.ValuesFile {
		return nil
	}
	var fitting []string
	for _, known := range q.typesFor(object) {
		name := known.kind
		fits := known.apiVersion == t.apiVersion
		if rest[0].Key() == "apiVersion" {
			name = known.apiVersion
			fits = known.kind == t.kind
		}
		names = append(names, name)
		if fits {
			fitting = append(fitting, name)
		}
	}
	if fitting != nil {
		return fitting
	}
	return names
}

func (q *query) typesFor(object *yaml.Node) []typeMeta {
	if tool := toolFileOf(filepath.Base(q.file), typeMeta{}); tool != nil && object == q.Root {
		return tool.types
	}
	types := []typeMeta{{"v1", "List"}}
	for _, kind := range allKinds(q.Catalog) {
		types = append(types, typeMeta{kind.GroupVersion().String(), kind.Kind})
	}
	return types
}
