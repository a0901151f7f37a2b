package lsp

import (
	"bufio"
	"context"
	"io"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// stream keeps reading after a malformed message, where the library's own stream would end.
type stream struct {
	jsonrpc2.Stream
	in *bufio.Reader
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{Stream: jsonrpc2.NewStream(pipes{in, out}), in: bufio.NewReader(in)}
}

// pipes joins the input and the output. Close leaves them open, since they belong to the caller.
type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

// Read returns the next well-formed message. It answers each malformed message with an error.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.nextBody()
		if err != nil {
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return withParams(message), int64(len(body)), nil
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err != nil {
			return nil, 0, err
		}
	}
}

// withParams sets a call's missing parameters to null.
// Otherwise the library would complain about the parameters even if the method is unknown.
func withParams(message jsonrpc2.Message) jsonrpc2.Message {
	if call, isCall := message.(*jsonrpc2.Call); isCall && len(call.Params()) == 0 {
		return jsonrpc2.NewCall(call.ID(), call.Method(), jsonrpc2.RawMessage("null"))
	}
	return message
}

// lengthHeader need not start its line, since the remains of a malformed message may come before it.
var lengthHeader = lazy.Regexp(`(?i)content-length:\s*(\d{1,9})\s*$`)

// nextBody reads one message's headers, and returns its body.
func (s *stream) nextBody() ([]byte, error) {
	var length int64
	for {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if match := lengthHeader().FindStringSubmatch(line); match != nil {
			length, _ = strconv.ParseInt(match[1], 10, 64) // nine digits always fit
		} else if length > 0 && strings.TrimSpace(line) == "" {
			return io.ReadAll(io.LimitReader(s.in, length))
		}
	}
}
