package lsp

import (
	"context"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// server is the state of one connection.
type server struct {
	protocol.UnimplementedServer
	options Options
	client  protocol.Client
	// ctx ends with the connection, or when exit is called.
	ctx  context.Context
	exit context.CancelCauseFunc

	// mutex guards the fields below, and each folder's mutable fields. It is never held during a run or a write.
	mutex     sync.Mutex
	phase     phase
	documents documents
	// lastEdited is the document that was opened or changed last.
	lastEdited uri.URI
	folders    []*folder
	// idle is closed when all the work that has been queued is done.
	idle chan struct{}
	// published is what the client shows for each file, or nil if that is not known.
	// A closed file without diagnostics has no entry.
	published map[uri.URI]*protocol.PublishDiagnosticsParams
}

// phase is how far a connection is in the protocol's lifecycle.
type phase int

const (
	starting phase = iota
	serving
	shutDown
)

func newServer(ctx context.Context, exit context.CancelCauseFunc, client protocol.Client, options Options) *server {
	idle := make(chan struct{})
	close(idle)
	return &server{
		options:   options,
		client:    client,
		ctx:       ctx,
		exit:      exit,
		documents: documents{},
		idle:      idle,
		published: map[uri.URI]*protocol.PublishDiagnosticsParams{},
	}
}

// admit returns an error for a message that the protocol does not allow in the current phase.
func (s *server) admit(method string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case method == protocol.MethodExit:
		return nil
	case s.phase == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
	case s.phase == starting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server has not been initialized")
	case s.phase == serving && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been initialized already")
	}
	return nil
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.phase = serving
	named, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(named) == 0 && root != nil { //nolint:staticcheck // some clients send only this
		named = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.addFolders(named)
	return &protocol.InitializeResult{
		Capabilities: capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "slipway", Version: protocol.NewOptional(s.options.Version)},
	}, nil
}

func capabilities() protocol.ServerCapabilities {
	return protocol.ServerCapabilities{
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
		},
		CodeActionProvider: &protocol.CodeActionOptions{
			CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, protocol.CodeActionKindSource},
		},
		CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{"."}}, // as in .Values.
		HoverProvider:          protocol.Boolean(true),
		DefinitionProvider:     protocol.Boolean(true),
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{showCommand}},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
				Supported:           new(true),
				ChangeNotifications: protocol.Boolean(true),
			},
		},
	}
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.restartAll(anyFile)
	return nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutDown()
	return nil
}

// shutDown ends all runs and polls.
func (s *server) shutDown() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.phase = shutDown
	s.removeFolders(func(*folder) bool { return true })
}

func (s *server) Exit(context.Context) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.phase == shutDown {
		s.exit(nil)
	} else {
		s.exit(ErrNoShutdown)
	}
	return nil
}

// log writes to the editor's log. Like any notification, it fails only when the connection ends.
func (s *server) log(level protocol.MessageType, text string) {
	_ = s.client.LogMessage(s.ctx, &protocol.LogMessageParams{Type: level, Message: printable(text)})
}

// showMessage shows the user a message.
func (s *server) showMessage(level protocol.MessageType, text string) {
	_ = s.client.ShowMessage(s.ctx, &protocol.ShowMessageParams{Type: level, Message: "slipway: " + printable(text)})
}
