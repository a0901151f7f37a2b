package lsp

import (
	"context"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/slipway-krm/slipway/internal/stage/assist"
)

func (s *server) CodeAction(
	ctx context.Context, params *protocol.CodeActionParams,
) ([]protocol.CommandOrCodeAction, error) {
	file := params.TextDocument.URI
	only := params.Context.Only
	offers := []protocol.CommandOrCodeAction{}
	// Offer the show action only on request, or the editor would show a light bulb on every line.
	if slices.Contains(only, protocol.CodeActionKindSource) {
		offers = append(offers, showAction(file))
	}
	if len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return offers, nil
	}
	lines := protocol.Location{URI: file, Range: params.Range}
	q, err := s.askIn(ctx, s.folderWithDiagnosticsOn(lines), file, current)
	if q == nil {
		return offers, err
	}
	quickFixes, err := q.quickFixes(ctx, lines)
	for _, quickFix := range quickFixes {
		offers = append(offers, quickFix)
	}
	return offers, err
}

// folderWithDiagnosticsOn chooses a folder that has diagnostics on the lines, preferring the file's own folder.
// Another folder may read the file too, and be the only one to find a fault in it.
func (s *server) folderWithDiagnosticsOn(lines protocol.Location) folderChoice {
	return func(path string) *folder {
		own := s.folderOf(path)
		for _, f := range append([]*folder{own}, s.folders...) {
			if f != nil && s.isShown(f) && slices.ContainsFunc(f.finished.diagnostics, isOn(lines)) {
				return f
			}
		}
		return own
	}
}

func isOn(lines protocol.Location) func(diagnostic) bool {
	first, last := lines.Range.Start.Line, lines.Range.End.Line
	return func(d diagnostic) bool {
		return d.file == lines.URI && d.Range.End.Line >= first && d.Range.Start.Line <= last
	}
}

// maxDiagnosticsAsked bounds the work for a selection of a whole file. No one reads a longer menu.
const maxDiagnosticsAsked = 100

// quickFixes returns the fixes for the diagnostics on some lines. Diagnostics with the same edit share one fix.
func (q *question) quickFixes(ctx context.Context, lines protocol.Location) (all []*protocol.CodeAction, _ error) {
	asked := 0
	for i, d := range q.diagnostics {
		if !isOn(lines)(d) {
			continue
		}
		if asked++; asked > maxDiagnosticsAsked {
			break
		}
		actions, err := q.analysis.Actions(ctx, i)
		if err != nil {
			return nil, err
		}
		for _, action := range actions {
			offer := quickFixOf(action, lines.URI, q.text)
			isSame := func(other *protocol.CodeAction) bool { return reflect.DeepEqual(other.Edit, offer.Edit) }
			if same := slices.IndexFunc(all, isSame); same >= 0 {
				offer = all[same]
			} else {
				all = append(all, offer)
			}
			offer.Diagnostics = append(offer.Diagnostics, d.Diagnostic)
		}
	}
	return all, nil
}

func quickFixOf(action assist.Action, file uri.URI, in text) *protocol.CodeAction {
	var edits []protocol.TextEdit
	for _, edit := range action.Edits {
		edits = append(edits, in.editOf(edit))
	}
	return &protocol.CodeAction{
		Title:       printable(action.Title),
		Kind:        new(protocol.CodeActionKindQuickFix),
		IsPreferred: new(action.IsFix),
		Edit:        &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{file: edits}},
	}
}
