package pull

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxRedirects = 10

// maxSilence is how long a server may send nothing. It is a variable for tests.
var maxSilence = 30 * time.Second

var (
	errSilent    = errors.New("the server has stopped answering")
	errPlainHTTP = errors.New("plain http is used only on this machine; use https")
)

// httpClient makes all of Slipway's own requests. It takes proxies and certificates from the environment.
var httpClient = &http.Client{Transport: guardedTransport{}, CheckRedirect: checkRedirect}

// guardedTransport refuses plain HTTP to other machines, and gives up on a server that stops sending.
type guardedTransport struct{}

func (guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isSecure(request.URL) {
		return nil, errPlainHTTP
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel}
	body.silence = time.AfterFunc(maxSilence, func() { cancel(errSilent) })
	response, err := http.DefaultTransport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer body.stop()
		return nil, body.causeOf(err)
	}
	body.ReadCloser = response.Body
	response.Body = body
	return response, nil
}

// watchedBody cancels its request when the server has sent nothing for maxSilence.
type watchedBody struct {
	io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	b.silence.Reset(maxSilence)
	n, err := b.ReadCloser.Read(buffer)
	return n, b.causeOf(err)
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.silence.Stop()
	b.cancel(nil)
}

func (b *watchedBody) causeOf(err error) error {
	if err != nil && errors.Is(context.Cause(b.ctx), errSilent) {
		return errSilent
	}
	return err
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Referer") // it would hand the query, which may be a token, to the next server
	switch from := earlier[len(earlier)-1].URL; {
	case len(earlier) >= maxRedirects:
		return errors.New("the server redirects without end")
	case isLoopback(next.URL) && !isLoopback(from):
		return errors.New("the server redirects to this machine")
	case !isSecure(next.URL):
		return errors.New("the server redirects to an address without https")
	}
	return nil
}

func isSecure(address *url.URL) bool {
	return address.Scheme == "https" || address.Scheme == "http" && isLoopback(address)
}

func isLoopback(address *url.URL) bool {
	return strings.EqualFold(address.Hostname(), "localhost") || net.ParseIP(address.Hostname()).IsLoopback()
}

// lacksTLS reports whether a request failed because the server speaks plain HTTP.
func lacksTLS(err error) bool {
	_, isOtherProtocol := errors.AsType[tls.RecordHeaderError](err)
	return isOtherProtocol || errors.Is(err, http.ErrSchemeMismatch)
}

// requestError rewords the failure of a request without its URL, which may contain a token.
func requestError(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the server's TLS certificate is not trusted: %w", untrusted.Err)
	}
	switch {
	case lacksTLS(err):
		return errors.New("the server does not speak TLS")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the server closed the connection before it had sent everything")
	}
	return errors.New(withoutSecrets(err.Error()))
}

// statusText describes a status code. It leaves out the server's own wording, which could be anything.
func statusText(code int) string {
	return strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code)))
}
