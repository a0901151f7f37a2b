package lsp

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// FuzzStream checks that no malformed message, and no junk between messages, loses the next message.
func FuzzStream(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"shutdown"}`, "")
	f.Add(`{"jsonrpc":"2.0","id":`, "junk without a line break")
	f.Add("Content-Length: 500\r\n\r\n", "Content-Type: text\r\n\r\n")
	f.Add("", "Content-Length: -1\r\n\r\nContent-Length: 99999999999999999999\r\n\r\n")
	f.Add(`[{"jsonrpc":"2.0","method":"batch"}]`, "\x00\xff\n")
	framed := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

	f.Fuzz(func(t *testing.T, body, junk string) {
		s := newStream(strings.NewReader(framed(body)+junk+framed(`{"jsonrpc":"2.0","method":"last"}`)), io.Discard)
		var last jsonrpc2.Message
		for {
			message, _, err := s.Read(t.Context())
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				t.Fatalf("the stream ends with %v", err)
			}
			last = message
		}
		for line := range strings.Lines(junk) {
			if lengthHeader().MatchString(line) {
				return // the junk announces a body of its own, which may take in the last message
			}
		}
		if notification, ok := last.(*jsonrpc2.Notification); !ok || notification.Method() != "last" {
			t.Fatalf("the last message is %+v", last)
		}
	})
}
