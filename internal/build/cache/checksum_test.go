package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/slipway-krm/slipway/internal/base/files"
)

func TestDamagedEntryIsAbsent(t *testing.T) {
	removing := func(names ...string) func() error {
		return func() (err error) {
			for _, name := range names {
				err = errors.Join(err, os.RemoveAll(name))
			}
			return err
		}
	}
	writing := func(name, text string) func() error {
		return func() error { return os.WriteFile(name, []byte(text), 0o666) }
	}
	const template = "templates/pod.yaml"
	chart := Chart("https://example.com", "web", "1")
	repository := Git("https://example.com/web", "v1")
	for name, c := range map[string]struct {
		item   Item
		change func() error
		whole  bool
	}{
		"untouched":                  {chart, removing(), true},
		"looked at":                  {chart, writing("templates/.DS_Store", "x"), true},
		"a file removed":             {chart, removing("values.yaml"), false},
		"a folder removed":           {repository, removing("templates"), false},
		"a file cut short":           {repository, writing(template, "ki"), false},
		"a file added":               {chart, writing("templates/more.yaml", "x"), false},
		"the checksum cut short":     {chart, writing(ChecksumName, ""), false},
		"no checksum":                {chart, removing(ChecksumName), true},
		"no checksum, an artifact":   {Artifact("oci://example.com/web", ""), removing(ChecksumName), false},
		"no checksum, a submodule":   {repository, removing(ChecksumName, template), true},
		"no checksum, no templates":  {chart, removing(ChecksumName, template), false},
		"no checksum, no Chart.yaml": {chart, removing(ChecksumName, "Chart.yaml"), false},
		"no checksum, no file at all": {
			repository, removing(ChecksumName, "Chart.yaml", "values.yaml", template), false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			pulled := In(t.TempDir())
			text := &fstest.MapFile{Data: []byte("kind: A\n")}
			entry := pulled.PathOf(c.item)
			content := fstest.MapFS{"Chart.yaml": text, "values.yaml": text, template: text}
			if err := os.CopyFS(entry, content); err != nil {
				t.Fatal(err)
			}
			t.Chdir(entry)
			sum, err := Checksum(entry)
			if err := errors.Join(err, writing(ChecksumName, sum)(), c.change()); err != nil {
				t.Fatal(err)
			}
			if _, whole := pulled.Lookup(files.Disk(nil), c.item); whole != c.whole {
				t.Errorf("Lookup gives %v", whole)
			}
		})
	}
}

// The names are those that the first version of Slipway gave its entries.
func TestEntriesKeepTheirNames(t *testing.T) {
	withoutSubmodules := Item{Kind: GitRepository, URL: "git@example.com:a/web", WithoutSubmodules: true}
	for item, want := range map[Item]string{
		Chart("https://example.com", "web", "1.0.0"): "pulled-charts/web-1-0-0-31e4101e2cb8cc91072b022a",
		withoutSubmodules:                        "pulled-repositories/web-0bd119db271b2e1d011887c6",
		Git("https://example.com/web.git", "v1"): "pulled-repositories/web-v1-6db6d11970b303fdba0c07d5",
	} {
		pulled := In(t.TempDir())
		if got := pulled.PathOf(item); got != filepath.Join(pulled.Folder(), want) {
			t.Errorf("%s is at %s, want %s", item, got, want)
		}
	}
}

// An earlier version of Slipway wrote this checksum.
func TestEarlierEntryStillOpens(t *testing.T) {
	pulled := In(t.TempDir())
	item := Git("https://example.com/web.git", "v1")
	err := os.CopyFS(pulled.PathOf(item), fstest.MapFS{
		"kustomization.yaml": {Data: []byte("resources: []\n")},
		ChecksumName:         {Data: []byte("4c1421f95e50a573abe9b2aa08a23b088fc1774216eb54ccb86d476cdddb368e\n")},
	})
	if _, whole := pulled.Lookup(files.Disk(nil), item); err != nil || !whole {
		t.Errorf("Lookup gives %v, after %v", whole, err)
	}
}
