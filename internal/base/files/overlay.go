package files

import (
	"io/fs"
	"path/filepath"
	"slices"
	"time"
)

// Holds reports whether a path is a folder or lies below it. Both must be absolute, or both relative.
func Holds(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

func anyHolds(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Holds(folder, path) })
}

// With gives a tree that has some more files, by their real paths. Their folders need not exist, and do not list them.
func With(from Files, added map[string][]byte) Files { return overlay{from, added} }

type overlay struct {
	Files
	added map[string][]byte
}

// RealPath follows the links to an added file's folder, although the file itself is not there to be found.
func (o overlay) RealPath(path string) string {
	if real := filepath.Join(o.Files.RealPath(filepath.Dir(path)), filepath.Base(path)); o.added[real] != nil {
		return real
	}
	return o.Files.RealPath(path)
}

func (o overlay) Read(path string) ([]byte, error) {
	if data, found := o.added[o.RealPath(path)]; found {
		return data, nil
	}
	return o.Files.Read(path)
}

func (o overlay) Stat(path string) (fs.FileInfo, error) {
	real := o.RealPath(path)
	for added, data := range o.added {
		if added == real || filepath.Dir(added) == real {
			return Info{Path: real, Bytes: int64(len(data)), Folder: added != real}, nil
		}
	}
	return o.Files.Stat(path)
}

// Info describes a file or a folder that is not on the disk.
type Info struct {
	Path   string
	Bytes  int64
	Folder bool
}

// Name implements fs.FileInfo.
func (i Info) Name() string { return filepath.Base(i.Path) }

// Size implements fs.FileInfo.
func (i Info) Size() int64 { return i.Bytes }

// Mode implements fs.FileInfo.
func (i Info) Mode() fs.FileMode {
	if i.Folder {
		return fs.ModeDir
	}
	return 0
}

// ModTime implements fs.FileInfo.
func (Info) ModTime() time.Time { return time.Time{} }

// IsDir implements fs.FileInfo.
func (i Info) IsDir() bool { return i.Folder }

// Sys implements fs.FileInfo.
func (Info) Sys() any { return nil }
