package fix

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// offer is a fix as an edit of one file. It stands for all the objects that are built from that text.
type offer struct {
	fix         finding.Fix
	occurrences []settle.Occurrence
	// file is the workspace's name for the source.
	file    string
	source  *yamltext.Source
	splices []yamltext.Splice
	// publicLines are stretches of the source that a diff may show.
	publicLines [][2]int
	// nested has the fixes for faults within a renamed field, however deep.
	nested []*offer
}

// offersIn gives the fixes that can be written, in the order of their findings.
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
	files, rivalled := newEditableFiles(workspace, isSealed), rivals(offers)
	return slices.DeleteFunc(offers, func(o *offer) bool {
		if rivalled[o] || !o.isAgreed() {
			return true
		}
		location := o.occurrences[0].Location
		o.source, o.splices = files.holding(o.file, location), splicesFor(o.fix, location.Span)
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
	return o.fix.Kind != finding.NoFix && slices.ContainsFunc(o.occurrences, isReported) && !slices.ContainsFunc(o.occurrences, differs)
}

// rivals finds the renames that would give two fields of one mapping the same name.
func rivals(offers []*offer) map[*offer]bool {
	type target struct {
		document *yamltext.Document
		object   yamlnode.Position
		field    string
	}
	firsts, rivalled := map[target]*offer{}, map[*offer]bool{}
	for _, o := range offers {
		if o.fix.Kind != finding.Rename {
			continue
		}
		for _, each := range o.occurrences {
			key := target{each.Finding.Location().Span.Document, each.NodeLocation().Object, fieldAfter(each)}
			if first := firsts[key]; first == nil {
				firsts[key] = o
			} else if first != o {
				rivalled[first], rivalled[o] = true, true
			}
		}
	}
	return rivalled
}

// fieldAfter is the path of the field that the fix bears on, once that is made. For a move it is the whole object.
func fieldAfter(o settle.Occurrence) string {
	switch fix := o.Fix(); fix.Kind {
	case finding.Rename:
		return strings.TrimSuffix(o.Field(), fix.Old) + fix.New
	case finding.Move:
		return ""
	}
	return o.Field()
}

// plainInteger has no leading zero, with which YAML would read it as octal.
var plainInteger = lazy.Regexp(`^(?:0|-?[1-9][0-9]*)$`)

// splicesFor gives nil unless the text at the span is just what the fix expects.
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

// nameAt is where a field's name was typed: in its key, or at the end of a JSON 6902 operation's path.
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
		settled.Edits = append(settled.Edits, finding.Edit{Line: start.Line, Column: start.Column, EndColumn: start.Column + splice.To - splice.From, Text: splice.Text})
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

// editableFiles reads each file once more, since a builder may have kept its text without its encoding.
type editableFiles struct {
	workspace Workspace
	// isLocked tells a document that keeps its whole file from being edited.
	isLocked func(*yamltext.Document) bool
	sources  map[string]*yamltext.Source
	// same says whether a builder's copy of a file has the file's text.
	same map[*yamltext.Source]bool
}

func newEditableFiles(workspace Workspace, isLocked func(*yamltext.Document) bool) editableFiles {
	return editableFiles{workspace, isLocked, map[string]*yamltext.Source{}, map[*yamltext.Source]bool{}}
}

// holding gives the file of a place, or nil if that is not to be edited.
func (f editableFiles) holding(file string, location finding.Location) *yamltext.Source {
	source, known := f.sources[file]
	if !known {
		source = f.read(location.File)
		f.sources[file] = source
	}
	judged := location.Span.Document.Source
	if _, compared := f.same[judged]; !compared {
		f.same[judged] = source != nil && (bytes.Equal(judged.Text, source.Text) || bytes.Equal(judged.Text, source.Saved()))
	}
	if !f.same[judged] {
		return nil
	}
	return source
}

func (f editableFiles) read(name string) *yamltext.Source {
	data, ok := f.workspace.Editable(name)
	source, err := yamltext.NewSource(name, data)
	if !ok || err != nil || slices.ContainsFunc(source.Documents(), f.isLocked) {
		return nil
	}
	return source
}

// isSealed reports whether a document has SOPS's checksum, or is a SealedSecret.
func isSealed(document *yamltext.Document) bool {
	return hasChecksum(document) ||
		document.Mentions("SealedSecret") && yamlnode.TextAt(document.Parse().Root, "kind") == "SealedSecret"
}

// hasChecksum reports whether a document has SOPS's checksum, which covers the whole file.
func hasChecksum(document *yamltext.Document) bool {
	return document.Mentions("sops") && yamlnode.Get(document.Parse().Root, "sops", "mac") != nil
}
