package yamltext

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Each of the writeCases edits text's tree until it equals want's. The written result must be exactly want.
var writeCases = []struct{ name, text, want string }{
	{"quotes stay", "a: 'x'\nb: \"x\"\nc: x\n", "a: 'y''s'\nb: \"z\"\nc: z\n"},
	{
		"text that a reader would retype",
		"a: x\nb: x\nc: x\nd: x\n",
		"a: \"no\"\nb: \"1.10\"\nc: \"2026-01-02\"\nd: \"12:30\"\n",
	},
	{"a number loses the quotes", "a: '1' # one\n", "a: 2 # one\n"},
	{"after multi-byte text", "a: {日本: ü😀, b: x} # é\n", "a: {日本: ü😀, b: z} # é\n"},
	{"after a line separator", "a: \"x\u2028z\"\nb: x\n", "a: \"x\u2028z\"\nb: z\n"},
	{"an empty value", "a: # why\nb:\n", "a: x # why\nb: z\n"},
	{"a tag stays", "a: !!str x\n", "a: !!str z\n"},
	{"a value on its own line", "a:\n  # why\n  x\n", "a:\n  # why\n  z\n"},
	{
		"a folded scalar keeps its folds",
		"a: >- # why\n    one,\n    two\nb: 1\n",
		"a: >- # why\n    one,\n    three\nb: 1\n",
	},
	{
		"a literal keeps its indentation and comment",
		"a: | # why\n     one\nb: 1\n",
		"a: | # why\n     one\n     two\nb: 1\n",
	},
	{"a literal would swallow the comment", "a: x\n    # why\nb: 1\n", "a: \"one\\ntwo\\n\"\n    # why\nb: 1\n"},

	{"a new key after a literal", "a: |+\n  x\n\n", "a: |+\n  x\n\nb: 1\n"},
	{"a new key without a final newline", "a: 1", "a: 1\nb: 2"},
	{"new lines end in CRLF", "a: 1\r\n", "a: 1\r\nb:\r\n  c: |\r\n    one\r\n    two\r\n"},
	{"new blocks indent as the old", "a:\n    b:\n      - x\n", "a:\n    b:\n      - x\nc:\n    d:\n      - z\n"},
	{"a new item keeps the dash's gap", "a:\n-   b: 1\n", "a:\n-   b: 1\n-   b: 2\n    c: 3\n"},
	{
		"a new item follows the comments within the last",
		"a:\n- b: 1\n\n  # c: 2\n# d\nd: 1\n",
		"a:\n- b: 1\n\n  # c: 2\n- b: 2\n# d\nd: 1\n",
	},
	{"a new first item precedes the comment of the old", "a:\n# x\n- x\n", "a:\n- w\n# x\n- x\n"},
	{"a new key beside an explicit one", "a:\n  ? long\n  : 1\n", "a:\n  ? long\n  : 1\n  b: 2\n"},

	{"the first key of an item goes", "a:\n- b: 1\n  c: 2\n", "a:\n- c: 2\n"},
	{"the first key goes, the layout stays", "a:\n  b: 1\n\n# c\n  c: 2\n", "a:\n\n# c\n  c: 2\n"},
	{"the comments within a key go with it", "a: |\n  x\nb:\n  c: 1\n  # d: 2\n# e\ne: 1\n", "a: |\n  x\n# e\ne: 1\n"},
	{"blank lines would join a kept literal", "a: |+\n  x\nb: 1\n\nc: 1\n", "a: |+\n  x\nc: 1\n"},
	{"a kept literal becomes the last", "a: |+\n  x\n\nb: 1", "a: |+\n  x\n\n"},
	{"an explicit key goes", "a: 1\n? long\n: 1\n", "a: 1\n"},
	{"the last key goes", "a: # why\n  b: 1\nc:\n- x\n", "a: {} # why\nc: []\n"},
	{"every key changes", "a: &m\n  # why\n  b: 1\n", "a: &m\n  # why\n  c: 1\n"},

	{"flow", "a: {b: 1, c: [x, z], d: 2}\n", "a: {c: [x, \"v,w\"], e: 3}\n"},
	{"flow with keys alone", "a: {b, c: , d: 1}\n", "a: {b: 1, d: 1}\n"},
	{"flow with an empty last value", "a: {b: }\n", "a: {b: , c: 1 }\n"},
	{"a comment without a space", "a: {}# one\nb: '1'# two\n", "a: x # one\nb: 2 # two\n"},
	{
		"flow comments stay with their entries",
		"a: [\n  x, # one\n  v, # two\n  # three\n  z, # three\n]\n",
		"a: [\n  x, # one\n  # three\n  z, # three\n  w,\n]\n",
	},
	{"the last flow entry goes", "a: {\n  b: 1, # one\n  c: 2 # two\n}\n", "a: {\n  b: 1 # one\n}\n"},
	{
		"KYAML",
		"{\n  apiVersion: \"v1\",\n  a: {\n    b: \"x\",\n  },\n}\n",
		"{\n  apiVersion: \"v1\",\n  a: {\n    b: \"x\",\n    c: \"z\",\n  },\n}\n",
	},
	{"compact JSON", `{"a":{"b":1}}`, `{"a":{"b":1,"c":["<x>",null]}}`},
	{"JSON with tabs", "{\n\t\"a\": {},\n\t\"b\": 1\n}\n", "{\n\t\"a\": {\n\t\t\"c\": \"x\"\n\t}\n}\n"},
	{"JSON below a comment", "# Source: a.yaml\n{\"a\": 1}\n", "# Source: a.yaml\n{\"a\": 1, \"b\": \"x\"}\n"},
	{"JSON within YAML", "a:\n- {\"b\": 1}\n", "a:\n- {\"b\": 1, \"c\": \"x\"}\nd: x\n"},

	{"an alias follows its anchor", "a: &x v\nb: *x\n", "a: &x w\nb: *x\n"},
	{"an alias that must not follow", "a: &x v\nb: *x # why\n", "a: &x w\nb: v # why\n"},
	{"an alias alone", "a: &x {c: 1}\nb: *x\n", "a: &x {c: 1}\nb: {c: 2}\n"},
	{"an anchor goes", "a: &x\n  c: 1\nb: *x\n", "b:\n  c: 1\n"},
	{"an anchor outlives its value", "a: &x {}\nb: *x\nc:\n- &z v\n", "a: &x {d: 1}\nb: *x\nc:\n- &z\n  e: 1\n"},
	{"a merged key is overridden", "a: &x {c: 1}\nb:\n  <<: *x\n", "a: &x {c: 1}\nb:\n  <<: *x\n  c: 2\n"},
	{"a merged key goes", "a: &x {c: 1, d: 2}\nb:\n  <<: *x\n", "a: &x {c: 1, d: 2}\nb:\n  d: 2\n"},
	{
		"a merge would repeat a key above it",
		"a: &x {c: 1}\nb:\n  d: 2\n  <<: *x\n",
		"a: &x {c: 1, d: 2}\nb:\n  d: 2\n  c: 1\n",
	},
}

func TestWrite(t *testing.T) {
	for _, c := range writeCases {
		t.Run(c.name, func(t *testing.T) {
			tree, wanted := editable(t, c.text), yamlnode.Detach(editable(t, c.want).Root)
			yamlnode.Unstyle(wanted)
			yamlnode.Assign(tree.Root, wanted)
			if got := written(t, tree); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestItemsMoveWithTheirComments(t *testing.T) {
	tree := editable(t, "items:\n# one\n- a: &x 1 # first\n  # b: 2\n\n# two\n- b: *x\n# end\n")
	slices.Reverse(yamlnode.Get(tree.Root, "items").Content)
	want := "items:\n# two\n- b: 1\n\n# one\n- a: &x 1 # first\n  # b: 2\n# end\n"
	if got := written(t, tree); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestUnwritableEditLeavesTheText(t *testing.T) {
	const text = "a: 1\n"
	tree := editable(t, text)
	yamlnode.Set(tree.Root, strings.Repeat("k", 2000), yamlnode.NewInt(1)) // YAML limits a plain key to 1024 characters
	if got, err := tree.Text(); !errors.Is(err, errUnwritable) || string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestJoin(t *testing.T) {
	for _, c := range []struct {
		name  string
		files []string
		// order picks from the documents of all the files.
		order []int
		want  string
	}{
		{
			"separators stay",
			[]string{"# top\n--- # one\na: 1\n...\n---\n\n--- {b: 1}"},
			[]int{0, 1, 2, 3},
			"# top\n--- # one\na: 1\n...\n---\n\n--- {b: 1}",
		},
		{"the first goes", []string{"a: 1\n---\nb: 1\n"}, []int{1}, "b: 1\n"},
		{"the first goes, after a separator", []string{"---\na: 1\n---\nb: 1\n"}, []int{1}, "---\nb: 1\n"},
		{"flow YAML must not pass for JSON", []string{"a: 1\n---\n{b: 1}\n"}, []int{1}, "---\n{b: 1}\n"},
		{"sorted, without a final newline", []string{"a: 1\r\n---\r\nb: 1"}, []int{1, 0}, "b: 1\r\n---\r\na: 1\r\n"},
		{"files", []string{"a: 1", "---\nb: 1\n", "c: 1\n"}, []int{0, 1, 2}, "a: 1\n---\nb: 1\n---\nc: 1\n"},
		{
			"JSON files",
			[]string{`{"a":1}`, "{\"b\":1}\n{\"c\":1}\n"},
			[]int{2, 0, 1},
			"{\"c\":1}\n{\"a\":1}\n{\"b\":1}\n",
		},
		{
			"JSON lines and YAML",
			[]string{"{\"a\":1}\n{\"b\":1}\n", "c: 1\n"},
			[]int{0, 1, 2},
			"---\n{\"a\":1}\n---\n{\"b\":1}\n---\nc: 1\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var documents []*Document
			for _, text := range c.files {
				documents = append(documents, (&Source{Text: []byte(text)}).Documents()...)
			}
			var pieces []Piece
			for _, i := range c.order {
				pieces = append(pieces, Piece{Document: documents[i]})
			}
			if got := string(Join(pieces)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTextThatNeedsQuotesGetsThem(t *testing.T) {
	for _, text := range []string{"shop:", "yes", "null", "1.10", "@shop", "a: b", "a #b", "a,b", ""} {
		tree := editable(t, "{name: shop}\n")
		yamlnode.SetText(yamlnode.Get(tree.Root, "name"), text)
		if got, want := written(t, tree), `{name: "`+text+"\"}\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnEditKeepsTheSizeLimit(t *testing.T) {
	tree := editable(t, "name: shop\n")
	yamlnode.SetText(yamlnode.Get(tree.Root, "name"), strings.Repeat("x", MaxObject))
	if _, err := tree.Piece(); err == nil || !strings.Contains(err.Error(), overSize) {
		t.Errorf("got %v", err)
	}
}
