package define

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// wordFinder returns a function that finds the word at the caret ‸ in a text.
func wordFinder(t testing.TB) func(text string) *word {
	t.Helper()
	file := filepath.Join(t.TempDir(), "a.yaml")
	if err := os.WriteFile(file, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	input, err := load.List(t.Context(), files.Disk(nil), []string{file}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) *word {
		before, after, _ := strings.Cut(text, "‸")
		line := before[strings.LastIndex(before, "\n")+1:]
		at := yamlnode.Position{Line: strings.Count(before, "\n") + 1, Column: utf8.RuneCountInString(line) + 1}
		return wordAt(input, assist.Cursor{File: file, Text: []byte(before + after), Position: at})
	}
}

func TestTheValueAtTheCursor(t *testing.T) {
	wordIn := wordFinder(t)
	for text, want := range map[string]string{
		"name: we‸b":                    "web",
		"name: 'we‸b' # why":            "web",
		"names: [db, we‸b]":             "web",
		"na‸me: web":                    "",
		"name: web # wh‸y":              "",
		"a: &app web\nname: *a‸pp":      "web",
		"a: &app '${APP}'\nname: *a‸pp": "${APP}",
		"name: *unkn‸own":               "*unknown",
	} {
		if got := wordIn(text).text; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestMayBeIn(t *testing.T) {
	wordIn := wordFinder(t)
	for _, c := range []struct {
		word, built string
		want        bool
	}{
		{"settings", "prod-settings-5f8k2", true},
		{"settings", "setting", false},
		{"80", "web:80", true},
		{"80", "8080", false},
		{"db", "shop-db-5f8k2", true},
		{"db", "proddb", true},
		{"db", "web-5db2k", false},
		{"web-${ENV}-tls", "web-prod-tls", true},
		{"web-${ENV}-tls", "web-prod", false},
		{"web-{{ .Release.Name }}", "web-shop", true},
	} {
		if got := wordIn("name: ‸" + c.word).mayBeIn(c.built); got != c.want {
			t.Errorf("%q in %q: got %t, want %t", c.word, c.built, got, c.want)
		}
	}
}

func TestRepairKeepsTheOtherDocumentsOnTheirLines(t *testing.T) {
	const want = "a: b\n---\n" + `{"name":"web","ports":[]}` + "\n\n---\nc: d\n"
	w := wordFinder(t)("a: b\n---\nname: we‸b\nports: [\n---\nc: d\n").repaired()
	if got := string(w.source.Text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKeyOrPort(t *testing.T) {
	const text = `{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{name: http, port: 80}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: old, b: only}, stringData: {a: new}}
`
	objects := manifest.NewBatch(yamltext.NewText("a.yaml", []byte(text))).Objects()
	service, secret := objects[0], objects[1]
	for _, c := range []struct {
		object     *manifest.Object
		name, want string
	}{
		{service, "http", "http"},
		{service, "80", "80"},
		{service, "443", ""},
		{secret, "a", "new"},
		{secret, "b", "only"},
		{secret, "c", ""},
	} {
		if got := yamlnode.Text(keyOrPort(c.object, c.name)); got != c.want {
			t.Errorf("%q in the %s: got %q, want %q", c.name, c.object.Kind, got, c.want)
		}
	}
}

// FuzzWordAt checks that a word lies within its line, and that repairing its document keeps the number of lines.
func FuzzWordAt(f *testing.F) {
	f.Add("a: &app web\nname: *a‸pp\n")
	f.Add("a: b\n---\nname: größe-${E‸NV}\nports: [\n---\nc: d\n")
	f.Add("{{ if .Values.a }}\nname: {{ .Release.Name }}-we‸b\n{{ end }}\n")
	f.Add("[{[\nc‸")
	wordIn := wordFinder(f)
	f.Fuzz(func(t *testing.T, text string) {
		w := wordIn(text)
		if w == nil {
			return
		}
		if w.Offset > len(w.Line) || !utf8.ValidString(w.Line[:w.Offset]) {
			t.Fatalf("the offset %d is not at a character of %q", w.Offset, w.Line)
		}
		if !w.isValue() {
			return
		}
		repaired := w.repaired().source.Text
		if bytes.Count(repaired, []byte("\n")) != bytes.Count(w.source.Text, []byte("\n")) {
			t.Fatalf("the lines have moved in %q", repaired)
		}
	})
}
