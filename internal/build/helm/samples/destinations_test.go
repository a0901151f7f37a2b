package samples

import (
	"reflect"
	"strings"
	"testing"
)

// Each template writes the value .x.
var destinationCases = []struct {
	name     string
	template string
	isList   bool
	keys     string
	isWhole  bool
}{
	{"after a key", "kind: Service\nspec:\n  type: {{ .x }}", false, "Service type", true},
	{"in quotes", "data:\n  mode: \"{{ .x }}\"", false, "data mode", true},
	{"part of a text", "image: {{ .x }}:latest", false, "image", false},
	{"in an item", "ports:\n- name: web\n  port: {{ .x }}", false, "ports port", true},
	{"as an item", "args:\n- {{ .x }}", false, "args", true},
	{"by nindent", "metadata:\n  labels:\n{{- toYaml .x | nindent 4 }}", false, "metadata labels", true},
	{"mapping beside a key", "pod:\n  volumes:\n{{- toYaml .x | nindent 2 }}", false, "pod", true},
	{"list beside its key", "pod:\n  volumes:\n{{- toYaml .x | nindent 2 }}", true, "pod volumes", true},
	{"within a condition", "port: {{ if .on }}{{ .x }}{{ end }}", false, "port", true},
	{"in a named template", "outer:\n{{ define \"a\" }}\n  inner: {{ .x }}", false, "inner", true},
}

func TestDestinationAt(t *testing.T) {
	for _, c := range destinationCases {
		d := destinationAt(c.template, strings.Index(c.template, ".x"), c.isList)
		if keys := strings.Join(d.keys, " "); keys != c.keys || d.isWhole != c.isWhole {
			t.Errorf("%s: got %q and isWhole %t, want %q and %t", c.name, keys, d.isWhole, c.keys, c.isWhole)
		}
	}
}

// FuzzDestinationAt checks that each key comes from the text, and that the kind of line end makes no difference.
func FuzzDestinationAt(f *testing.F) {
	for _, c := range destinationCases {
		before, after, _ := strings.Cut(c.template, ".x")
		f.Add(before, ".x"+after, c.isList)
	}
	toCRLF := strings.NewReplacer("\n", "\r\n").Replace
	f.Fuzz(func(t *testing.T, before, after string, isList bool) {
		text := before + after
		d := destinationAt(text, len(before), isList)
		for _, key := range d.keys {
			if !strings.Contains(before, key) {
				t.Errorf("the key %q is not before the action", key)
			}
		}
		crlf := toCRLF(text)
		if strings.Contains(text, "\r") || len(crlf) > maxLine { // longer line ends would move the limits
			return
		}
		if got := destinationAt(crlf, len(toCRLF(before)), isList); !reflect.DeepEqual(got, d) {
			t.Errorf("got %+v with CRLF, and %+v without", got, d)
		}
	})
}
