package manifest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// readAll returns each object as JSON, and the findings of all documents.
func readAll(t *testing.T, text string) (objects []string, findings []finding.Finding) {
	t.Helper()
	source, err := yamltext.NewSource("in.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range source.Documents() {
		tree := Parse(document)
		for _, object := range tree.Objects {
			objects = append(objects, string(yamlnode.AppendJSON(nil, object.Node)))
		}
		findings = append(findings, tree.Findings...)
	}
	return objects, findings
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		first      = "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    é\n    😀\n"
		second     = "apiVersion: v1\nkind: Pod\n"
		firstJSON  = `{"apiVersion":"v1","kind":"ConfigMap","data":{"a":"é\n😀\n"}}`
		secondJSON = `{"apiVersion":"v1","kind":"Pod"}`
		clean      = first + "---\n" + second
	)
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"clean":                   clean,
		"CRLF":                    strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark":         "\ufeff" + clean,
		"marked files joined":     "\ufeff" + first + "---\n\ufeff" + second,
		"UTF-16 from PowerShell":  utf16(unicode.LittleEndian),
		"UTF-16, big-endian":      utf16(unicode.BigEndian),
		"no last line end":        strings.TrimSuffix(clean, "\n"),
		"empty documents":         "---\n---\n# nothing\n---\n" + first + "---\nnull\n---\n\n---\n" + second + "---\n",
		"document ends":           first + "...\n---\n" + second + "...\n",
		"document end alone":      first + "...\n" + second,
		"comments after ---":      "--- # one\n" + first + "---   # two\n" + second,
		"directive":               "%YAML 1.1\n---\n" + clean,
		"indented as a whole":     first + "---\n  apiVersion: v1\n  kind: Pod\n",
		"JSON Lines":              firstJSON + "\n" + secondJSON + "\n",
		"JSON on one line":        firstJSON + " " + secondJSON,
		"JSON after ---":          "--- " + firstJSON + "\n--- " + secondJSON,
		"JSON indented with tabs": strings.ReplaceAll(firstJSON, ",", ",\n\t") + "\n" + secondJSON,
		"JSON with surrogates":    strings.Replace(firstJSON, "😀", `\ud83d\ude00`, 1) + secondJSON,

		"List": `{"apiVersion": "v1", "kind": "List", "items": [` + firstJSON + "," + secondJSON + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			objects, findings := readAll(t, text)
			if want := []string{firstJSON, secondJSON}; !slices.Equal(objects, want) || findings != nil {
				t.Errorf("got %q and findings %v, want %q", objects, findings, want)
			}
		})
	}
}

const podHead = "apiVersion: v1\nkind: Pod\n"

func aliasBomb() string {
	text := podHead + "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text
}

// The positions of syntax errors come from the parser's unexported state, so this also guards an upgrade of it.
func TestUnreadableTextNamesPositionAndCause(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"tab", podHead + "spec:\n\tnodeName: a\n", "yaml/syntax 4:1 a tab is used for indentation"},
		{"pasted space", podHead + "spec:\n  a: b\n\u00a0\u00a0c\n", "yaml/syntax 5:1 a non-breaking space"},
		{
			"template value",
			podHead + "spec:\n  nodeName: {{ .Values.node }}\n",
			"yaml/syntax 4:13 an unrendered {{ }} template",
		},
		{
			"template control",
			podHead + "{{- if .Values.on }}\nspec: {}\n{{- end }}\n",
			"yaml/syntax 3:1 an unrendered {{ }} template",
		},
		{
			"merge conflict",
			podHead + "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> other\n",
			"yaml/syntax 3:1 an unresolved merge conflict",
		},
		{"code fence", "```yaml\n" + podHead + "```\n", "yaml/syntax 1:1 a Markdown code fence"},
		{"comment in JSON", "{\"a\": 1, // one\n\"b\": 2}", "yaml/syntax 1:10 neither YAML nor JSON has //"},
		{"next-line characters", "a: b\u0085---\u0085c: d\n", "yaml/syntax 1:1 a --- follows an unusual line break"},
		{"Latin-1", podHead + "a: caf\xe9 noir\n", "yaml/syntax 3:8 the text is not UTF-8"},
		{"open quote", podHead + "a: \"b\nc: d\n", "yaml/syntax 3:4 found unexpected end of stream"},
		{"open bracket", podHead + "a: [b\nc: d\n", "yaml/syntax 3:4 did not find expected ',' or ']'"},
		{"indentation", podHead + "spec:\n    a: b\n    c: d\n  e: f\n", "yaml/syntax 6:3 did not find expected key"},
		{"colon in a value", podHead + "a: b: c\n", "yaml/syntax 3:5 mapping values are not allowed"},
		{"unknown alias", podHead + "a: *hunter2\n", "yaml/syntax 3:4 an alias names no anchor"},
		{"infinity", podHead + "a: .inf\n", "yaml/syntax 3:4 YAML reads this as infinity"},
		{"null key", podHead + "~: a\n", "yaml/syntax 3:1 a key must be"},
		{"merge of a scalar", podHead + "<<: a\n", "yaml/syntax 3:5 << takes a mapping"},
		{"duplicate key", podHead + "a: 1\nb: 2\na: 3\n", `yaml/duplicate-key 5:1 duplicate key "a"`},
		{"duplicate by type", podHead + "1: a\n\"1\": b\n", `yaml/duplicate-key 4:1 duplicate key "1"`},
		{"no kind", "apiVersion: v1\nKind: Pod\n", "schema/not-an-object 2:1 the object has no kind"},
		{"a list", "- a\n", "schema/not-an-object 1:1 expected a Kubernetes object, found a list"},
		{"alias cycle", podHead + "a: &a [*a]\n", "yaml/limit 3:8 the alias is within its own anchor"},
		{"merge cycle", podHead + "a: &a {<<: *a}\n", "yaml/limit 3:12 the alias is within its own anchor"},
		{
			"alias bomb",
			aliasBomb(),
			"yaml/limit 9:10 with its aliases expanded, the object is over the limit of 16 MiB",
		},
		{
			"deep",
			podHead + "a: " + strings.Repeat("[", 500) + strings.Repeat("]", 500),
			"yaml/limit 3:503 the nesting is over the limit of 500 levels",
		},
		{
			"large",
			podHead + "a: " + strings.Repeat("x", yamltext.MaxObject),
			"yaml/limit 1:1 the object is over the limit of 16 MiB",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, findings := readAll(t, c.text)
			if len(findings) != 1 {
				t.Fatalf("got %v, want one finding", findings)
			}
			f := findings[0]
			span := f.Location().Span
			got := fmt.Sprintf("%s %d:%d %s", f.Rule().Name, span.Line, span.Column, f.Message())
			if !strings.HasPrefix(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNestingUpToTheLimitIsRead(t *testing.T) {
	nested := strings.Repeat("[", yamltext.MaxDepth-1) + strings.Repeat("]", yamltext.MaxDepth-1)
	objects, findings := readAll(t, podHead+"a: "+nested)
	if len(objects) != 1 || findings != nil {
		t.Errorf("got %d objects and %v", len(objects), findings)
	}
}

func TestLimitIsOnEachItemOfAList(t *testing.T) {
	value := strings.Repeat("x", yamltext.MaxObject/2)
	for name, text := range map[string]string{
		"YAML": "apiVersion: v1\nkind: List\nitems:\n" +
			strings.Repeat("- apiVersion: v1\n  kind: Pod\n  a: "+value+"\n", 3),
		"JSON": `{"apiVersion":"v1","kind":"PodList","items":[` + strings.Repeat(`{"a":"`+value+`"},`, 2) + "{}]}",
	} {
		if objects, findings := readAll(t, text); len(objects) != 3 || findings != nil {
			t.Errorf("%s: got %d objects and %v", name, len(objects), findings)
		}
	}
}

func TestBrokenDocumentHidesNoOther(t *testing.T) {
	const pod = `{"apiVersion":"v1","kind":"Pod"}`
	for name, text := range map[string]string{
		"YAML":       podHead + "---\na: \"open\n---\n" + podHead,
		"JSON Lines": pod + "\n\n\n" + `{"a": ` + "]\n" + pod + "\n",
	} {
		objects, findings := readAll(t, text)
		if !slices.Equal(objects, []string{pod, pod}) || len(findings) != 1 || findings[0].Location().Span.Line != 4 {
			t.Errorf("%s: got %q and %v, want both pods and one finding on line 4", name, objects, findings)
		}
	}
}
