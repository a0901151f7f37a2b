package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/text/yamltest"
)

// These tests compare the two patch engines with the libraries that Kubernetes uses.
// They avoid only the differences that docs/rendering.md lists.

type mapping = map[string]any

func toJSON(t rapid.TB, value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// patched writes an object in a random style and patches it. It returns nil if Slipway refuses the patch.
func patched(t *rapid.T, object mapping, patch []byte) (result any, said string) {
	input := yamltest.Print(t, yamltest.Read(t, string(toJSON(t, object))), false)
	output, said := renderText(Config{Patches: []types.Patch{{Patch: string(patch), Target: &types.Selector{}}}}, input)
	if said != "" {
		return nil, said
	}
	return yamltest.Read(t, output), ""
}

func anyValue(depth int) *rapid.Generator[any] {
	scalar := rapid.SampledFrom([]any{"x", "1", "", 1, 2.5, true})
	if depth == 0 {
		return scalar
	}
	inner := anyValue(depth - 1)
	key := rapid.SampledFrom([]string{"a", "b", "0", "c/d", "e~f"})
	return rapid.OneOf(scalar, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(key, inner, 0, 3).AsAny())
}

// pointersIn lists the JSON pointers that exist in a value, and some beside them that do not.
func pointersIn(path string, value any) (present, absent []string) {
	present = []string{path}
	absent = []string{path + "/9"}
	descend := func(token string, child any) {
		p, a := pointersIn(path+"/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(token), child)
		present = append(present, p...)
		absent = append(absent, a...)
	}
	switch value := value.(type) {
	case []any:
		absent = append(absent, path+"/-", fmt.Sprintf("%s/%d", path, len(value)))
		for i, item := range value {
			descend(fmt.Sprint(i), item)
		}
	case mapping:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			descend(key, value[key])
		}
	}
	return present, absent
}

func drawOperation(t *rapid.T, spec any) mapping {
	present, absent := pointersIn("/spec", spec)
	op := rapid.SampledFrom([]string{"add", "remove", "replace", "move", "copy", "test"}).Draw(t, "op")
	locations := slices.Concat(present, absent)
	if op == "replace" {
		locations = present // the library adds an absent key
	}
	return mapping{
		"op":    op,
		"path":  rapid.SampledFrom(locations).Draw(t, "path"),
		"from":  rapid.SampledFrom(present).Draw(t, "from"),
		"value": anyValue(1).Draw(t, "value"),
	}
}

func TestOperationsAgreeWithTheLibrary(t *testing.T) {
	yamltest.Check(t, func(t *rapid.T) {
		spec := mapping{"a": anyValue(2).Draw(t, "a"), "b": anyValue(2).Draw(t, "b")}
		object := mapping{"apiVersion": "example.com/v1", "kind": "Widget", "spec": spec}
		var operations []mapping
		var want any = object
		for range rapid.IntRange(1, 5).Draw(t, "operations") {
			if want == nil || want.(mapping)["spec"] == nil {
				break
			}
			operation := drawOperation(t, want.(mapping)["spec"])
			isIntoSource := func() bool {
				return strings.HasPrefix(operation["path"].(string), operation["from"].(string)+"/")
			}
			if operation["op"] == "move" && isIntoSource() {
				operation["op"] = "copy" // the library lets a list's item move into its successor
			}
			operations = append(operations, operation)
			decoded, err := jsonpatch.DecodePatch(toJSON(t, []mapping{operation}))
			if err != nil {
				t.Fatal(err)
			}
			text, err := decoded.Apply(toJSON(t, want))
			want = nil
			if err == nil {
				want = yamltest.Read(t, string(text))
			}
		}
		if got, said := patched(t, object, toJSON(t, operations)); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s makes %s of %s, saying %q; want %s",
				toJSON(t, operations), toJSON(t, got), toJSON(t, object), said, toJSON(t, want))
		}
	})
}

// podDrawer draws a Pod, or a patch for one. The patch deletes only where the Pod has a parent to delete from.
type podDrawer struct {
	t       *rapid.T
	isPatch bool
}

func (d podDrawer) sometimes() bool { return rapid.IntRange(0, 2).Draw(d.t, "sometimes") == 0 }

func (d podDrawer) words() []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), 1, 3, rapid.ID).Draw(d.t, "words")
}

// some keeps or leaves out each field, and in a patch may delete it.
func (d podDrawer) some(fields mapping, mayDelete bool) mapping {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch {
		case d.sometimes():
			delete(fields, key)
		case mayDelete && d.isPatch && d.sometimes():
			fields[key] = nil
		}
	}
	return fields
}

func (d podDrawer) containers() (containers []any) {
	for _, name := range []string{"a", "b", "c"} {
		var variables []any
		for _, name := range d.words() {
			variables = append(variables, mapping{"name": name, "value": d.words()[0]})
		}
		container := d.some(mapping{"image": d.words()[0], "args": d.words(), "env": variables}, name == "a")
		if d.isPatch && d.sometimes() {
			container = mapping{directive: "delete"}
		}
		container["name"] = name
		if name == "a" || !d.sometimes() {
			containers = append(containers, container)
		}
	}
	return containers
}

func (d podDrawer) pod() mapping {
	metadata := mapping{
		"name":       "shop",
		"finalizers": d.words(),
		"labels":     d.some(mapping{"a": d.words()[0], "b": "1"}, true),
	}
	selector := d.some(mapping{"a": "x", "b": d.words()[0]}, false)
	spec := mapping{
		"containers":   d.containers(),
		"nodeSelector": selector,
		"tolerations":  []any{mapping{"key": d.words()[0]}},
	}
	if d.isPatch {
		if d.sometimes() {
			selector[directive] = "replace"
		}
		if d.sometimes() {
			delete(metadata, "finalizers")
			metadata[deleteFromList+"finalizers"] = d.words()
		}
		spec = d.some(spec, true)
		if d.sometimes() {
			spec[retainKeys] = append([]string{"nodeName"}, slices.Sorted(maps.Keys(spec))...)
		}
	}
	return mapping{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
}

// sortMerged sorts the merged lists, since Slipway and the library insert new items at different indexes.
func sortMerged(key string, value any) {
	switch value := value.(type) {
	case mapping:
		for key, child := range value {
			sortMerged(key, child)
		}
	case []any:
		for _, item := range value {
			sortMerged("", item)
		}
		if key == "containers" || key == "env" || key == "finalizers" {
			slices.SortFunc(value, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
	}
}

func TestMergeAgreesWithTheLibrary(t *testing.T) {
	yamltest.Check(t, func(t *rapid.T) {
		object := podDrawer{t, false}.pod()
		patch := toJSON(t, podDrawer{t, true}.pod())
		text, err := strategicpatch.StrategicMergePatch(toJSON(t, object), patch, corev1.Pod{})
		if err != nil {
			t.Fatal(err)
		}
		got, said := patched(t, object, patch)
		want := yamltest.Read(t, string(text))
		sortMerged("", got)
		sortMerged("", want)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s makes\n%s of\n%s, saying %q; want\n%s",
				patch, toJSON(t, got), toJSON(t, object), said, toJSON(t, want))
		}
	})
}
