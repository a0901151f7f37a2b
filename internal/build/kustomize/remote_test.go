package kustomize

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/cache"
)

// FuzzRemoteStaysInItsRepository matters since the path is joined to a folder of the cache.
func FuzzRemoteStaysInItsRepository(f *testing.F) {
	for _, seed := range []string{
		"https://example.com/a/b", "github.com/a/b/c?ref=v1&submodules=false", "git@example.com:a/b.git//c/../d",
		"ssh://git@example.com/a/b//../..", "file:///a/b//c?version=%zz", "https://example.com/a/b/c.yaml",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		if !isAddress(entry) {
			return
		}
		if r := parseRemote(entry); r.item.URL == "" || !filepath.IsLocal(filepath.Join(".", r.path)) {
			t.Fatalf("%q leads to %q in %q", entry, r.path, r.item.URL)
		}
	})
}

func FuzzRemoteKeepsItsParts(f *testing.F) {
	f.Add("shop", "overlays/prod", "release/1.0")
	f.Add("shop", "base", "v1.yaml")
	plain := regexp.MustCompile(`^[a-z]+ [a-z]+(/[a-z]+)* [\w./-]+$`)
	f.Fuzz(func(t *testing.T, name, path, ref string) {
		if !plain.MatchString(name + " " + path + " " + ref) {
			return
		}
		repositories := []string{"https://example.com/team/" + name, "git@example.com:team/" + name + ".git"}
		for _, repository := range repositories {
			for folder, want := range map[string]string{"": ".", "//" + path: path} {
				r := parseRemote(repository + folder + "?ref=" + ref)
				if r.item != cache.Git(repository, ref) || r.path != want {
					t.Fatalf("%s%s at %s gives %+v", repository, folder, ref, r)
				}
			}
		}
	})
}

func TestClassifyURL(t *testing.T) {
	for path, want := range map[string]urlKind{
		"/a/b/install.yaml":                    fileURL,
		"/a/b/releases/download/v1/install":    fileURL,
		"/a/b/raw/main/install":                fileURL,
		"/install/latest?namespace=a":          ambiguousURL,
		"/a/b//c":                              repositoryURL,
		"/a/b.git":                             repositoryURL,
		"/a/b/c?ref=v1.yaml&timeout=9":         repositoryURL,
		"/a/b/c":                               ambiguousURL,
		"/a/b/c/":                              ambiguousURL,
		"/a/b//raw/c?ref=v1":                   ambiguousURL,
		"/api/1/files/install.yaml/raw?ref=v1": ambiguousURL,
	} {
		if got := classifyURL("https://example.com" + path); got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
}
