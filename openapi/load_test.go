package openapi

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-openapi/spec"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/slipway-krm/slipway/internal/base/files"
)

func folderWith(t *testing.T, name, text string) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

// loadWidget loads one file, and returns the schema of example.com/v1 Widget.
func loadWidget(t *testing.T, name, text string) (*spec.Schema, error) {
	t.Helper()
	catalog := catalogWith(t, "", "")
	if err := catalog.Load(folderWith(t, name, text)); err != nil {
		t.Fatal(err)
	}
	return catalog.Lookup(schema.FromAPIVersionAndKind("example.com/v1", "Widget")).OpenAPI()
}

func withField(field string) string {
	return `{"properties": {"field": ` + field +
		`}, "$defs": {"a name": {"type": "string"}, "loop": {"properties": {"next": {"$ref": "#/$defs/loop"}}}}}`
}

func sameJSON(t *testing.T, got spec.Schema, want string) {
	t.Helper()
	text, err := json.Marshal(got)
	var gotValue, wantValue any
	err = errors.Join(err, kubejson.Unmarshal(text, &gotValue), kubejson.Unmarshal([]byte(want), &wantValue))
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(gotValue, wantValue) {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestWhatACRDCanSayIsKept(t *testing.T) {
	for _, field := range []string{
		`{"type": "integer", "format": "int64", "default": 9007199254740993, "enum": [9007199254740993, null], ` +
			`"nullable": true}`,
		`{"type": "number", "minimum": 0, "exclusiveMinimum": true, "maximum": 9007199254740991, "multipleOf": 0.5}`,
		`{"type": "string", "title": "a", "description": "b", "minLength": 1, "maxLength": 9007199254740993, ` +
			`"pattern": "^a", "not": {"enum": ["ab"]}}`,
		`{"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": 2, "x-kubernetes-list-type": "set"}`,
		`{"type": "object", "additionalProperties": {"type": "string"}, "minProperties": 1, "maxProperties": 2, ` +
			`"required": ["a"]}`,
		`{"type": "object", "properties": {"const": {"type": "string"}, "id": {"type": "string"}}, ` +
			`"oneOf": [{"required": ["id"]}, {"required": ["const"]}]}`,
		`{"type": "string", "x-kubernetes-validations": [{"rule": "self != oldSelf", "message": "must change", ` +
			`"optionalOldSelf": true}]}`,
		`{"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true}`,
	} {
		widget, err := loadWidget(t, "widget_v1.json", withField(field))
		if err != nil {
			t.Fatalf("%s: %v", field, err)
		}
		sameJSON(t, widget.Properties["field"], field)
	}
}

func TestOtherDialectsAreTranslated(t *testing.T) {
	const anything = `{"x-kubernetes-preserve-unknown-fields": true}`
	for field, want := range map[string]string{
		`true`: anything,
		`{"type": "integer", "maximum": 9223372036854776000}`: `{"type": "integer"}`,
		`{"type": ["string", "null"], "const": "a"}`:          `{"type": "string", "enum": ["a"]}`,

		`{"type": "integer", "exclusiveMaximum": 5}`: `{"type": "integer", "maximum": 5, "exclusiveMaximum": true}`,

		`{"type": "string", "format": "int-or-string"}`:            `{"x-kubernetes-int-or-string": true}`,
		`{"type": "array", "items": [{"type": "string"}]}`:         `{"type": "array", "items": ` + anything + `}`,
		`{"type": "string", "discriminator": {"propertyName": 1}}`: `{"type": "string"}`,
		`{"allOf": [{"$ref": "#/$defs/a%20name"}]}`:                `{"type": "string"}`,
		`{"$ref": "#/$defs/loop"}`:                                 `{"properties": {"next": ` + anything + `}}`,
	} {
		widget, err := loadWidget(t, "widget_v1.json", "\ufeff"+withField(field))
		if err != nil {
			t.Fatalf("%s: %v", field, err)
		}
		sameJSON(t, widget.Properties["field"], want)
	}
}

func TestUnusableSchemaNamesTheCause(t *testing.T) {
	for field, want := range map[string]string{
		`{"$ref": "#/$defs/absent"}`:                        `nothing answers to $ref "#/$defs/absent"`,
		`{"$ref": "#/$defs/%zz"}`:                           `$ref "#/$defs/%zz" is malformed`,
		`{"$ref": "https://example.com/other.json#/a/b/c"}`: "other.json: no such file",
		`{"properties": []}`:                                "properties",
		`{"minimum": "one"}`:                                `the keyword "minimum" cannot take this string`,
	} {
		_, err := loadWidget(t, "widget_v1.json", withField(field))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", field, err, want)
		}
	}
}

func TestOpenAPIPathsGiveNamesAndStatus(t *testing.T) {
	catalog := catalogWith(t, "", "")
	err := catalog.Load(folderWith(t, "api.yaml", `
openapi: 3.0.0
paths:
  /apis/example.com/v1/namespaces/{namespace}/mice:
    post: {x-kubernetes-group-version-kind: {group: example.com, version: v1, kind: Mouse}}
  /apis/example.com/v1/namespaces/{namespace}/mice/{name}/status:
    put: {x-kubernetes-group-version-kind: {group: example.com, version: v1, kind: Mouse}}
components:
  schemas:
    Mouse:
      x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Mouse}]
`))
	if err != nil {
		t.Fatal(err)
	}
	mouse := catalog.Lookup(schema.FromAPIVersionAndKind("example.com/v1", "Mouse"))
	version, err := mouse.Definition()
	if err != nil || mouse.Plural != "mice" || mouse.Scope != Namespaced || version.Subresources == nil {
		t.Errorf("got %+v with %+v, %v", mouse, version, err)
	}
}

func TestLoadKeepsToTheSizeLimit(t *testing.T) {
	path := filepath.Join(folderWith(t, "crds.yaml", ""), "crds.yaml")
	if err := os.Truncate(path, files.MaxInput+1); err != nil {
		t.Fatal(err)
	}
	if err := catalogWith(t, "", "").Load(path); !errors.Is(err, files.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestEveryBuiltInKindHasOpenAPI(t *testing.T) {
	for _, kind := range catalogWith(t, "", "").Kinds() {
		root, err := kind.OpenAPI()
		if err != nil || !root.Properties["kind"].Type.Contains("string") {
			t.Errorf("%s: got %v, %v", kind.Kind, root, err)
		}
	}
}
