package complete

import (
	"strings"
	"unicode/utf8"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// valueInAction finds the name at the cursor in a template's chain such as .Values.image.tag.
// It also returns the schema of the mapping that contains the name.
func (q *query) valueInAction(at yamlnode.Position) (parent openapi.Schema, name string, span finding.Range) {
	_, chain, ok := strings.Cut(q.Word, ".Values.")
	column := q.End.Column - utf8.RuneCountInString(chain)
	if !ok || q.role != helm.Template || at.Column < column {
		return parent, "", span
	}
	parent = openapi.SchemaOf(helm.ReleasesOf(q.Units).OfChart(q.chart, true))
	for name = range strings.SplitSeq(chain, ".") {
		span.Start = yamlnode.Position{Line: q.Start.Line, Column: column}
		span.End = yamlnode.Position{Line: q.Start.Line, Column: column + utf8.RuneCountInString(name)}
		if min(at.Column, q.End.Column) <= span.End.Column {
			break
		}
		parent, _ = parent.Field(name)
		column = span.End.Column + 1
	}
	return parent, name, span
}

// offerInAction offers the keys of the chart's values, for a chain such as .Values.image in a template.
func (q *query) offerInAction(at yamlnode.Position) (offers []assist.Completion) {
	parent, typed, span := q.valueInAction(at)
	for _, name := range parent.Fields() {
		// The half-typed word is among the fields only because this template reads it, so it is left out.
		field, _ := parent.Field(name)
		isHalfTyped := name == typed && field.Type() == ""
		if fieldName().MatchString(name) && !isHalfTyped {
			offers = append(offers, fieldOffer(parent, name, assist.Edit{Range: span, Text: name}))
		}
	}
	return offers
}

// fieldName matches a key that a template can write after a dot.
var fieldName = lazy.Regexp(`^[\pL_][\pL\d_]*$`)
