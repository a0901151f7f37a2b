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

// valueInAction finds the name at the cursor in a chain such as .Values.image.tag, and the schema of what has it.
func (q *question) valueInAction(at yamlnode.Position) (parent openapi.Schema, name string, span finding.Range) {
	_, chain, ok := strings.Cut(q.Word, ".Values.")
	column := q.End.Column - utf8.RuneCountInString(chain)
	if !ok || q.role != helm.Template || at.Column < column {
		return parent, "", span
	}
	parent = openapi.SchemaOf(helm.ReadersOf(q.Units).OfChart(q.chart, true))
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

func (q *question) offerInAction(at yamlnode.Position) (offers []assist.Completion) {
	parent, typed, span := q.valueInAction(at)
	for _, name := range parent.Fields() {
		// The template itself names the half-typed word.
		if field, _ := parent.Field(name); fieldName().MatchString(name) && (name != typed || field.Type() != "") {
			offers = append(offers, fieldOffer(parent, name, assist.Edit{Range: span, Text: name}))
		}
	}
	return offers
}

// fieldName matches a key that a template can write after a dot.
var fieldName = lazy.Regexp(`^[\pL_][\pL\d_]*$`)
