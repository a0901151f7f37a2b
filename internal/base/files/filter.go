package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Omission is why a filter leaves a path out.
type Omission struct {
	// Reason returns a clause that can follow "since". It is a function because only a message needs it.
	Reason func() string
	// IsUncertain is set if the path may exist after all, in files that are not available.
	IsUncertain bool
	// IsLink is set if the path is left out only because it is a symbolic link, or leads through one.
	IsLink bool
}

// Filter says what to leave out below a folder.
type Filter struct {
	// Top is the folder's real path.
	Top string
	// Omits returns why a path is left out, or nil if it is kept. The path is relative to Top, has slashes,
	// and need not exist. A folder is kept anyway if anything in it is kept.
	Omits func(below string, isFolder bool) *Omission
	// OmitsLink is like Omits for a symbolic link, and applies to every path through the link.
	// If it is nil, links are followed.
	OmitsLink func(below string) *Omission
	// IsExempt reports whether a real path is exempt from the filter. It may be nil.
	IsExempt func(real string) bool
}

// Filtered returns a tree in which the paths that a filter leaves out do not exist.
func Filtered(from Files, filter Filter) Files { return &filtered{Files: from, filter: filter} }

// OmissionOf returns why a filter has left a path out, or nil if none has.
func OmissionOf(from Files, path string) *Omission {
	_, err := from.Stat(path)
	omitted, _ := errors.AsType[omittedError](err)
	return omitted.omission
}

// omittedError has the text of the error for any other absent file, so that a memo treats the two as equal.
type omittedError struct{ omission *Omission }

func (omittedError) Error() string { return syscall.ENOENT.Error() }

func (omittedError) Unwrap() error { return syscall.ENOENT }

type filtered struct {
	Files
	filter Filter
	// byPath is keyed by paths as they were asked for, and byRealPath by paths without links.
	byPath, byRealPath lazy.Map[string, *Omission]
}

func (f *filtered) Read(path string) ([]byte, error) {
	if err := f.check(path); err != nil {
		return nil, err
	}
	return f.Files.Read(path)
}

func (f *filtered) Stat(path string) (fs.FileInfo, error) {
	if err := f.check(path); err != nil {
		return nil, err
	}
	return f.Files.Stat(path)
}

func (f *filtered) List(path string) ([]fs.DirEntry, error) {
	if err := f.check(path); err != nil {
		return nil, err
	}
	entries, err := f.Files.List(path)
	isOmitted := func(entry fs.DirEntry) bool { return f.check(filepath.Join(path, entry.Name())) != nil }
	return slices.DeleteFunc(slices.Clone(entries), isOmitted), err
}

func (f *filtered) check(path string) error {
	if omission := f.byPath.Get(path, f.omissionOf); omission != nil {
		return cannotRead(path, omittedError{omission})
	}
	return nil
}

// omissionOf returns nil for a path that is absent anyway or beyond the boundary, so that it fails for that reason.
func (f *filtered) omissionOf(path string) *Omission {
	if _, err := f.Files.Stat(path); err != nil {
		below, isFiltered := f.below(f.RealPath(path))
		if !isFiltered || !errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if omission := f.filter.Omits(below, false); omission != nil && omission.IsUncertain {
			return omission
		}
		return nil
	}
	if f.filter.OmitsLink != nil {
		for _, link := range linksOn(f.Files, path) {
			if below, isFiltered := f.below(link.at); isFiltered {
				return f.filter.OmitsLink(below)
			}
		}
	}
	return f.byRealPath.Get(f.RealPath(path), f.omissionAt)
}

func (f *filtered) omissionAt(real string) *Omission {
	below, isFiltered := f.below(real)
	if !isFiltered {
		return nil
	}
	isFolder := IsFolder(f.Files, real)
	omission := f.filter.Omits(below, isFolder)
	if omission != nil && isFolder && f.keepsAnyIn(real) {
		return nil
	}
	return omission
}

func (f *filtered) keepsAnyIn(folder string) bool {
	entries, _ := f.Files.List(folder) // nothing can be kept of a folder that cannot be read
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		isLink := entry.Type()&fs.ModeSymlink != 0
		return !isLink && f.byRealPath.Get(filepath.Join(folder, entry.Name()), f.omissionAt) == nil
	})
}

// below returns a real path relative to the filter's top, and whether the filter applies to it.
func (f *filtered) below(real string) (below string, isFiltered bool) {
	below, err := filepath.Rel(f.filter.Top, real)
	if err != nil || below == "." || !filepath.IsLocal(below) || f.filter.IsExempt != nil && f.filter.IsExempt(real) {
		return "", false
	}
	return filepath.ToSlash(below), true
}
