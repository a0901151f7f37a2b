package rewrite

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// moved gives each object of a file a namespace, and lets arrange sort or drop the documents.
func moved(t rapid.TB, name, content string, arrange func([]yamltext.Piece) []yamltext.Piece) []File {
	t.Helper()
	source, err := yamltext.NewSource(name, []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	var pieces []yamltext.Piece
	for _, document := range source.Documents() {
		tree := manifest.Parse(document).Edit()
		for _, object := range tree.Objects {
			yamlnode.SetAfter(object.Get("metadata"), "name", "namespace", "prod")
		}
		piece, err := tree.Piece()
		if err != nil {
			t.Fatal(err)
		}
		pieces = append(pieces, piece)
	}
	if arrange != nil {
		pieces = arrange(pieces)
	}
	return Changed([]*yamltext.Source{source}, pieces)
}

func diffOf(t rapid.TB, files []File) string {
	t.Helper()
	var out strings.Builder
	for _, file := range files {
		if err := file.WriteDiff(&out); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

// applied applies a diff as the program patch would, but allows no offset and no fuzz.
func applied(t rapid.TB, text, diff string) string {
	t.Helper()
	old := slices.Collect(strings.Lines(text))
	at := 0
	var out []string
	lines := slices.Collect(strings.Lines(diff))
	for i := 2; i < len(lines); i++ {
		line := lines[i]
		if i+1 < len(lines) && lines[i+1][0] == '\\' {
			line = strings.TrimSuffix(line, "\n")
			i++
		}
		var from, removed, to, added int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &from, &removed, &to, &added); err == nil {
			from -= min(1, removed)
			if out, at = append(out, old[at:from]...), from; to-min(1, added) != len(out) {
				t.Fatalf("%q follows %d lines in\n%s", line, len(out), diff)
			}
			continue
		}
		if line[0] != '+' {
			if at++; old[at-1] != line[1:] {
				t.Fatalf("line %d is %q, not %q, in\n%s", at, old[at-1], line[1:], diff)
			}
		}
		if line[0] != '-' {
			out = append(out, line[1:])
		}
	}
	return strings.Join(append(out, old[at:]...), "")
}

func TestDiffAppliesAndKeepsSecrets(t *testing.T) {
	objects := []string{
		"{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostname: größe}}",
		"{apiVersion: v1, kind: Pod, metadata: {name: b, namespace: prod}}",
		`{apiVersion: v1, kind: Secret, metadata: {name: c, labels: {a: b}}, ` +
			`stringData: {a: hunter2, b: "hunter2\nhunter2\n"}}`,
	}
	yamltest.Check(t, func(t *rapid.T) {
		var documents []string
		for _, object := range rapid.SliceOfN(rapid.SampledFrom(objects), 1, 5).Draw(t, "objects") {
			documents = append(documents, yamltest.Print(t, yamltest.Read(t, object), true))
		}
		mark := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")
		text := mark + strings.Join(documents, "\n---\n")
		files := moved(t, "a.yaml", text, func(pieces []yamltext.Piece) []yamltext.Piece {
			return rapid.Permutation(pieces).Draw(t, "order")[rapid.IntRange(0, 1).Draw(t, "dropped"):]
		})
		diff := diffOf(t, files)
		if strings.Contains(diff, "hunter2") {
			t.Fatalf("a value is shown in\n%s", diff)
		}
		for line := range strings.Lines(diff) {
			if line[0] == ' ' && strings.Contains(line, "***") {
				t.Fatalf("the context is masked in\n%s", diff)
			}
		}
		if len(files) > 0 && !strings.Contains(diff, "***") {
			if got, want := applied(t, text, diff), mark+string(files[0].text); got != want {
				t.Fatalf("%s\ngives %q, want %q", diff, got, want)
			}
		}
	})
}

func TestDiffOfALongListIsMinimal(t *testing.T) {
	const item = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n"
	text := "apiVersion: v1\nkind: List\nitems:\n" + strings.Repeat(item, 500)
	diff := diffOf(t, moved(t, "a.yaml", text, nil))
	if strings.Count(diff, "\n+ ") != 500 || strings.Contains(diff, "\n-") {
		t.Errorf("got\n%s", diff)
	}
}

func TestLabel(t *testing.T) {
	working, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"./deploy/a.yaml":                "a/deploy/a.yaml",
		filepath.Join(working, "a.yaml"): "a/a.yaml",
		"my app.yaml":                    "a/my app.yaml\t",
		"a\nb":                           `"a/a\nb"`,
	} {
		if got := label("a/", name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
