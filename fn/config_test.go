package fn

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

func publishedSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("slipway.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func jsonFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous {
			maps.Copy(fields, jsonFields(field.Type))
		} else if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

func TestPublishedSchemaHasExactlyTheSettings(t *testing.T) {
	var compare func(path string, schema *jsonschema.Schema, settings reflect.Type)
	compare = func(path string, schema *jsonschema.Schema, settings reflect.Type) {
		if schema.Ref != nil {
			schema = schema.Ref
		}
		switch kind := settings.Kind(); kind {
		case reflect.Pointer:
			compare(path, schema, settings.Elem())
		case reflect.Slice:
			compare(path+"[]", schema.Items.(*jsonschema.Schema), settings.Elem())
		case reflect.Struct:
			fields := jsonFields(settings)
			got := slices.Sorted(maps.Keys(schema.Properties))
			want := slices.Sorted(maps.Keys(fields))
			if !slices.Equal(got, want) {
				t.Fatalf("%s: the schema has %v, the type %v", path, got, want)
			}
			for name, field := range fields {
				compare(path+"."+name, schema.Properties[name], field)
			}
		}
	}
	schema := publishedSchema(t)
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		delete(schema.Properties, key)
	}
	compare("", schema, reflect.TypeFor[Config]())
}

// testdata/v1.yaml represents what users have stored. Every version of Slipway must read all of it.
func TestStoredConfigurationOpensWhole(t *testing.T) {
	const path = "testdata/v1.yaml"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var stored, reopened map[string]any
	if err := yaml.Unmarshal(text, &stored); err != nil {
		t.Fatal(err)
	}
	if err := publishedSchema(t).Validate(stored); err != nil {
		t.Error(err)
	}
	config, err := ReadConfig(path, ".")
	if err != nil {
		t.Fatal(err)
	}
	if text, err = yaml.Marshal(config); err == nil {
		err = yaml.Unmarshal(text, &reopened)
	}
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		delete(stored, key)
	}
	if err != nil || !reflect.DeepEqual(reopened, stored) {
		t.Errorf("%v; opened as:\n%s", err, text)
	}
	if _, err := render.New(config.Render, nil); err != nil {
		t.Error(err)
	}
	settings := lint.Config{Rules: config.Lint.Rules, FailOn: config.Lint.FailOn, PodSecurity: config.Lint.PodSecurity}
	if _, err := lint.New(settings); err != nil {
		t.Error(err)
	}
}

func TestPathsStartAtTheConfigurationFile(t *testing.T) {
	config, err := ReadConfig("testdata/v1.yaml", "env")
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(
		config.Lint.Schemas,
		config.Lint.Existing,
		config.Lint.Previous,
		[]string{config.Render.Patches[1].Path},
		config.Lint.Exclude,
	)
	want := "env/crds env/platform env/released.yaml env/testdata/replicas.yaml env/vendor/** *.draft.yaml"
	if filepath.ToSlash(strings.Join(got, " ")) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// FuzzConfig checks that a configuration which is accepted can be written out and read back as the same settings.
func FuzzConfig(f *testing.F) {
	f.Add("render: {namespace: prod, images: [{name: web, newTag: '2'}]}\nlint: {rules: {practice/*: off}}")
	f.Add("{apiVersion: v1, kind: ConfigMap, data: {image: 'web:2, db=pg', clean: 'yes', skip: Pod Job}}")
	f.Add("{apiVersion: fn.kpt.dev/v1alpha1, kind: SetNamespace, namespace: prod, namespaceMatcher: dev}")
	f.Add("{apiVersion: fn.kpt.dev/v1alpha1, kind: SetImage, image: {name: web, newName: shop}}")
	disk := files.Disk(nil)
	rewrite := func(text []byte) ([]byte, error) {
		config, err := parseConfig(disk, ConfigName, text, ".")
		if err != nil {
			return nil, err
		}
		return yaml.Marshal(config)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := rewrite([]byte(text))
		if err != nil {
			return
		}
		if second, err := rewrite(first); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%s is read back as %s, %v", first, second, err)
		}
	})
}
