// Package lsp is the language server. It handles the protocol, and leaves everything else to package fn.
//
// Notifications are handled in the order in which they arrive. Each edit cancels the runs in progress, and queues a
// new run for each folder. Runs execute one at a time and publish their own diagnostics, so stale diagnostics never
// follow fresh ones. A request records the text that it is about, and then waits for a run while further messages
// are read.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/slipway-krm/slipway/fn"
)

// Options configure the server.
type Options struct {
	Version string
	// NewProject makes the project that lints the given paths in a folder.
	NewProject func(folder string, paths []string) *fn.Project
}

// ErrNoShutdown is returned if the client tells the server to exit without shutting it down first.
var ErrNoShutdown = errors.New("exit before shutdown")

// Serve answers one client, until the client sends exit or the input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, exit := context.WithCancelCause(ctx)
	defer exit(nil)
	conn := jsonrpc2.NewConn(newStream(in, out), jsonrpc2.WithCodec(codec{}))
	s := newServer(ctx, exit, protocol.ClientDispatcher(conn), options)
	conn.Go(ctx, s.guard(protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))
	defer s.shutDown()
	select {
	case <-ctx.Done():
	case <-conn.Done():
	}
	if cause := context.Cause(ctx); errors.Is(cause, ErrNoShutdown) {
		return cause
	}
	return conn.Err()
}

// guard wraps a handler to enforce the protocol's phases and convert errors to its codes. That keeps the
// connection open, which the library would close on a panic or on a notification's error.
func (s *server) guard(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		// The library reuses a request's context, which would crash a derived context that is still watching it.
		ctx = context.WithoutCancel(ctx)
		if err = s.admit(request.Method()); err == nil {
			result, err = recovering(func() (any, error) { return handle(ctx, request) })
		}
		switch {
		case err != nil && !request.IsCall():
			s.log(protocol.MessageTypeWarning, fmt.Sprintf("%s was ignored: %v", request.Method(), err))
			return nil, nil
		case errors.Is(err, context.Canceled):
			return nil, protocol.ErrRequestCancelled
		case errors.Is(err, jsonrpc2.ErrParse): // the stream has parsed all but the parameters
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		case err != nil && codeOf(err) == 0:
			return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), printable(err.Error()))
		}
		return result, err
	}
}

// codeOf returns an error's JSON-RPC code, or zero if it has none.
func codeOf(err error) jsonrpc2.Code {
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return coded.Code
	}
	return 0
}

var errInternal = errors.New("internal error; please report it with the input that caused it")

// recovering turns a panic into an error.
func recovering[Result any](work func() (Result, error)) (_ Result, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = fmt.Errorf("%w: %w", errInternal, cause)
		default: // the panic's value may quote a Secret
			err = errInternal
		}
	}()
	return work()
}

// codec encodes and decodes JSON with the protocol's union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
