// Package lsp is the language server. It knows the protocol, and asks package fn all the rest.
//
// Notifications are handled in the order in which they come. Each edit cancels the runs under way, and queues a new
// one for each folder. Runs take turns and publish their own diagnostics, so stale ones never follow fresh ones.
// A request notes the text that it is about, and then waits for a run while further messages are read.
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

// Options are what the command gives the server.
type Options struct {
	Version string
	// NewProject gives the project that lints some paths in a folder.
	NewProject func(folder string, paths []string) *fn.Project
}

// ErrNoShutdown says that the client has told the server to exit without shutting it down.
var ErrNoShutdown = errors.New("exit before shutdown")

// Serve answers one client, until that exits or its input ends.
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

// guard keeps the connection open, which the library would close on a panic or on a notification's error.
func (s *server) guard(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		// The library reuses a request's context, and would crash in one that is derived from it and still watches it.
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

// codeOf is zero for an error that is not the protocol's.
func codeOf(err error) jsonrpc2.Code {
	if coded, isOne := errors.AsType[*jsonrpc2.Error](err); isOne {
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
		default: // it may quote a Secret
			err = errInternal
		}
	}()
	return work()
}

// codec knows the protocol's union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
