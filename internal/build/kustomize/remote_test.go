package kustomize

import (
	"path/filepath"
	"regexp"
	"testing"

	"sigs.k8s.io/kustomize/api/resource"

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
		if new(resource.Origin).Append(entry).Repo == "" {
			return
		}
		if r, isRepository := parseRemote(entry); isRepository && (r.item.URL == "" || !filepath.IsLocal(filepath.Join(".", r.path))) {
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
		for _, repository := range []string{"https://example.com/team/" + name, "git@example.com:team/" + name + ".git"} {
			for folder, want := range map[string]string{"": ".", "//" + path: path} {
				r, isRepository := parseRemote(repository + folder + "?ref=" + ref)
				if !isRepository || r.item != cache.Git(repository, ref) || r.path != want {
					t.Fatalf("%s%s at %s gives %+v", repository, folder, ref, r)
				}
			}
		}
	})
}
