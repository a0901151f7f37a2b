package templates

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/yaml"
)

func TestCopyIsSprigsAndSharesNoCollection(t *testing.T) {
	version, err := common.ParseKubeVersion("v1.30.2-eks.1")
	if err != nil {
		t.Fatal(err)
	}
	sample := func() map[string]any {
		return map[string]any{
			"Capabilities": &common.Capabilities{KubeVersion: *version, APIVersions: common.VersionSet{"v1"}},
			"version":      semver.MustParse("1.2.3"),
			"date":         time.Unix(1, 0).UTC(),
			"Values":       common.Values{"none": nil, "list": []any{nil, map[string]any{"port": 80.0}}},
			"names":        []string{"b", "a"},
			"Files":        map[string][]byte{"a.txt": []byte("text")},
			"absent":       map[string]any(nil),
			"empty":        []any{},
		}
	}
	original := sample()
	copied := stateless()["deepCopy"].(func(any) any)(original).(map[string]any)
	if want := sprig.TxtFuncMap()["deepCopy"].(func(any) any)(original); !reflect.DeepEqual(copied, want) {
		t.Fatalf("got %#v, want %#v", copied, want)
	}
	copied["Values"].(common.Values)["list"].([]any)[1].(map[string]any)["port"] = 81.0
	copied["names"].([]string)[0] = "c"
	if !reflect.DeepEqual(original, sample()) {
		t.Errorf("a change of the copy has changed the original: %#v", original)
	}
}

func TestYAMLIsReadAndWrittenAsInHelmEachTime(t *testing.T) {
	texts := []string{"", "null", "a: {b: [1, yes, '1', 1e3, ~]}", "1: one", "- a", "a: [", "a: .nan", "a: <b>"}
	for _, text := range texts {
		want := map[string]any{}
		if err := yaml.Unmarshal([]byte(text), &want); err != nil {
			want = map[string]any{"Error": err.Error()}
		}
		written, _ := yaml.Marshal(want)
		for range 2 {
			got := fromYAML(text)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%q is read as %#v, want %#v", text, got, want)
			}
			if toYAML(got) != strings.TrimSuffix(string(written), "\n") {
				t.Errorf("%q is written as %q, want %q", text, toYAML(got), written)
			}
			clear(got) // a template may change what it is given
		}
	}
}

func TestAConversionForgetsAtItsLimit(t *testing.T) {
	c := conversion{convert: func(text []byte) ([]byte, error) { return text, nil }}
	for _, letter := range []string{"a", "b", "c"} {
		if _, err := c.of(strings.Repeat(letter, maxCached/5)); err != nil {
			t.Fatal(err)
		}
	}
	if len(c.results) != 1 {
		t.Errorf("it has %d results, want only the last", len(c.results))
	}
}
