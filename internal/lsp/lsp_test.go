package lsp

import (
	"errors"
	"fmt"
	"io"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

func TestMalformedMessagesEndNothing(t *testing.T) {
	framed := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	notification := func(method, params string) string {
		return framed(fmt.Sprintf(`{"jsonrpc": "2.0", "method": %q, "params": %s}`, method, params))
	}
	e := start(t, map[string]string{"a.yaml": pod})
	for _, malformed := range []string{
		framed("{not json"),
		framed("[]"),
		framed("7"),
		framed(`{"jsonrpc": "2.0"}`),
		framed(`{"jsonrpc": "2.0", "id": 99, "result": null}`),
		"Content-Length: 0\r\n\r\n",
		"Content-Length: many\r\n\r\n{}",
		"Content-Length: 99999999999999999999\r\n\r\n{}",
		"Content-Length: 3\r\n\r\n{\"too\": \"long\"}",
		"no header at all",
		notification("textDocument/didOpen", "7"),
		notification("textDocument/didOpen", "null"),
		notification("textDocument/didChange", `{"textDocument": {"uri": "file:///never/opened.yaml"}}`),
		notification("$/cancelRequest", "{}"),
		notification("no/such/method", "{}"),
	} {
		_, err := io.WriteString(e.raw, malformed)
		e.must(err)
		e.edit("a.yaml", pod+"    colour: red\n")
		e.expect("a.yaml", "8 schema/unknown-field")
	}
}

func TestRequestsKeepToThePhases(t *testing.T) {
	e := connect(t, map[string]string{"a.yaml": pod}, plainProject)
	hoverCode := func() jsonrpc2.Code {
		_, err := e.hover("a.yaml", at(0, 0))
		return codeOf(err)
	}
	if code := hoverCode(); code != jsonrpc2.ServerNotInitialized {
		t.Errorf("before initialize: got code %d", code)
	}
	e.initialize(".")
	if code := hoverCode(); code != 0 {
		t.Errorf("while serving: got code %d", code)
	}
	e.must(e.Shutdown(t.Context()))
	if code := hoverCode(); code != jsonrpc2.InvalidRequest {
		t.Errorf("after shutdown: got code %d", code)
	}
	e.must(e.Exit(t.Context()))
	e.must(<-e.ended)
}

func TestExitWithoutShutdownFails(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod})
	e.must(e.Exit(t.Context()))
	if err := <-e.ended; !errors.Is(err, ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}

func TestEndOfInputEndsTheServerAndAllItsWork(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod})
	e.edit("a.yaml", settings)
	e.edit("../lone.yaml", settings)
	e.must(e.raw.Close())
	e.must(<-e.ended)
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		var stacks strings.Builder
		e.must(pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		if !strings.Contains(stacks.String(), "lsp.(*server)") {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("these go on:\n%s", &stacks)
		}
	}
}

// The library reuses the context of a request that is answered at once.
func TestManyQuickRequestsEndNothing(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod})
	for range 2000 {
		_, err := e.Rename(t.Context(), &protocol.RenameParams{})
		if err == nil || !strings.Contains(err.Error(), "not implemented") {
			t.Fatalf("got %v", err)
		}
	}
}

func TestFaultyRequestsGetTheirCodes(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod})
	showOfNothing := &protocol.ExecuteCommandParams{Command: showCommand}
	showOfNothing.Arguments = showAction(e.uri("missing.yaml")).Command.Arguments
	for _, c := range []struct {
		method string
		params any
		want   jsonrpc2.Code
	}{
		{"no/such/method", nil, jsonrpc2.MethodNotFound},
		{"no/such/method", map[string]int{"a": 1}, jsonrpc2.MethodNotFound},
		{protocol.MethodTextDocumentHover, map[string]int{"position": 1}, jsonrpc2.InvalidParams},
		{protocol.MethodWorkspaceExecuteCommand, showOfNothing, jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed)},
	} {
		if _, err := e.conn.Call(t.Context(), c.method, c.params, nil); codeOf(err) != c.want {
			t.Errorf("%s with %v: got code %d: %v", c.method, c.params, codeOf(err), err)
		}
	}
}

func TestARequestThatWaitsCanBeCancelled(t *testing.T) {
	release := make(chan struct{})
	e := connect(t, map[string]string{"a.yaml": pod + "    colour: red\n"}, projectWith(func() { <-release }))
	e.initialize(".")
	answer := make(chan error, 1)
	go func() {
		_, err := e.hover("a.yaml", at(0, 0))
		answer <- err
	}()
	second := &protocol.CancelParams{ID: protocol.Integer(2)}
	for len(answer) == 0 { // the request may not have been sent yet
		e.must(e.conn.Notify(t.Context(), protocol.MethodCancelRequest, second))
	}
	if err := <-answer; codeOf(err) != codeOf(protocol.ErrRequestCancelled) {
		t.Errorf("got %v", err)
	}
	close(release)
	e.expect("a.yaml", "8 schema/unknown-field")
}

func TestAPanicInARunEndsNothing(t *testing.T) {
	var isMended atomic.Bool
	e := connect(t, map[string]string{"a.yaml": pod}, projectWith(func() {
		if !isMended.Load() {
			panic("hunter2")
		}
	})).initialize(".")
	e.until(func() bool { return len(e.messages) > 0 })
	if got := e.messages[0]; !strings.Contains(got, "internal error") || strings.Contains(got, "hunter2") {
		t.Errorf("the messages are %q", got)
	}
	isMended.Store(true)
	e.edit("a.yaml", pod+"    colour: red\n")
	e.expect("a.yaml", "8 schema/unknown-field")
}

func TestAPanicInAPollLeadsToARun(t *testing.T) {
	s := newServer(t.Context(), nil, nil, Options{})
	busy := make(chan struct{})
	defer close(busy)
	s.idle = busy
	finished := &run{}
	f := &folder{ctx: t.Context(), latest: finished, finished: finished, changed: map[string]bool{}}
	defer f.cancelRun()
	s.restartIfChanged(f) // the folder has no project
	if !f.isWaiting() {
		t.Error("no run was queued")
	}
}
