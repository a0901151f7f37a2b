package lsp

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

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
		_, err := e.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: e.position("a.yaml", at(0, 0))})
		if refusal, isOne := errors.AsType[*jsonrpc2.Error](err); isOne {
			return refusal.Code
		}
		e.must(err)
		return 0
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

func TestEndOfInputEndsTheServer(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod})
	e.must(e.raw.Close())
	e.must(<-e.ended)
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
