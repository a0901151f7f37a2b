package settle

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// minOfOneLine is how many findings of a template's line in one object are folded.
const minOfOneLine = 4

// onePerTemplateLine lets the first of many findings that one action or loop writes stand for the others.
func onePerTemplateLine(entries []*entry) []*entry {
	type cause struct {
		fault
		object *yamltext.Document
	}
	written := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return len(e.location.Templates) == 0 })
	isFolded := map[*entry]bool{}
	for _, alike := range group.By(written, func(e *entry) cause {
		same := e.fault()
		same.field = ""
		return cause{same, e.Location().Span.Document}
	}) {
		// The absent fields of one mapping share a place too, but each needs a change of its own.
		if len(alike) < minOfOneLine || alike[0].Location().Span.From == alike[1].Location().Span.From {
			continue
		}
		first := alike[0]
		first.Finding = first.WithMessage(fmt.Sprintf("%s (and %d more that this line writes)", first.Message(), len(alike)-1))
		for _, other := range alike[1:] {
			isFolded[other] = true
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return isFolded[e] })
}
