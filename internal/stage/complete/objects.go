package complete

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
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

// schemasAt gives the schemas of what some steps lead to. Values have one for each chart that is given them.
func (q *question) schemasAt(steps []yamlnode.Step) (schemas []openapi.Schema) {
	if depth, ok := q.valuesDepth(steps); ok {
		for _, values := range q.valuesAt(steps[:depth]) {
			schemas = append(schemas, q.follow(openapi.SchemaOf(values), steps[depth:]))
		}
	}
	if schemas != nil {
		return schemas
	}
	object, t, rest := q.objectAt(steps)
	return []openapi.Schema{q.follow(q.schemaOf(object, t), rest)}
}

// follow turns to an object's own kind where the schema leaves a mapping open, as a list of extra objects does.
func (q *question) follow(s openapi.Schema, steps []yamlnode.Step) openapi.Schema {
	for _, step := range steps {
		if yamlnode.IsList(step.Parent) {
			s = s.Element()
		} else {
			s, _ = s.Field(step.Key())
		}
		if t := typeOf(step.Node()); t.isWhole() && len(s.Fields()) == 0 {
			s = kindIn(q.Catalog, t).Schema()
		}
	}
	return s
}

// objectAt gives the document or the item of a List that some steps lead into, and the steps that are left.
func (q *question) objectAt(steps []yamlnode.Step) (object *yaml.Node, t typeMeta, rest []yamlnode.Step) {
	object, t = q.Root, typeOf(q.Root)
	for strings.HasSuffix(t.kind, "List") && leadsToItem(steps) {
		list := t
		object, steps = steps[1].Node(), steps[2:]
		if t = typeOf(object); list.kind != "List" && list.kind != "ResourceList" {
			t = typeMeta{cmp.Or(t.apiVersion, list.apiVersion), cmp.Or(t.kind, strings.TrimSuffix(list.kind, "List"))}
		}
	}
	return object, t, steps
}

func leadsToItem(steps []yamlnode.Step) bool {
	return len(steps) > 1 && steps[0].Key() == "items" && yamlnode.IsList(steps[1].Parent)
}

func (q *question) schemaOf(object *yaml.Node, t typeMeta) openapi.Schema {
	if tool := toolFileOf(filepath.Base(q.file), t); tool != nil {
		return tool.schema()
	}
	if kind := kindIn(q.Catalog, t); kind != nil {
		return kind.Schema()
	}
	if strings.HasSuffix(t.kind, "List") {
		return q.Catalog.AnyObject("items")
	}
	if kind := q.lostKind(t); kind != nil {
		return kind.Schema()
	}
	anyObject := q.Catalog.AnyObject("spec")
	if t == (typeMeta{}) && !q.mayBecomeObject(object, anyObject.Fields()) {
		return openapi.Schema{}
	}
	return anyObject
}

// mayBecomeObject tells a new object from YAML of another tool, by its having no keys yet or one that objects have.
func (q *question) mayBecomeObject(n *yaml.Node, usual []string) bool {
	keys := slices.DeleteFunc(yamlnode.Keys(n), func(key string) bool { return q.IsKey && key == q.Word })
	return len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(usual, key) })
}

// kindIn takes the preferred version of a kind that has no apiVersion, and a built-in kind before another.
func kindIn(catalog *openapi.Catalog, t typeMeta) *openapi.Kind {
	if t.apiVersion != "" || t.kind == "" {
		return catalog.Lookup(schema.FromAPIVersionAndKind(t.apiVersion, t.kind))
	}
	named := slices.DeleteFunc(allKinds(catalog), func(k *openapi.Kind) bool { return k.Kind != t.kind })
	if len(named) == 0 {
		return nil
	}
	return named[max(0, slices.IndexFunc(named, (*openapi.Kind).BuiltIn))]
}

// allKinds lists each served version, the preferred one first.
func allKinds(catalog *openapi.Catalog) (all []*openapi.Kind) {
	for _, kind := range slices.Concat(catalog.Kinds(), catalog.ProjectKinds()) {
		all = append(all, catalog.Versions(kind.GroupKind())...)
		all = append(all, catalog.ProjectVersions(kind.GroupKind())...)
	}
	return all
}

// lostKind looks for a CRD that the run lacks only because the half-typed file has broken a build.
func (q *question) lostKind(t typeMeta) *openapi.Kind {
	if !t.isWhole() || !q.hasBrokenBuild() {
		return nil
	}
	text := []byte{} // a template cannot be mended
	if q.role != helm.Template {
		text = q.Mend(q.Root)
	}
	catalog := q.Catalog.Clone()
	catalog.AddCRDs(unit.CRDs(q.UnitsWith(text))...)
	return kindIn(catalog, t)
}

// hasBrokenBuild reports whether a unit lacks objects because of the cursor's file.
func (q *question) hasBrokenBuild() bool {
	for _, u := range q.Units {
		for _, f := range u.Findings {
			if u.Missing != unit.Nothing && q.Files.RealPath(f.Site().File) == q.file {
				return true
			}
		}
	}
	return false
}

// typeNames lists the apiVersions or the kinds, if one is being typed. The other of the two narrows them down.
func (q *question) typeNames() (names []string) {
	_, t, rest := q.objectAt(q.Steps)
	if len(rest) != 1 || rest[0].Key() != "apiVersion" && rest[0].Key() != "kind" || q.role == helm.ValuesFile {
		return nil
	}
	var fitting []string
	for _, known := range q.knownTypes() {
		name, fits := known.kind, known.apiVersion == t.apiVersion
		if rest[0].Key() == "apiVersion" {
			name, fits = known.apiVersion, known.kind == t.kind
		}
		if names = append(names, name); fits {
			fitting = append(fitting, name)
		}
	}
	if fitting != nil {
		return fitting
	}
	return names
}

func (q *question) knownTypes() []typeMeta {
	if tool := toolFileOf(filepath.Base(q.file), typeMeta{}); tool != nil {
		return tool.types
	}
	types := []typeMeta{{"v1", "List"}}
	for _, kind := range allKinds(q.Catalog) {
		types = append(types, typeMeta{kind.GroupVersion().String(), kind.Kind})
	}
	return types
}
