package yamltext

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltest"
)

var (
	someKeys  = []string{"name", "image", "größe", "a b", "yes", "80"}
	someTexts = []string{
		"shop", "shop:1.0", "two words", "日本語です", "", "no", "1.10", "0644", "null",
		"it's", `"a": b #c`, "- x", "*x", "a, [b]", " lead",
		"one\ntwo\n", "one\n  two", "one\n", "kept\n\n", "# hash\n",
	}
)

func drawNode(t *rapid.T, depth int) *yaml.Node {
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case kind < 2 && depth > 0:
		return drawMapping(t, depth, 0)
	case kind == 2 && depth > 0:
		list := yamlnode.NewList()
		for range rapid.IntRange(0, 4).Draw(t, "items") {
			list.Content = append(list.Content, drawNode(t, depth-1))
		}
		return list
	case kind == 3:
		others := []*yaml.Node{
			yamlnode.NewInt(7),
			{Kind: yaml.ScalarNode, Tag: yamlnode.NullTag},
			{Kind: yaml.ScalarNode, Tag: yamlnode.BoolTag, Value: "true"},
		}
		return yamlnode.Copy(rapid.SampledFrom(others).Draw(t, "other"))
	}
	return yamlnode.NewString(rapid.SampledFrom(someTexts).Draw(t, "text"))
}

func drawMapping(t *rapid.T, depth, fewest int) *yaml.Node {
	mapping := yamlnode.NewMapping()
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(someKeys), fewest, 4, rapid.ID).Draw(t, "keys") {
		yamlnode.Set(mapping, key, drawNode(t, depth-1))
	}
	return mapping
}

func drawText(t *rapid.T, aliases bool) string {
	return yamltest.Print(t, yamltest.Read(t, string(yamlnode.AppendJSON(nil, drawMapping(t, 3, 2)))), aliases)
}

func editable(t rapid.TB, text string) *Tree {
	t.Helper()
	tree := (&Source{Text: []byte(text)}).Documents()[0].Parse()
	if len(tree.Flaws) > 0 {
		t.Fatalf("%s\n%s", tree.Flaws[0].Message, text)
	}
	return tree.Edit()
}

func written(t rapid.TB, tree *Tree) string {
	t.Helper()
	text, err := tree.Text()
	if err != nil {
		t.Fatalf("cannot write %s into\n%s", yamlnode.AppendJSON(nil, tree.Root), text)
	}
	return string(text)
}

func valuesIn(root *yaml.Node, wanted func(*yaml.Node) bool) (values []*yaml.Node) {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		if wanted(n) {
			values = append(values, n)
		}
		return true
	})
	return values
}

// editAtRandom makes one edit of any kind that rendering can make.
// The root keeps at least one original entry, as an object keeps its kind.
func editAtRandom(root *yaml.Node, pick func(n int) int, value *yaml.Node) {
	values := valuesIn(root, func(*yaml.Node) bool { return true })
	n := values[pick(len(values))]
	action := pick(4)
	switch size := len(n.Content); {
	case yamlnode.IsMapping(n) && action == 0 && size > 0:
		i := 2 * pick(size/2)
		rest := slices.Delete(slices.Clone(n.Content), i, i+2)
		if n != root || slices.ContainsFunc(rest, func(n *yaml.Node) bool { return n.Line > 0 }) {
			n.Content = rest
		}
	case yamlnode.IsMapping(n) && action == 1:
		yamlnode.SetAfter(n, someKeys[pick(len(someKeys))], "added", yamlnode.Text(value))
	case yamlnode.IsMapping(n) && (action == 2 || n == root):
		yamlnode.Set(n, someKeys[pick(len(someKeys))], value)
	case yamlnode.IsList(n) && action == 0 && size > 0:
		i := pick(size)
		n.Content = slices.Delete(n.Content, i, i+1)
	case yamlnode.IsList(n) && action == 1:
		n.Content = slices.Insert(n.Content, pick(size+1), value)
	case yamlnode.IsList(n) && action == 2 && size > 0:
		i, j := pick(size), pick(size)
		n.Content[i], n.Content[j] = n.Content[j], n.Content[i]
	default:
		yamlnode.Assign(n, value)
	}
}

// Since the edited tree has no aliases, this also shows that an edit through one reaches no other field.
func TestWrittenTextReadsAsTheEditedTree(t *testing.T) {
	yamltest.Check(t, func(t *rapid.T) {
		before := drawText(t, rapid.Bool().Draw(t, "aliases"))
		tree := editable(t, before)
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			editAtRandom(tree.Root, func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "pick") }, drawNode(t, 2))
		}
		after := written(t, tree)
		want := string(yamlnode.AppendJSON(nil, tree.Root))
		if !reflect.DeepEqual(yamltest.Read(t, after), yamltest.Read(t, want)) {
			t.Fatalf("wrote %s into\n%s\nas\n%s", want, before, after)
		}
		editable(t, after) // no duplicate keys
		if isJSON([]byte(before)) && !isJSON([]byte(after)) {
			t.Fatalf("JSON became\n%s", after)
		}
		if strings.Contains(before, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Fatalf("line ends are mixed in %q", after)
		}
	})
}

func TestChangingAWordChangesNoOtherByte(t *testing.T) {
	yamltest.Check(t, func(t *rapid.T) {
		before := drawText(t, rapid.Bool().Draw(t, "aliases"))
		tree := editable(t, before)
		for _, n := range valuesIn(tree.Root, func(n *yaml.Node) bool { return n.Tag == yamlnode.StringTag }) {
			yamlnode.SetText(n, strings.NewReplacer("shop", "größer", "日本語", "word").Replace(n.Value))
		}
		want := strings.NewReplacer("shop", "größer", "日本語", "word").Replace(before)
		if got := written(t, tree); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestAddingAndRemovingAnEntryGivesTheSameBytes(t *testing.T) {
	yamltest.Check(t, func(t *rapid.T) {
		before := drawText(t, false)
		tree := editable(t, before)
		isFilled := func(n *yaml.Node) bool { return len(n.Content) > 0 }
		collection := rapid.SampledFrom(valuesIn(tree.Root, isFilled)).Draw(t, "collection")
		if yamlnode.IsMapping(collection) {
			yamlnode.SetAfter(collection, rapid.SampledFrom(someKeys).Draw(t, "previous"), "added", "fresh")
		} else {
			index := rapid.IntRange(1, len(collection.Content)).Draw(t, "index")
			collection.Content = slices.Insert(collection.Content, index, yamlnode.NewString("fresh"))
		}
		between := written(t, tree)
		tree = editable(t, between)
		for _, n := range valuesIn(tree.Root, isFilled) {
			if !yamlnode.Delete(n, "added") {
				n.Content = slices.DeleteFunc(n.Content, func(item *yaml.Node) bool { return item.Value == "fresh" })
			}
		}
		if after := written(t, tree); after != before {
			t.Fatalf("from\n%s\nthrough\n%s\nto\n%s", before, between, after)
		}
	})
}

// FuzzWrite edits any text at all. An edit may be refused, but never written wrongly.
func FuzzWrite(f *testing.F) {
	for _, c := range writeCases {
		f.Add(c.text, "new: [a, {b: c}]", []byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
	}
	f.Fuzz(func(t *testing.T, text, valueText string, picks []byte) {
		source := &Source{Text: []byte(text)}
		var pieces []Piece
		for _, document := range source.Documents() {
			pieces = append(pieces, Piece{Document: document})
		}
		if joined := string(Join(pieces)); joined != text {
			t.Fatalf("unedited, %q was joined as %q", text, joined)
		}
		parsed := pieces[0].Document.Parse()
		value := (&Source{Text: []byte(valueText)}).Documents()[0].Parse().Root
		if !yamlnode.IsMapping(parsed.Root) || len(parsed.Flaws) > 0 || value == nil || len(picks) > 30 {
			return
		}
		tree := parsed.Edit()
		for len(picks) > 0 {
			editAtRandom(tree.Root, func(n int) (i int) {
				if len(picks) > 0 {
					i, picks = int(picks[0])%n, picks[1:]
				}
				return i
			}, yamlnode.Detach(value))
		}
		piece, err := tree.Piece()
		if err != nil {
			if string(piece.Body()) != string(parsed.Document.Body()) {
				t.Fatalf("a refused edit left %q of %q", piece.Body(), text)
			}
			return
		}
		pieces[0] = piece
		joined, runs := JoinRuns(pieces)
		for _, run := range runs {
			if text[run.Old:run.Old+run.Size] != string(joined[run.New:run.New+run.Size]) {
				t.Fatalf("%v of %q is not in %q", run, text, joined)
			}
		}
		documents := (&Source{Text: joined}).Documents()
		if reread := documents[0].Parse(); len(reread.Flaws) > 0 || !yamlnode.Equal(reread.Root, tree.Root) {
			t.Fatalf("wrote %s into %q as %q", yamlnode.AppendJSON(nil, tree.Root), text, joined)
		}
	})
}
