package files

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Change is what an overlay has at one path: a file with Data, unless another field is set.
type Change struct {
	Data []byte
	// CopyOf makes the file a copy of the file at this path beneath the overlay. That is read only on demand.
	CopyOf string
	// Deleted removes a file or a folder.
	Deleted bool
	// NewFolder replaces whatever is at the path with an empty folder.
	NewFolder bool
}

// With returns a tree with changes laid over it. The changes are keyed by real path, or by Stdin.
// The folders above a changed file exist too, and list it.
func With(from Files, changes map[string]Change) Files {
	o := &overlay{Files: from, changes: changes, hidden: PathSet{}, folders: map[string]map[string]bool{}}
	for path, change := range changes {
		if change.Deleted || change.NewFolder {
			o.hidden[path] = true
		}
		if change.NewFolder {
			o.addFolder(path)
		}
		if !change.Deleted && path != Stdin {
			o.addFolder(filepath.Dir(path))[filepath.Base(path)] = true
		}
	}
	return o
}

type overlay struct {
	Files
	changes map[string]Change
	// hidden contains the paths at and below which the underlying files are invisible.
	hidden PathSet
	// folders maps each folder above a change to the names in it that lead to a change.
	folders map[string]map[string]bool
}

func (o *overlay) addFolder(path string) (names map[string]bool) {
	if o.folders[path] == nil {
		o.folders[path] = map[string]bool{}
		if parent := filepath.Dir(path); parent != path {
			o.addFolder(parent)[filepath.Base(path)] = true
		}
	}
	return o.folders[path]
}

// fileAt returns the overlay's own file at a real path, if there is one.
func (o *overlay) fileAt(real string) (file Change, found bool) {
	file, found = o.changes[real]
	return file, found && !file.Deleted && !file.NewFolder
}

// showsThrough reports whether the overlay leaves a path unchanged.
func (o *overlay) showsThrough(path string) bool {
	real := o.RealPath(path)
	_, isChanged := o.changes[real]
	return !isChanged && o.folders[real] == nil && !o.hidden.Contains(real)
}

func (o *overlay) Read(path string) ([]byte, error) {
	real := o.RealPath(path)
	switch file, found := o.fileAt(real); {
	case found && file.CopyOf != "":
		return o.Files.Read(file.CopyOf)
	case found:
		return file.Data, nil
	case o.folders[real] != nil:
		return nil, cannotRead(path, ErrNotRegular)
	case o.hidden.Contains(real):
		return nil, cannotRead(path, syscall.ENOENT)
	}
	return o.Files.Read(path)
}

func (o *overlay) ReadNamed(path string) ([]byte, error) {
	if piped, found := o.fileAt(Stdin); found && path == Stdin {
		return piped.Data, nil
	}
	real := o.RealPath(path)
	if _, found := o.fileAt(real); found || o.hidden.Contains(real) {
		return o.Read(path)
	}
	return o.Files.ReadNamed(path)
}

func (o *overlay) Stat(path string) (fs.FileInfo, error) {
	real := o.RealPath(path)
	switch file, found := o.fileAt(real); {
	case found && file.CopyOf != "":
		return o.Files.Stat(file.CopyOf)
	case found:
		return Info{Path: path, Bytes: int64(len(file.Data))}, nil
	case o.folders[real] != nil:
		return Info{Path: path, Type: fs.ModeDir}, nil
	case o.hidden.Contains(real):
		return nil, cannotRead(path, syscall.ENOENT)
	}
	return o.Files.Stat(path)
}

func (o *overlay) List(path string) ([]fs.DirEntry, error) {
	real := o.RealPath(path)
	added := o.folders[real]
	beneath, err := o.listBeneath(path, real)
	if err != nil && added == nil {
		return nil, err
	}
	entries := slices.DeleteFunc(slices.Clone(beneath), func(entry fs.DirEntry) bool {
		return added[entry.Name()] || o.hidden[filepath.Join(real, entry.Name())]
	})
	for name := range added {
		info := Info{Path: name}
		if o.folders[filepath.Join(real, name)] != nil {
			info.Type = fs.ModeDir
		}
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (o *overlay) listBeneath(path, real string) ([]fs.DirEntry, error) {
	if o.hidden.Contains(real) {
		return nil, cannotRead(path, syscall.ENOENT)
	}
	return o.Files.List(path)
}

// IsTracked answers for a copy as for its original.
// It is true for the folders of copies, so that a walk reaches their files.
func (o *overlay) IsTracked(path string) (bool, error) {
	real := o.RealPath(path)
	if original := o.changes[real].CopyOf; original != "" {
		return o.Files.IsTracked(original)
	}
	if o.folders[real] != nil && o.hidden.Contains(real) {
		return true, nil
	}
	return o.Files.IsTracked(path)
}
