package pull

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// fetchFile downloads a URL into an empty folder. As in kustomize, the only credentials are those in the URL.
func fetchFile(ctx context.Context, item cache.Item, folder string) error {
	if err := download(ctx, item.URL, filepath.Join(folder, cache.FileName)); err != nil {
		return requestError(err)
	}
	return nil
}

func download(ctx context.Context, url, name string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return errors.New("that is not a URL")
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode < 200 || response.StatusCode > 299:
		return fmt.Errorf("the server answers %s", statusText(response.StatusCode))
	case response.ContentLength > files.MaxInput:
		return errTooLarge
	}
	body := bufio.NewReader(limited(response.Body))
	// A ConfigMap generator may really want an HTML file.
	if isHTML(body) && !slices.Contains([]string{".html", ".htm"}, path.Ext(request.URL.Path)) {
		return errors.New("the server sends an HTML page, such as one to sign in; use the address of the raw file")
	}
	return writeFile(name, body)
}

// isHTML reports whether a body is HTML. It looks at the content, since some servers label every file as HTML.
func isHTML(body *bufio.Reader) bool {
	start, _ := body.Peek(512) // a failure happens again when the body is read
	text := strings.ToLower(strings.TrimLeft(string(start), "\ufeff \t\r\n"))
	return strings.HasPrefix(text, "<!doctype html") || strings.HasPrefix(text, "<html")
}
