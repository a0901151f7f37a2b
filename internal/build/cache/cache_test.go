package cache

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slipway-krm/slipway/internal/base/files"
)

func TestEachItemHasItsOwnEntryInTheCache(t *testing.T) {
	pulled := In(t.TempDir())
	seen := map[string]Item{}
	for _, item := range []Item{
		Chart("https://example.com", "web", "1.0.0"),
		Chart("https://example.com", "web", "~1.0.0"),
		Chart("https://example.com", "Web", "1.0.0"),
		Chart("https://example.org", "web", "1.0.0"),
		Chart("https://example.com", "../../web", "/../.."),
		Chart("", "", ""),
		Chart("oci://", "", ""),
		Git("..", ".."),
		Git("https://example.com/web", "1.0.0"),
		{Kind: GitRepository, URL: "https://example.com/web", Version: "1.0.0", WithoutSubmodules: true},
		GitRange("https://example.com/web", "1.0.0"),
		Artifact("oci://example.com/web", "1.0.0"),
		ArtifactRange("oci://example.com/web", "1.0.0"),
		{
			Kind:     OCIArtifact,
			URL:      "oci://example.com/web",
			Version:  "1.0.0",
			Selector: Selector{IsRange: true, TagFilter: "rc"},
		},
		{Kind: OCIArtifact, URL: "oci://example.com/web", Version: "1.0.0", Selector: Selector{MediaType: "rc"}},
		File("https://example.com/web.yaml"),
		File("https://example.com/web.yaml?v=2"),
	} {
		path := pulled.PathOf(item)
		if !slices.Contains(pulled.EntryFolders(), filepath.Dir(path)) {
			t.Errorf("%s is at %s", item, path)
		}
		if other, taken := seen[path]; taken {
			t.Errorf("%s and %s share %s", item, other, path)
		}
		seen[path] = item
	}
}

func TestChartThatHelmChoseServesUntilItIsPulledAgain(t *testing.T) {
	const url = "oci://example.com/web"
	filtered := ArtifactRange(url, "2.x")
	filtered.TagFilter = "rc"
	pulled := In(t.TempDir())
	put := func(item Item) string {
		folder := pulled.PathOf(item)
		if err := os.CopyFS(folder, fstest.MapFS{"Chart.yaml": {Data: []byte("name: web")}}); err != nil {
			t.Fatal(err)
		}
		return folder
	}
	for artifact, serves := range map[Item]bool{
		Artifact(url, "1.0.0"):    true,
		ArtifactRange(url, "1.x"): true,
		Artifact(url, "latest"):   false,
		filtered:                  false,
	} {
		former := put(Chart(url, "", artifact.Version))
		if got, _ := pulled.Lookup(files.Disk(nil), ChartInArtifact(artifact)); (got == former) != serves {
			t.Errorf("%s: got %q beside %s", artifact, got, former)
		}
		own := put(ChartInArtifact(artifact))
		if got, _ := pulled.Lookup(files.Disk(nil), ChartInArtifact(artifact)); got != own {
			t.Errorf("%s: got %q, want %s", artifact, got, own)
		}
	}
}

func TestSpellingsOfOneChartAreEqual(t *testing.T) {
	want := Chart("oci://example.com/charts", "web", "1.0.0")
	for _, got := range []Item{
		Chart("oci://example.com/charts/", "web", "1.0.0"),
		Chart("oci://example.com/charts/web", "", "1.0.0"),
		Chart("oci://example.com", "charts/web", "1.0.0"),
	} {
		if got != want {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
}

func TestDescriptionHasNoCredentials(t *testing.T) {
	for item, want := range map[Item]string{
		Chart("https://me:p@ss@example.com/charts", "web", ""): "chart web from https://example.com/charts",
		Git("https://token@example.com/shop", "v1"):            "repository https://example.com/shop at v1",
		Artifact("oci://me:pass@example.com/shop", ""):         "artifact oci://example.com/shop at latest",
		File("https://me:pass@example.com/a.yaml?sig=abc"):     "file https://example.com/a.yaml?***",
		Git("git@example.com:shop/web", ""):                    "repository git@example.com:shop/web",
	} {
		if got := item.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzItem shows that no text of a manifest leads out of the cache, or into another item's entry.
func FuzzItem(f *testing.F) {
	f.Add("https://example.com", "web", "1.0.0")
	f.Add("oci://", "../..", "/../\x00")
	f.Add("oci://me:p@ss@example.com/charts/", `..\..`, strings.Repeat("ü9", 300))
	pulled := In(f.TempDir())
	portable := regexp.MustCompile(`^[a-z0-9-]{1,80}$`)
	f.Fuzz(func(t *testing.T, url, name, version string) {
		items := []Item{Chart(url, name, version), Git(url, version), ArtifactRange(url, version), File(url)}
		for _, item := range items {
			path := pulled.PathOf(item)
			folder, entry := filepath.Dir(path), filepath.Base(path)
			if !slices.Contains(pulled.EntryFolders(), folder) || !portable.MatchString(entry) {
				t.Fatalf("%#v is at %q", item, path)
			}
			other := item
			other.URL = item.URL + item.Version
			other.Version = ""
			if other != item && pulled.PathOf(other) == path {
				t.Fatalf("%#v and %#v share an entry", item, other)
			}
		}
	})
}
