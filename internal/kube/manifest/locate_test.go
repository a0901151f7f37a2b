package manifest

import (
	"fmt"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func treeOf(text string) *Parsed {
	return Parse((&yamltext.Source{Name: "in.yaml", Text: []byte(text)}).Documents()[0])
}

func TestFindingsKeepTheirLocationThroughEdits(t *testing.T) {
	object := treeOf(podHead + "spec:\n  é: {a.b: [x, z]}\n").Edit().Objects[0]
	at, _ := yamlnode.Follow(object.Node, "spec.é[a.b][1]")
	// There are enough rounds for Steps to switch from searching to its index.
	for i := range 40 {
		f := object.Finding(finding.Syntax, at, "here")
		span := f.Location().Span
		got := fmt.Sprintf("%d:%d %s", span.Line, span.Column, f.Field())
		if want := "4:16 spec.é[a.b][1]"; got != want {
			t.Fatalf("round %d: got %s, want %s", i, got, want)
		}
		if i%10 == 9 {
			yamlnode.SetAfter(object.Node, "kind", fmt.Sprint("new", i), "value")
		}
	}
}
