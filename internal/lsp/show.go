package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// showCommand is the command that takes a file's URI, and returns the objects that the file's units deploy.
const showCommand = "slipway.show"

func showAction(file uri.URI) *protocol.CodeAction {
	const title = "Show what this file deploys"
	argument, _ := protocol.Marshal(file) // any text can be encoded
	return &protocol.CodeAction{
		Title:   title,
		Kind:    new(protocol.CodeActionKindSource),
		Command: protocol.Command{Title: title, Command: showCommand, Arguments: []protocol.LSPAny{argument}},
	}
}

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	file, err := s.fileToShow(params)
	if err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	q, err := s.ask(ctx, file, current)
	if err != nil {
		return nil, err
	}
	if q == nil {
		return nil, fmt.Errorf("%s is in no folder that could be linted", file.FsPath())
	}
	problems, objects, err := q.analysis.Show(ctx, q.path)
	if err != nil {
		return nil, err
	}
	if len(problems.Findings) > 0 {
		lines := []string{"not all can be shown"}
		for _, f := range problems.Findings {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", f.File, max(f.Line, 1), f.Message))
		}
		s.showMessage(protocol.MessageTypeWarning, strings.Join(lines, "\n"))
	}
	s.log(protocol.MessageTypeInfo, string(objects)) // most editors drop a command's result
	return protocol.Marshal(protocol.String(objects))
}

// fileToShow returns the command's argument, or else the last edited file, since some editors cannot pass arguments.
func (s *server) fileToShow(params *protocol.ExecuteCommandParams) (file uri.URI, _ error) {
	if params.Command != showCommand {
		return "", fmt.Errorf("unknown command %q; the only one is %s", params.Command, showCommand)
	}
	s.mutex.Lock()
	file = s.lastEdited
	s.mutex.Unlock()
	if len(params.Arguments) > 0 && protocol.Unmarshal(params.Arguments[0], &file) != nil || !file.IsFile() {
		return "", fmt.Errorf("%s takes the URI of a file", showCommand)
	}
	return file, nil
}
