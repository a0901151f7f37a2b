package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// offer is a fix that a rule offers, as an edit of one file. It covers all objects that are built from that text.
type offer struct {
	fix         finding.Fix
	occurrences []settle.Occurrence
	// file is the canonical name of the source.
	file    string
	source  *yamltext.Source
	splices []yamltext.Splice
	// publicLines are the byte ranges of the source that a diff may show.
	publicLines [][2]int
	// nested holds the fixes for faults within a renamed field, however deep.
	nested []*offer
}

// offersIn returns the fixes that can be written, in the order of their findings.
func offersIn(occurrences []settle.Occurrence, workspace Workspace) (offers []*offer) {
	type fault struct {
		rule   *finding.Rule
		file   string
		offset int
	}
	faults := map[fault]*offer{}
	for _, o := range occurrences {
		if o.Location.Span.Document == nil {
			continue
		}
		key := fault{o.Rule(), workspace.Identify(o.Location.File), offsetOf(o.Location)}
		if faults[key] == nil {
			faults[key] = &offer{fix: o.Fix(), file: key.file}
			offers = append(offers, faults[key])
		}
		faults[key].occurrences = append(faults[key].occurrences, o)
	}
	files := newEditableFiles(workspace, isSealed)
	conflicts := conflictingRenames(offers)
	return slices.DeleteFunc(offers, func(o *offer) bool {
		if conflicts[o] || !o.isAgreed() {
			return true
		}
		location := o.occurrences[0].Location
		o.source = files.sourceOf(o.file, location)
		o.splices = splicesFor(o.fix, location.Span)
		if o.source == nil || o.splices == nil {
			return true
		}
		o.publicLines = o.listPublicLines()
		return false
	})
}

func offsetOf(location finding.Location) int {
	return location.Span.Document.Offset() + location.Span.From
}

// isAgreed reports whether the fault is reported, and every object that has it wants the same edit of the same text.
func (o *offer) isAgreed() bool {
	isReported := func(each settle.Occurrence) bool { return each.Reported >= 0 }
	differs := func(each settle.Occurrence) bool { return each.Fix() != o.fix || !each.Location.Exact }
	return o.fix.Kind != finding.NoFix &&
		slices.ContainsFunc(o.occurrences, isReported) &&
		!slices.ContainsFunc(o.occurrences, differs)
}

// conflictingRenames finds the renames that would give two fields of one mapping the same name.
func conflictingRenames(offers []*offer) map[*offer]bool {
	type target struct {
		document *yamltext.Document
		object   yamlnode.Position
		field    string
	}
	firsts := map[target]*offer{}
	conflicts := map[*offer]bool{}
	for _, o := range offers {
		if o.fix.Kind != finding.Rename {
			continue
		}
		for _, each := range o.occurrences {
			key := target{each.Finding.Location().Span.Document, each.NodeLocation().Object, fieldAfter(each)}
			if first := firsts[key]; first == nil {
				firsts[key] = o
			} else if first != o {
				conflicts[first] = true
				conflicts[o] = true
			}
		}
	}
	return conflicts
}

// fieldAfter returns the path of the fixed field once the fix is applied. A new apiVersion affects the whole object.
func fieldAfter(o settle.Occurrence) string {
	switch fix := o.Fix(); fix.Kind {
	case finding.Rename:
		return strings.TrimSuffix(o.Field(), fix.Old) + fix.New
	case finding.Move:
		return ""
	}
	return o.Field()
}

// plainInteger matches an integer without a leading zero, which would make YAML read it as octal.
var plainInteger = lazy.Regexp(`^(?:0|-?[1-9][0-9]*)$`)

// splicesFor returns the splices that apply a fix, or nil unless the text at the span is exactly what the fix expects.
func splicesFor(fix finding.Fix, span yamltext.Span) []yamltext.Splice {
	word, found := span.Value()
	if fix.Kind == finding.Rename {
		word, found = nameAt(span, fix.Old)
	}
	switch {
	case !found:
	case fix.Kind == finding.Quote && !word.Quoted:
		return []yamltext.Splice{{From: word.From, To: word.From, Text: `"`}, {From: word.To, To: word.To, Text: `"`}}
	case fix.Kind == finding.Unquote && word.Quoted && plainInteger().MatchString(word.Text):
		return []yamltext.Splice{{From: word.From - 1, To: word.From}, {From: word.To, To: word.To + 1}}
	case word.Text == fix.Old:
		return []yamltext.Splice{{From: word.From, To: word.To, Text: fix.New}}
	}
	return nil
}

// nameAt finds where a field's name is written: in its key, or at the end of a JSON 6902 operation's path.
func nameAt(span yamltext.Span, name string) (yamltext.Word, bool) {
	key, found := span.Word()
	if key.Text != "path" || name == "path" {
		return key, found
	}
	path, _ := span.Value()
	return yamltext.Word{Text: name, From: path.To - len(name), To: path.To}, strings.HasSuffix(path.Text, "/"+name)
}

func (o *offer) settled(spans func(from, to int) yamltext.Span) *finding.SettledFix {
	settled := &finding.SettledFix{Description: describe(o.fix)}
	if len(o.nested) > 0 {
		settled.Description += ", and correct what it holds"
	}
	for _, splice := range splicesOf(o) {
		// A word is ASCII, so its bytes are its characters.
		start := spans(splice.From, splice.To)
		settled.Edits = append(settled.Edits, finding.Edit{
			Line:      start.Line,
			Column:    start.Column,
			EndColumn: start.Column + splice.To - splice.From,
			Text:      splice.Text,
		})
	}
	return settled
}

func describe(fix finding.Fix) string {
	switch fix.Kind {
	case finding.Rename:
		return fmt.Sprintf("rename the field to %q", fix.New)
	case finding.Quote:
		return "put the value in quotes"
	case finding.Unquote:
		return "remove the quotes"
	}
	return fmt.Sprintf("change the apiVersion to %q", fix.New)
}
