package lsp

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
)

const (
	pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: shop}\nspec:\n" +
		"  containers:\n  - name: shop\n    image: shop:1.0\n"
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
	// patience only ends a test that has failed.
	patience = time.Minute
)

// editor is a client whose files are in a folder with a space and an accent in its name.
type editor struct {
	protocol.Server
	conn jsonrpc2.Conn
	t    *testing.T
	root string
	// raw takes bytes that the client's library would not write.
	raw   io.WriteCloser
	ended chan error

	inbox    chan jsonrpc2.Request
	versions map[string]int32
	// shown and messages are the diagnostics and the messages taken from the inbox so far.
	shown    map[uri.URI]protocol.PublishDiagnosticsParams
	messages []string
}

func plainProject(folder string, paths []string) *fn.Project {
	return &fn.Project{Folder: folder, Paths: paths}
}

// projectWith calls a function at the start of each run.
func projectWith(atStart func()) func(string, []string) *fn.Project {
	setup := fn.Setup{Flags: func(*fn.Config, files.Files) error {
		atStart()
		return nil
	}}
	return func(folder string, paths []string) *fn.Project {
		return &fn.Project{Folder: folder, Paths: paths, Setup: setup}
	}
}

// connect starts a server, and does not initialize it.
func connect(t *testing.T, files map[string]string, newProject func(string, []string) *fn.Project) *editor {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	conn := jsonrpc2.NewConn(newStream(clientIn, clientOut), jsonrpc2.WithCodec(codec{}))
	e := &editor{
		Server:   protocol.ServerDispatcher(conn),
		conn:     conn,
		t:        t,
		root:     filepath.Join(t.TempDir(), "my café"),
		raw:      clientOut,
		ended:    make(chan error, 1),
		inbox:    make(chan jsonrpc2.Request, 1000),
		versions: map[string]int32{},
		shown:    map[uri.URI]protocol.PublishDiagnosticsParams{},
	}
	for name, text := range files {
		e.save(name, text)
	}
	conn.Go(context.Background(), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		e.inbox <- *request.Clone()
		return nil, nil
	})
	go func() {
		e.ended <- Serve(context.Background(), serverIn, serverOut, Options{NewProject: newProject})
		_ = serverOut.Close()
	}()
	t.Cleanup(func() { _ = clientOut.Close() })
	return e
}

// start opens the root as the one workspace folder.
func start(t *testing.T, files map[string]string) *editor {
	t.Helper()
	return connect(t, files, plainProject).initialize(".")
}

func (e *editor) initialize(folders ...string) *editor {
	e.t.Helper()
	params := &protocol.InitializeParams{}
	params.WorkspaceFolders = protocol.NewNullable(e.folders(folders...))
	_, err := e.Initialize(e.t.Context(), params)
	e.must(err)
	e.must(e.Initialized(e.t.Context(), &protocol.InitializedParams{}))
	return e
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) uri(name string) uri.URI { return uri.File(filepath.Join(e.root, name)) }

func (e *editor) document(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: e.uri(name)}
}

func (e *editor) folders(names ...string) (folders []protocol.WorkspaceFolder) {
	for _, name := range names {
		folders = append(folders, protocol.WorkspaceFolder{URI: e.uri(name), Name: name})
	}
	return folders
}

func (e *editor) save(name, text string) {
	e.t.Helper()
	path := filepath.Join(e.root, name)
	e.must(os.MkdirAll(filepath.Dir(path), 0o755))
	e.must(os.WriteFile(path, []byte(text), 0o644))
}

// edit opens a file if it is not open yet.
func (e *editor) edit(name, text string) {
	e.t.Helper()
	e.versions[name]++
	if e.versions[name] == 1 {
		item := protocol.TextDocumentItem{URI: e.uri(name), Version: 1, Text: text}
		e.must(e.DidOpen(e.t.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: item}))
		return
	}
	params := &protocol.DidChangeTextDocumentParams{}
	params.TextDocument.URI = e.uri(name)
	params.TextDocument.Version = e.versions[name]
	params.ContentChanges = append(params.ContentChanges, &protocol.TextDocumentContentChangeWholeDocument{Text: text})
	e.must(e.DidChange(e.t.Context(), params))
}

func (e *editor) close(name string) {
	e.t.Helper()
	delete(e.versions, name)
	e.must(e.DidClose(e.t.Context(), &protocol.DidCloseTextDocumentParams{TextDocument: e.document(name)}))
}

// until takes notifications from the inbox until a condition is true.
func (e *editor) until(holds func() bool) {
	e.t.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case request := <-e.inbox:
			e.take(request)
		case <-deadline:
			e.t.Fatalf("gave up waiting; shown: %+v; messages: %q", e.shown, e.messages)
		}
	}
}

func (e *editor) take(request jsonrpc2.Request) {
	e.t.Helper()
	switch request.Method() {
	case protocol.MethodTextDocumentPublishDiagnostics:
		var params protocol.PublishDiagnosticsParams
		e.must(protocol.Unmarshal(request.Params(), &params))
		e.shown[params.URI] = params
	case protocol.MethodWindowShowMessage:
		var params protocol.ShowMessageParams
		e.must(protocol.Unmarshal(request.Params(), &params))
		e.messages = append(e.messages, params.Message)
	}
}

// expect waits until the current version of a file shows just these diagnostics, each given as "LINE RULE".
func (e *editor) expect(name string, want ...string) []protocol.Diagnostic {
	e.t.Helper()
	e.until(func() bool {
		params, isShown := e.shown[e.uri(name)]
		var got []string
		for _, d := range params.Diagnostics {
			got = append(got, fmt.Sprint(d.Range.Start.Line+1, " ", d.Code))
		}
		version, _ := params.Version.Get()
		return isShown && version == e.versions[name] && slices.Equal(got, want)
	})
	return e.shown[e.uri(name)].Diagnostics
}

func (e *editor) position(name string, at protocol.Position) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{TextDocument: e.document(name), Position: at}
}

func (e *editor) hover(name string, at protocol.Position) (*protocol.Hover, error) {
	return e.Hover(e.t.Context(), &protocol.HoverParams{TextDocumentPositionParams: e.position(name, at)})
}

func (e *editor) actions(name string, at protocol.Position) ([]protocol.CommandOrCodeAction, error) {
	params := &protocol.CodeActionParams{TextDocument: e.document(name), Range: protocol.Range{Start: at, End: at}}
	return e.CodeAction(e.t.Context(), params)
}

// sync waits until the server has read all that has been sent.
func (e *editor) sync() { _, _ = e.conn.Call(e.t.Context(), "no/such/method", nil, nil) }
