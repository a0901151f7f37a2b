package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/slipway-krm/slipway/internal/stage/assist"
)

func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	q, err := s.ask(ctx, params.TextDocument.URI, recent)
	if q == nil {
		return nil, err
	}
	items := protocol.CompletionItemSlice{}
	for _, completion := range q.analysis.Complete(ctx, q.cursorAt(params.Position)) {
		items = append(items, itemOf(completion, q.text))
	}
	return items, ctx.Err()
}

func itemOf(completion assist.Completion, in text) protocol.CompletionItem {
	item := protocol.CompletionItem{
		Label:    printable(completion.Label),
		Kind:     protocol.CompletionItemKindField,
		TextEdit: new(in.editOf(completion.Edit)),
	}
	if completion.IsValue {
		item.Kind = protocol.CompletionItemKindEnumMember
	}
	if completion.Detail != "" {
		item.Detail.Set(printable(completion.Detail))
	}
	if completion.Documentation != "" {
		item.Documentation = plainText(completion.Documentation)
	}
	return item
}

// plainText avoids Markdown, with which a CRD's description could show a link or load an image.
func plainText(content string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: printable(content)}
}

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	q, err := s.ask(ctx, params.TextDocument.URI, recent)
	if q == nil {
		return nil, err
	}
	hover := q.analysis.Hover(ctx, q.cursorAt(params.Position))
	if hover == nil {
		return nil, ctx.Err()
	}
	return &protocol.Hover{Contents: plainText(hover.Text), Range: new(q.text.rangeOf(hover.Range))}, nil
}

func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	q, err := s.ask(ctx, params.TextDocument.URI, current)
	if q == nil {
		return nil, err
	}
	locator := newLocator(q.folder.project.Folder, q.analysis, q.documents)
	locations := protocol.LocationSlice{}
	for _, definition := range q.analysis.Definitions(ctx, q.cursorAt(params.Position)) {
		locations = append(locations, locator.locate(definition))
	}
	return locations, ctx.Err()
}
