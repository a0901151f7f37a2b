package pull

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// wantFiles pulls an item, and compares its entry with a list of each folder, and of each file as PATH=TEXT.
func wantFiles(t *testing.T, item cache.Item, want string) {
	t.Helper()
	job := jobFor(t, item)
	result, err := Run(t.Context(), job)
	check(t, errors.Join(append(result.Failures, err)...))
	entry, pulled := job.Cache.Lookup(files.Disk(nil), item)
	if !pulled {
		t.Fatalf("%s is not in the cache", item)
	}
	var got []string
	check(t, fs.WalkDir(os.DirFS(entry), ".", func(path string, found fs.DirEntry, err error) error {
		if text, err := os.ReadFile(filepath.Join(entry, path)); err == nil && path != cache.ChecksumName {
			got = append(got, path+"="+string(text))
		} else if found.IsDir() && path != "." {
			got = append(got, path+"/")
		}
		return err
	}))
	if strings.Join(got, " ") != want {
		t.Errorf("%s has %q, want %q", item, got, want)
	}
}

// wantFailure checks that a pull names its cause, shows no secret, and leaves nothing in the cache.
func wantFailure(t *testing.T, item cache.Item, want string) {
	t.Helper()
	job := jobFor(t, item)
	result, err := Run(t.Context(), job)
	check(t, err)
	if got := fmt.Sprint(result.Failures); !strings.Contains(got, want) || strings.Contains(got, "sesame") {
		t.Errorf("%s: got %s, want %q and no secret", item, got, want)
	}
	if left, _ := os.ReadDir(filepath.Dir(job.Cache.PathOf(item))); len(left) > 0 {
		t.Errorf("%s: %v is left", item, left)
	}
}

func answering(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

// serveUntrusted has a certificate that no authority has signed.
func serveUntrusted(t *testing.T) (url string) {
	server := httptest.NewUnstartedServer(answering("a: b"))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func TestFileIsWhatTheServerSends(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/latest", http.RedirectHandler("/v2.yaml", http.StatusFound))
	site.HandleFunc("/v2.yaml", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "referer: "+r.Referer())
	})
	site.HandleFunc("/private.yaml", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		_, _ = io.WriteString(w, password+" "+r.URL.RawQuery)
	})
	site.Handle("/index.html", answering("<html>"))
	url := serve(t, site)
	wantFiles(t, cache.File(url+"/latest?sig=sesame"), "pulled-file=referer: ")
	withLogin := strings.Replace(url, "//", "//me:open@", 1)
	wantFiles(t, cache.File(withLogin+"/private.yaml?sig=1"), "pulled-file=open sig=1")
	wantFiles(t, cache.File(url+"/index.html"), "pulled-file=<html>")
}

func TestFailedDownloadNamesItsCause(t *testing.T) {
	site := http.NewServeMux()
	site.HandleFunc("/private", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "sesame", http.StatusUnauthorized)
	})
	site.Handle("/page", answering("\n<!DOCTYPE html>"))
	site.Handle("/loop", http.RedirectHandler("/loop?sig=sesame", http.StatusFound))
	site.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") })
	site.HandleFunc("/huge", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(files.MaxInput+1))
	})
	site.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for chunk, err := bytes.Repeat([]byte("#"), 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	url := strings.Replace(serve(t, site), "//", "//me:sesame@", 1)
	for address, want := range map[string]string{
		url + "/absent":                          "404 Not Found",
		url + "/private":                         "401 Unauthorized",
		url + "/page":                            "an HTML page",
		url + "/loop":                            "redirects without end",
		url + "/cut":                             "closed the connection",
		url + "/huge":                            "over the limit",
		url + "/endless":                         "over the limit",
		url + "/%zz":                             "not a URL",
		serveUntrusted(t):                        "certificate is not trusted",
		strings.Replace(url, "http", "https", 1): "does not speak TLS",
	} {
		wantFailure(t, cache.File(address+"?sig=sesame"), want)
	}
}

func TestSilentServerIsGivenUp(t *testing.T) {
	usual := maxSilence
	defer func() { maxSilence = usual }()
	maxSilence = 50 * time.Millisecond
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/begun" {
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	}))
	wantFailure(t, cache.File(url+"/begun"), "stopped answering")
	wantFailure(t, cache.File(url+"/mute"), "stopped answering")
	wantFailure(t, cache.Artifact(strings.Replace(url, "http", "oci", 1)+"/mute", ""), "stopped answering")
}

// This only asks about addresses, and sends nothing to them.
func TestOnlySecureAddressesAreFollowed(t *testing.T) {
	requestFor := func(address string) *http.Request {
		parsed, err := url.Parse(address)
		check(t, err)
		return &http.Request{URL: parsed}
	}
	for _, c := range []struct {
		from, to string
		follows  bool
	}{
		{"https://a.example", "https://b.example", true},
		{"http://127.0.0.1:1", "https://b.example", true},
		{"http://127.0.0.1:1", "http://localhost:2", true},
		{"http://127.0.0.1:1", "http://[::1]:2", true},
		{"http://127.0.0.1:1", "http://b.example", false},
		{"http://127.0.0.1:1", "http://localhost.example", false},
		{"https://a.example", "http://a.example", false},
		{"https://a.example", "http://127.0.0.1", false},
		{"https://a.example", "https://localhost", false},
		{"https://a.example", "file:///a", false},
	} {
		if err := checkRedirect(requestFor(c.to), []*http.Request{requestFor(c.from)}); (err == nil) != c.follows {
			t.Errorf("from %s to %s: got %v", c.from, c.to, err)
		}
	}
}
