package settle

import (
	"cmp"
	"math"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// inInputOrder is a total order, because Kubernetes' checks walk maps and so report in no fixed order.
func inInputOrder(a, b *entry) int {
	if order := cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.location.File, b.location.File)); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.location.Span.Line, b.location.Span.Line),
		cmp.Compare(a.location.Span.Column, b.location.Span.Column),
		cmp.Compare(a.severity, b.severity),
		cmp.Compare(a.Field(), b.Field()),
		cmp.Compare(a.Rule().Name, b.Rule().Name),
		cmp.Compare(a.Message(), b.Message()),
		cmp.Compare(a.location.ProxyFor, b.location.ProxyFor),
	)
}

// fileOrder returns the rank of the entry's file in the input. A finding without a location comes last.
func (e *entry) fileOrder(order unit.Order) int {
	if document := cmp.Or(e.location.Span.Document, e.Location().Span.Document); document != nil {
		return order.Of(document.Source)
	}
	return math.MaxInt
}
