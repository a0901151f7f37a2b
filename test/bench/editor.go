//go:build bench && unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// editor has one file open in a running slipway lsp.
type editor struct {
	server  *exec.Cmd
	stream  jsonrpc2.Stream
	file    uri.URI
	version int32
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// openEditor returns once the file has its first diagnostics. Both paths are absolute.
func openEditor(workspace, file, text string) (*editor, error) {
	e := &editor{server: exec.Command("slipway", "lsp"), file: uri.File(file)}
	e.server.Stderr = os.Stderr
	in, inErr := e.server.StdinPipe()
	out, outErr := e.server.StdoutPipe()
	if err := errors.Join(inErr, outErr, e.server.Start()); err != nil {
		return nil, err
	}
	e.stream = jsonrpc2.NewStream(pipes{out, in})
	start := fmt.Sprintf(`{"processId": null, "rootUri": %q, "capabilities": {}}`, uri.File(workspace))
	document := protocol.TextDocumentItem{URI: e.file, LanguageID: "yaml", Text: text}
	initialize := jsonrpc2.NewCall(jsonrpc2.NewNumberID(1), protocol.MethodInitialize, []byte(start))
	_, err := e.stream.Write(context.Background(), initialize)
	err = errors.Join(
		err,
		e.notify(protocol.MethodInitialized, protocol.InitializedParams{}),
		e.notify(protocol.MethodTextDocumentDidOpen, protocol.DidOpenTextDocumentParams{TextDocument: document}),
		e.awaitDiagnostics(),
	)
	if err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func (e *editor) close() {
	_ = e.server.Process.Kill() // it may have ended
	_ = e.server.Wait()
}

// edit returns the time from sending a new text to getting its diagnostics.
func (e *editor) edit(text string) (time.Duration, error) {
	e.version++
	document := protocol.VersionedTextDocumentIdentifier{Version: e.version}
	document.URI = e.file
	whole := &protocol.TextDocumentContentChangeWholeDocument{Text: text}
	change := protocol.DidChangeTextDocumentParams{
		TextDocument:   document,
		ContentChanges: []protocol.TextDocumentContentChangeEvent{whole},
	}
	start := time.Now()
	err := errors.Join(e.notify(protocol.MethodTextDocumentDidChange, change), e.awaitDiagnostics())
	return time.Since(start), err
}

func (e *editor) notify(method string, params any) error {
	text, err := protocol.Marshal(params)
	if err != nil {
		return err
	}
	_, err = e.stream.Write(context.Background(), jsonrpc2.NewNotification(method, text))
	return err
}

func (e *editor) awaitDiagnostics() error {
	for {
		message, _, err := e.stream.Read(context.Background())
		if err != nil {
			return fmt.Errorf("waiting for diagnostics: %w", err)
		}
		notice, isNotice := message.(*jsonrpc2.Notification)
		if !isNotice {
			continue
		}
		if notice.Method() == protocol.MethodWindowShowMessage {
			return fmt.Errorf("slipway lsp says %s", notice.Params())
		}
		var about struct {
			URI     string
			Version int32
		}
		if err := json.Unmarshal(notice.Params(), &about); err != nil {
			return err
		}
		if about.URI == string(e.file) && about.Version == e.version {
			return nil
		}
	}
}

// residentKiB is the server's present size.
func (e *editor) residentKiB() (int, error) {
	size, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(e.server.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	return strconv.Atoi(strings.TrimSpace(string(size)))
}
