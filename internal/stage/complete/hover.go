package complete

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// Hover explains the field whose key or value is at the cursor. It returns nil if no schema knows that field.
func Hover(in Input, at assist.Cursor) *assist.Hover {
	q := newQuery(in, at)
	if q == nil || q.Word == "" {
		return nil
	}
	if q.InAction {
		parent, name, span := q.valueInAction(at.Position)
		return explain(span, name, parent)
	}
	span := finding.Range{Start: q.Start, End: q.End}
	steps := q.Steps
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

// explain describes a field by the first of the parents that has it. It never repeats a name that the schemas lack,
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
