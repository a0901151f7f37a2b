package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

func TestFilteredKeepsAFolderForWhatIsKeptInIt(t *testing.T) {
	disk := Disk(nil)
	top := disk.RealPath(t.TempDir())
	changes := map[string]Change{}
	for _, name := range []string{"a/b/kept", "a/b/dropped", "a/c/dropped", "spared/file"} {
		changes[filepath.Join(top, name)] = Change{}
	}
	omission := &Omission{}
	from := Filtered(With(disk, changes), Filter{
		Top:      top,
		IsExempt: func(real string) bool { return Contains(filepath.Join(top, "spared"), real) },
		Omits: func(below string, _ bool) *Omission {
			if below == "a/b/kept" {
				return nil
			}
			return omission
		},
	})
	for folder, want := range map[string][]string{".": {"a", "spared"}, "a": {"b"}, "a/b": {"kept"}} {
		entries, err := from.List(filepath.Join(top, folder))
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Name())
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v, want %q", folder, got, err, want)
		}
	}
	for name, want := range map[string]*Omission{"a/c": omission, "a/b/dropped": omission, "a/absent": nil} {
		path := filepath.Join(top, name)
		_, err := from.Read(path)
		if got := OmissionOf(from, path); !errors.Is(err, fs.ErrNotExist) || got != want {
			t.Errorf("%s: got %v and the omission %p, want an absent file and %p", name, err, got, want)
		}
	}
}
