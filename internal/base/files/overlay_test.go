package files

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func writeFiles(t *testing.T, texts map[string]string) {
	t.Helper()
	for path, text := range texts {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// contentsOf walks a folder, and fails unless List, Stat and Read agree.
func contentsOf(t *testing.T, from Files, folder string) map[string]string {
	t.Helper()
	entries, err := from.List(folder)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := from.Stat(path)
		if err != nil || info.IsDir() != entry.IsDir() {
			t.Fatalf("%s is listed as %v, and is %v, %v", path, entry, info, err)
		}
		data, err := from.Read(path)
		if entry.IsDir() && errors.Is(err, ErrNotRegular) {
			maps.Copy(contents, contentsOf(t, from, path))
		} else if err != nil || int64(len(data)) != info.Size() {
			t.Fatalf("%s has the size %d, and holds %q, %v", path, info.Size(), data, err)
		}
		contents[path] = string(data)
	}
	return contents
}

func TestAnOverlayIsLikeTheDiskWithItsChanges(t *testing.T) {
	paths := []string{"a", "b", "one/a", "one/b", "one/deep/a", "two/a", "two/deep/er/a"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		t.Chdir(t.TempDir())
		written := map[string]string{}
		changes := map[string]Change{}
		for _, path := range paths {
			if random.IntN(2) == 0 {
				writeFiles(t, map[string]string{path: "old " + path})
			}
			switch real := Disk(nil).RealPath(path); random.IntN(3) {
			case 0:
				written[path] = "new"
				changes[real] = Change{Data: []byte("new")}
			case 1:
				changes[real] = Change{Deleted: true}
			}
		}
		overlaid := With(Disk(nil), changes)
		got := contentsOf(t, overlaid, ".")
		for real, change := range changes {
			if _, err := overlaid.Stat(real); change.Deleted != errors.Is(err, fs.ErrNotExist) {
				t.Fatalf("%s with %+v: %v", real, change, err)
			}
			_ = os.Remove(real) // it may be absent
		}
		writeFiles(t, written)
		if want := contentsOf(t, Disk(nil), "."); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestANewFolderHasOnlyItsCopies(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"app/a": "original", "made/hidden": "hidden", "empty/hidden": "hidden"})
	disk := Disk(nil)
	overlaid := With(disk, map[string]Change{
		disk.RealPath("made"):         {NewFolder: true},
		disk.RealPath("made/in/copy"): {CopyOf: "app/a"},
		disk.RealPath("empty"):        {NewFolder: true},
		disk.RealPath("app"):          {Deleted: true},
	})
	want := map[string]string{
		"empty":                             "",
		"made":                              "",
		filepath.Join("made", "in"):         "",
		filepath.Join("made", "in", "copy"): "original",
	}
	if got := contentsOf(t, overlaid, "."); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
