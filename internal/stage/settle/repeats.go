package settle

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// fault is the key by which findings are merged: two with the same fault ask for the same change to the same text.
type fault struct {
	rule         *finding.Rule
	file         string
	line, column int
	// field tells apart the absent fields of one mapping.
	field string
	// words is the message. It is set only for a finding without a line or without an object.
	words    string
	proxyFor string
	policy   string
}

func (e *entry) fault() fault { return e.faultAt(e.location) }

func (e *entry) faultAt(location finding.Location) fault {
	f := fault{
		rule:     e.Rule(),
		file:     location.File,
		line:     location.Span.Line,
		column:   location.Span.Column,
		field:    stage.FieldKey(e.Finding),
		proxyFor: location.ProxyFor,
		policy:   e.PolicyName(),
	}
	if resource := e.Subject().Resource; resource == nil {
		f.words = e.Message()
	} else if f.line == 0 {
		f.words = resource.String() + e.Message()
	}
	return f
}

// builtObject identifies one of the objects that are built from the same text.
type builtObject struct {
	unit     *unit.Unit
	document *yamltext.Document
	start    yamlnode.Position
}

// withoutRepeats reports a base's fault once, however many objects are built from the base.
// It keeps the findings of the first object.
func withoutRepeats(entries []*entry) []*entry {
	type wording struct {
		fault
		message string
	}
	firsts := map[fault]builtObject{}
	seenBefore := map[wording]bool{}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		this := wording{e.fault(), e.Message()}
		if e.IsCounted() {
			this.message = "" // each cluster may have a reason of its own, and one is enough
		}
		object := builtObject{e.unit, e.Location().Span.Document, e.NodeLocation().Object}
		if first, seen := firsts[this.fault]; seen && first != object || seenBefore[this] {
			return true
		}
		firsts[this.fault] = object
		seenBefore[this] = true
		return false
	})
}

// withoutRefCopies drops a finding in a file from another git ref, if the work tree's copy of the file has it too.
func withoutRefCopies(entries []*entry) []*entry {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.location.WorkTreeCopy != nil }) {
		return entries
	}
	type wording struct {
		fault
		severity finding.Severity
	}
	seenBefore := map[wording]bool{}
	for _, e := range entries {
		seenBefore[wording{e.fault(), e.severity}] = true
	}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		return e.location.WorkTreeCopy != nil && seenBefore[wording{e.faultAt(*e.location.WorkTreeCopy), e.severity}]
	})
}
