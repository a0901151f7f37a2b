package pull

import (
	"archive/tar"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writing(text string) func(string) error {
	return func(folder string) error { return os.WriteFile(filepath.Join(folder, "file"), []byte(text), 0o666) }
}

// wantOnly checks that an entry has a text, and that nothing lies beside it.
func wantOnly(t *testing.T, entry, want string) {
	t.Helper()
	got, err := os.ReadFile(filepath.Join(entry, "file"))
	check(t, err)
	all, err := os.ReadDir(filepath.Dir(entry))
	check(t, err)
	if string(got) != want || len(all) != 1 {
		t.Errorf("got %q in %v, want only %q", got, all, want)
	}
}

func TestFailedFetchLeavesWhatWasThere(t *testing.T) {
	entry := filepath.Join(t.TempDir(), "entry")
	failure := errors.New("cut off")
	halfway := func(folder string) error { return errors.Join(writing("half")(folder), failure) }
	if err := store(entry, false, halfway); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	if left, _ := os.ReadDir(filepath.Dir(entry)); len(left) > 0 {
		t.Fatalf("%v is left", left)
	}
	check(t, store(entry, false, writing("old")))
	if err := store(entry, true, halfway); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	wantOnly(t, entry, "old")
	check(t, store(entry, true, writing("new")))
	wantOnly(t, entry, "new")
}

func TestFirstOfTwoPullsWins(t *testing.T) {
	entry := filepath.Join(t.TempDir(), "entry")
	check(t, store(entry, false, func(folder string) error {
		return errors.Join(writing("slow")(folder), store(entry, false, writing("quick")))
	}))
	wantOnly(t, entry, "quick")
}

func TestFolderOfAKilledPullIsRemoved(t *testing.T) {
	folder := t.TempDir()
	longAgo := time.Now().Add(-2 * abandonedAfter)
	abandoned := filepath.Join(folder, partialPrefix+"1")
	check(t, errors.Join(os.Mkdir(abandoned, 0o777), os.Chtimes(abandoned, longAgo, longAgo)))
	check(t, store(filepath.Join(folder, "entry"), false, writing("new")))
	wantOnly(t, filepath.Join(folder, "entry"), "new")
}

func TestBadArchivesAreRefused(t *testing.T) {
	folder := &tar.Header{Name: "web/", Typeflag: tar.TypeDir}
	for want, content := range map[string][]byte{
		"not a tar.gz archive":   []byte("<html>"),
		"more than 100,000":      archiveWith(t, slices.Repeat([]*tar.Header{folder}, maxEntries+1)...),
		"is a directory":         archiveWith(t, &tar.Header{Name: "web/a/b"}, &tar.Header{Name: "web/a"}),
		"lies outside the chart": archiveOf(t, map[string]string{"web/../../outside": ""}),
	} {
		archive := filepath.Join(t.TempDir(), "web.tgz")
		check(t, os.WriteFile(archive, content, 0o666))
		if err := unpack(archive, t.TempDir(), withoutTopFolder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
