package templates

import (
	"slices"
	"strings"
	"testing"
)

func TestPathsFollowTheDotAndVariables(t *testing.T) {
	for text, want := range map[string][]string{
		`{{ printf "%s%s" .Values.a.b $.Release.Name }}`:               {"Values.a.b", "Release.Name"},
		`{{ with .Values.a }}{{ with .b }}{{ .c }}{{ end }}{{ end }}`:  {"Values.a.b.c"},
		`{{ with .Values.a }}{{ else }}{{ .Values.b }}{{ end }}`:       {"Values.b"},
		`{{ range $item := .Values.a }}{{ $item.b }}{{ end }}`:         {"Values.a.*.b"},
		`{{ range .Values.a }}{{ $.Values.b }}{{ end }}`:               {"Values.b"},
		`{{ $a := .Values.a | default dict }}{{ $a = $a }}{{ $a.b }}`:  {"Values.a.b"},
		`{{ define "name" }}{{ (.image).tag | default .a }}{{ end }} `: {"image", "a"},
	} {
		f := NewFile("a.yaml", text)
		if failure := f.Parse(); failure != nil {
			t.Fatal(failure)
		}
		var got []string
		for _, path := range f.nodes[slices.IndexFunc(f.nodes, (*Node).Prints)].Paths() {
			got = append(got, strings.Join(path, "."))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
