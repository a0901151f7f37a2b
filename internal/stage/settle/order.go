package settle

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// fault is what makes two findings one: they ask for the same change to the same text.
type fault struct {
	rule         *finding.Rule
	file         string
	line, column int
	// field tells apart the absent fields of one mapping. Without a line or an object, only the words can tell.
	field, words string
	standsFor    string
	policy       string
}

func (e *entry) fault() fault { return e.faultAt(e.location) }

func (e *entry) faultAt(location finding.Location) fault {
	path := e.Field()
	f := fault{rule: e.Rule(), file: location.File, line: location.Span.Line, column: location.Span.Column, standsFor: location.StandsFor}
	f.policy = e.PolicyName()
	f.field = path[strings.LastIndexAny(path, ".]")+1:]
	if resource := e.Subject().Resource; resource == nil {
		f.words = e.Message()
	} else if f.line == 0 {
		f.words = resource.String() + e.Message()
	}
	return f
}

// copyOf is one of the objects that a text is built into.
type copyOf struct {
	unit     *unit.Unit
	document *yamltext.Document
	start    yamlnode.Position
}

// withoutRepeats reports a base's fault once, however many objects are built from it. It keeps those of the first.
func withoutRepeats(entries []*entry) []*entry {
	type wording struct {
		fault
		message string
	}
	firsts, said := map[fault]copyOf{}, map[wording]bool{}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		this := wording{e.fault(), e.Message()}
		if e.IsCounted() {
			this.message = "" // each cluster may have a reason of its own, and one is enough
		}
		object := copyOf{e.unit, e.Location().Span.Document, e.NodeLocation().Object}
		if first, seen := firsts[this.fault]; seen && first != object || said[this] {
			return true
		}
		firsts[this.fault], said[this] = object, true
		return false
	})
}

// withoutTwins drops a finding from another git ref if the work tree's copy of that file has it too.
func withoutTwins(entries []*entry) []*entry {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.location.Twin != nil }) {
		return entries
	}
	type wording struct {
		fault
		severity finding.Severity
	}
	said := map[wording]bool{}
	for _, e := range entries {
		said[wording{e.fault(), e.severity}] = true
	}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		return e.location.Twin != nil && said[wording{e.faultAt(*e.location.Twin), e.severity}]
	})
}

// inInputOrder is a total order, because upstream's checks walk maps and report in no fixed one.
func inInputOrder(a, b *entry) int {
	if order := cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.location.File, b.location.File)); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.location.Span.Line, b.location.Span.Line), cmp.Compare(a.location.Span.Column, b.location.Span.Column),
		cmp.Compare(a.severity, b.severity), cmp.Compare(a.Field(), b.Field()),
		cmp.Compare(a.Rule().Name, b.Rule().Name), cmp.Compare(a.Message(), b.Message()),
		cmp.Compare(a.location.StandsFor, b.location.StandsFor),
	)
}

// fileOrder puts a finding without a place last.
func (e *entry) fileOrder(order unit.Order) int {
	if document := cmp.Or(e.location.Span.Document, e.Location().Span.Document); document != nil {
		return order.Of(document.Source)
	}
	return math.MaxInt
}
