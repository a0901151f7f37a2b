package yamltext

import (
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func TestCarriageReturnsStay(t *testing.T) {
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{"a: b\r--- # two\rc: |\r  d\r"}, "a: b\rnew: key\r--- # two\rc: |\r  d\rnew: key\r"},
		{[]string{"a: b\nc: d\re: f\n"}, "a: b\nc: d\re: f\nnew: key\n"},
		{[]string{"a: b\r", "c: d\r"}, "a: b\rnew: key\r---\rc: d\rnew: key\r"},
		{[]string{"a: b\r", "c: d\n"}, "a: b\nnew: key\n---\nc: d\nnew: key\n"},
	} {
		var pieces []Piece
		for _, text := range c.files {
			for _, document := range NewText("in.yaml", []byte(text)).Documents() {
				tree := document.Parse().Edit()
				yamlnode.Set(tree.Root, "new", yamlnode.NewString("key"))
				piece, err := tree.Piece()
				if err != nil {
					t.Fatal(err)
				}
				pieces = append(pieces, piece)
			}
		}
		if got := string(Join(pieces)); got != c.want {
			t.Errorf("%q gives %q, want %q", c.files, got, c.want)
		}
	}
}

func TestEmptyDocumentsInARowAreOne(t *testing.T) {
	documents := NewText("in.yaml", []byte(strings.Repeat("---\n# nothing\n...\n", 100)+"---\na: b\n")).Documents()
	if len(documents) != 2 {
		t.Fatalf("got %d documents, want 2", len(documents))
	}
	if empty := documents[0].Parse(); empty.Root != nil || empty.Flaws != nil {
		t.Errorf("the empty documents gave %v and %v", empty.Root, empty.Flaws)
	}
	if line := documents[1].Parse().FirstSpan().Line; line != 302 {
		t.Errorf("the last document is on line %d, want 302", line)
	}
}
