package yamltext

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var ordinarySeeds = []string{
	"# head\napiVersion: v1\nmetadata:\n  name: a b # note\n\n" +
		"  labels: {a: b, 'c': \"d\\n\"}\nempty:\nlast:   # none\n",
	"a:\n- b: 1\n  c: [x, -1, 1.5, true, False, Null, NULL, tRUE, ~, 'it''s', [], {}]\n" +
		"- - d\n  - http://e:80/#f\n-\n  g: h\ni:\n    - 2001-01-01\n",
	"a: |\n  one\n\n    two\n   \n\n # comment\nb: |- # note\n   three\nc:\n- |\n  four\n",
	"{\n  \"a\": [1, {\"b\":null}],\n  \"c\": \"d\",\n}\n",
	"  a:\n    b\n  \"c d\": --e=f\n",
	"a: one\n  two  \n\n   - three # note\nb:\n- 2001-01-01\n  10:00:00\n- é ’\n  1\n# é\nc: |\n  é\n",
	"a: 'one \n  it''s\n\n\n  two '\nb:\n- \"one\\\n  \\ two \\ \n\n  three \\\n\n  é\"\n",
}

// compareWithLibrary checks that ordinary text parses to the library's nodes, and reports whether it was ordinary.
func compareWithLibrary(t *testing.T, text []byte) bool {
	ours := parseOrdinary(text)
	if ours == nil {
		return false
	}
	library := &Tree{
		Document: &Document{Source: &Source{Text: text}, end: len(text)},
		index:    func() *textIndex { return newTextIndex(text) },
	}
	library.parseWithLibrary(text)
	if got, want := outline(ours), outline(library.original); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q gives\n%v\nand with the library\n%v %v", text, got, want, library.Flaws)
	}
	return true
}

// outline lists a tree's nodes, each with the fields that this package uses.
func outline(root *yaml.Node) (nodes []yaml.Node) {
	if root != nil {
		yamlnode.Each(root, func(n *yaml.Node) {
			nodes = append(nodes, yaml.Node{
				Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Line: n.Line, Column: n.Column,
				Content: make([]*yaml.Node, len(n.Content)),
			})
		})
	}
	return nodes
}

func FuzzOrdinary(f *testing.F) {
	for _, seed := range append(ordinarySeeds, readerSeeds...) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) { compareWithLibrary(t, text) })
}

var typos = []string{
	"", " ", "  ", "\n", "\n ", "\n  ", "- ", "-", ": ", ":", " #", "#", "'", `"`, `\`,
	",", "[", "]", "{", "}", "|", "|-\n", "?", "a", "a: ", "1", ".", "&", "<<",
	"é", "\u00a0", "\u2028", "\ufeff", "\xff",
}

func TestOrdinaryTextReadsAsInTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, seed := range ordinarySeeds {
		if !compareWithLibrary(t, []byte(seed)) {
			t.Errorf("%q is left to the library", seed)
		}
		for range 10_000 {
			text := seed
			for range 1 + random.IntN(4) {
				from := random.IntN(len(text))
				text = text[:from] + typos[random.IntN(len(typos))] + text[min(from+random.IntN(4), len(text)-1):]
			}
			compareWithLibrary(t, []byte(text))
		}
	}
}

// This notices when a version of the library no longer has the private fields that give a fault's column.
func TestSyntaxFaultsHaveTheirColumn(t *testing.T) {
	for text, want := range map[string][2]int{
		"a:\n  b: c\n  d: e: f\n": {3, 7},
		"a:\n  b: [c, *d]\n":      {2, 10},
		"a:\n  b: 'c\n\nd: e\n":   {2, 6},
		"a:\n  b: c\x01\n":        {2, 7},
	} {
		span := NewText("in.yaml", []byte(text)).Documents()[0].Parse().Flaws[0].Span
		if got := [2]int{span.Line, span.Column}; got != want {
			t.Errorf("%q fails at %v, want %v", text, got, want)
		}
	}
}

func TestSyntaxFaultsKeepTheirLineIfTheLibraryChanges(t *testing.T) {
	tree := NewText("in.yaml", []byte("a: b\nc: d\n")).Documents()[0].Parse()
	for _, state := range []any{nil, &struct{ parser *struct{} }{}, &struct{ parser struct{ parser string } }{}} {
		offset := tree.errorOffset(errors.New("yaml: line 2: odd"), "odd", reflect.ValueOf(state))
		if offset != len("a: b\n") {
			t.Errorf("with the state %#v, the fault is at byte %d", state, offset)
		}
	}
}

func TestAliasesOfAllDocumentsCountTogether(t *testing.T) {
	document := "---\na: &a " + strings.Repeat("x", 10_000) + "\n" +
		"b: &b [" + strings.Repeat("*a, ", 30) + "]\n" +
		"c: [" + strings.Repeat("*b, ", 30) + "]\n"
	for copies, refused := range map[int]bool{3: false, 30: true} {
		tree := NewText("in.yaml", []byte(strings.Repeat(document, copies))).Documents()[0].Parse()
		if refused != (len(tree.Flaws) == 1 && strings.Contains(tree.Flaws[0].Message, "256 MiB")) {
			t.Errorf("%d documents: the first has the flaws %v", copies, tree.Flaws)
		}
	}
}
