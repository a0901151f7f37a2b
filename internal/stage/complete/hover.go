package complete

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// Hover explains the field whose key or value is at the cursor. It gives nil if no schema knows that field.
func Hover(in Input, at assist.Cursor) *assist.Hover {
	q := ask(in, at)
	if q == nil || q.Word == "" {
		return nil
	}
	if q.InAction {
		parent, name, span := q.valueInAction(at.Position)
		return explain(span, name, parent)
	}
	span, steps := finding.Range{Start: q.Start, End: q.End}, q.Steps
	if q.MayBeKey {
		if hover := explain(span, q.Word, q.schemasAt(steps)...); hover != nil {
			return hover
		}
	}
	for i, step := range slices.Backward(steps) {
		if yamlnode.IsMapping(step.Parent) { // an item is explained by its list
			return explain(span, step.Key(), q.schemasAt(steps[:i])...)
		}
	}
	return nil
}

// explain takes the first of some objects that has a field. It repeats no name that the schema lacks,
// since a half-typed key may be a Secret's value.
func explain(span finding.Range, name string, parents ...openapi.Schema) *assist.Hover {
	for _, parent := range parents {
		if !slices.Contains(parent.Fields(), name) {
			continue
		}
		lines := []string{name}
		for _, fact := range parent.Explain(name) {
			lines = append(lines, fact.Name+": "+fact.Text)
		}
		if field, _ := parent.Field(name); field.Description() != "" {
			lines = append(lines, "", field.Description())
		}
		return &assist.Hover{Range: span, Text: strings.Join(lines, "\n")}
	}
	return nil
}
