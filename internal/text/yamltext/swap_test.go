package yamltext

import (
	"reflect"
	"strings"
	"testing"
	"unicode"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltest"
)

func TestSwappingNamesGivesWhatTheFullWriterGives(t *testing.T) {
	toOrdinary := func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r > unicode.MaxASCII:
			return 'x'
		}
		return r
	}
	isShop := func(n *yaml.Node) bool { return strings.HasPrefix(n.Value, "shop") }
	texts := rapid.OneOf(rapid.StringMatching(`[a-z][a-z0-9./:@_-]{0,5}`), rapid.StringMatching(`[a-z][ -~]{0,3}`), rapid.SampledFrom(someTexts))
	swapped := 0
	yamltest.Check(t, func(t *rapid.T) {
		mapping := drawMapping(t, 3, 2)
		yamlnode.Set(mapping, "names", yamlnode.NewList(yamlnode.NewString("shop"), yamlnode.NewString("shop:1.0")))
		before := strings.Map(toOrdinary, yamltest.Type(t, yamltest.Read(t, string(yamlnode.AppendJSON(nil, mapping))), false))
		for range 20 {
			tree := editable(t, before)
			yamlnode.SetText(rapid.SampledFrom(valuesIn(tree.Root, isShop)).Draw(t, "name"), texts.Draw(t, "text"))
			if rapid.Bool().Draw(t, "more") {
				editAtRandom(tree.Root, func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "pick") }, yamlnode.NewString(texts.Draw(t, "other")))
			}
			edits, ok := tree.swapNames()
			if !ok {
				continue
			}
			swapped++
			got := string(Piece{tree.Document, edits}.Body())
			if want, err := tree.writeAndReadBack(); err != nil || got != string(want.Body()) {
				t.Fatalf("swapped\n%s\ninto\n%s\nwant\n%s\n%v", before, got, want.Body(), err)
			}
			if want := string(yamlnode.AppendJSON(nil, tree.Root)); !reflect.DeepEqual(yamltest.Read(t, got), yamltest.Read(t, want)) {
				t.Fatalf("wrote %s as\n%s", want, got)
			}
		}
	})
	if swapped < 50 {
		t.Errorf("only %d edits were swaps", swapped)
	}
}

func TestTextThatIsNoNameGetsItsQuotes(t *testing.T) {
	for _, text := range []string{"shop:", "yes", "null", "1.10", "@shop", "a: b", "a #b", "a,b", ""} {
		tree := editable(t, "{name: shop}\n")
		yamlnode.SetText(yamlnode.Get(tree.Root, "name"), text)
		if got, want := written(t, tree), `{name: "`+text+"\"}\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAKeyIsNeverSwapped(t *testing.T) {
	tree := editable(t, "first: a\nsecond: b\n")
	tree.Root.Content[0].Value = "third"
	if edits, ok := tree.swapNames(); ok {
		t.Errorf("got the edits %v", edits)
	}
}

func TestSwappingANameKeepsTheSizeLimit(t *testing.T) {
	tree := editable(t, "name: shop\n")
	yamlnode.SetText(yamlnode.Get(tree.Root, "name"), strings.Repeat("x", MaxObject))
	if _, err := tree.Piece(); err == nil || !strings.Contains(err.Error(), overSize) {
		t.Errorf("got %v", err)
	}
}
