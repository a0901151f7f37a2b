package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestProgress(t *testing.T) {
	// Each wait is handed over, so that the test knows when the line before it has been written.
	waits := make(chan time.Duration)
	ticks := make(chan time.Time)
	after := func(wait time.Duration) <-chan time.Time {
		waits <- wait
		return ticks
	}

	var short strings.Builder
	p := startProgress(&short, true, after)
	if wait := <-waits; wait != progressDelay {
		t.Errorf("the first wait is %v", wait)
	}
	if p.stop(); short.Len() > 0 {
		t.Errorf("a short run wrote %q", short.String())
	}

	var long strings.Builder
	p = startProgress(&long, true, after)
	<-waits
	ticks <- time.Time{}
	<-waits
	tried, explored := p.countCharts(2)
	tried()
	tried()
	explored()
	ticks <- time.Time{}
	<-waits
	p.count(3)()
	ticks <- time.Time{}
	<-waits
	p.stop()
	lines := []string{
		"",
		"reading and building...",
		"explored 1 of 2 charts, with 2 sets of values",
		"checked 1 of 3 documents",
		"",
	}
	if want := strings.Join(lines, "\r\x1b[K"); long.String() != want {
		t.Errorf("a long run wrote %q, want %q", long.String(), want)
	}
}

func TestKustomizationsFetchNothing(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: %s}"
	for name, files := range map[string]map[string]string{
		"file":       {"kustomization.yaml": "resources: [URL/a.yaml]"},
		"repository": {"kustomization.yaml": "bases: ['git::URL/org/repo.git//base?ref=v1']"},
		"component":  {"kustomization.yaml": "components: [URL/org/repo]"},
		"patch":      {"kustomization.yaml": "patches: [{path: URL/a.yaml}]"},
		"generator":  {"kustomization.yaml": "configMapGenerator: [{name: a, files: [key=URL/a]}]"},
		"schema":     {"kustomization.yaml": "openapi: {path: URL/a.json}"},
		"in a base": {
			"kustomization.yaml":      "resources: [base]",
			"base/kustomization.yaml": "resources: [URL/a.yaml]",
		},
		"in a plugin": {"kustomization.yaml": "transformers: [p.yaml]", "p.yaml": fmt.Sprintf(plugin, "URL/a.yaml")},
		"patched into a plugin": {
			"kustomization.yaml": "transformers: [p]", "a.yaml": "", "p/p.yaml": fmt.Sprintf(plugin, "a.yaml"),
			"p/kustomization.yaml": "resources: [p.yaml]\n" +
				"patches: [{patch: '" + fmt.Sprintf(plugin, "URL/a.yaml") + "'}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			command := exec.Command("slipway", "lint", ".")
			command.Dir = t.TempDir()
			for path, text := range files {
				path = filepath.Join(command.Dir, path)
				if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "URL", server.URL)), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			out, err := command.CombinedOutput()
			if err != nil || !strings.Contains(string(out), "[schema/unchecked]") || requests.Load() > 0 {
				t.Errorf("%v, %d requests:\n%s", err, requests.Load(), out)
			}
		})
	}
}
