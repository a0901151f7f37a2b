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
	// CopyOf is the path of a file beneath the overlay, which is read only when the copy is.
	CopyOf string
	// Deleted takes away a file or a folder. NewFolder puts an empty folder in its place.
	Deleted, NewFolder bool
}

// With gives a tree with some changes, which go by their real paths. Stdin goes by that name.
// The folders above a file are there too, and list it.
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
	// hidden has the paths at and below which nothing shows through.
	hidden PathSet
	// folders has each folder that holds a change, with the names in it that lead to one.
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

// fileAt gives the file that the overlay has at a real path, if it has one.
func (o *overlay) fileAt(real string) (file Change, found bool) {
	file, found = o.changes[real]
	return file, found && !file.Deleted && !file.NewFolder
}

// showsThrough reports whether a path is as it is beneath the overlay.
func (o *overlay) showsThrough(path string) bool {
	real := o.RealPath(path)
	_, isChanged := o.changes[real]
	return !isChanged && o.folders[real] == nil && !o.hidden.Holds(real)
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
	case o.hidden.Holds(real):
		return nil, cannotRead(path, syscall.ENOENT)
	}
	return o.Files.Read(path)
}

func (o *overlay) ReadNamed(path string) ([]byte, error) {
	if piped, found := o.fileAt(Stdin); found && path == Stdin {
		return piped.Data, nil
	}
	real := o.RealPath(path)
	if _, found := o.fileAt(real); found || o.hidden.Holds(real) {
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
	case o.hidden.Holds(real):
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
	if o.hidden.Holds(real) {
		return nil, cannotRead(path, syscall.ENOENT)
	}
	return o.Files.List(path)
}

// IsTracked goes by a copy's original. It holds for the folders of copies, so that a walk goes on to their files.
func (o *overlay) IsTracked(path string) (bool, error) {
	real := o.RealPath(path)
	if original := o.changes[real].CopyOf; original != "" {
		return o.Files.IsTracked(original)
	}
	if o.folders[real] != nil && o.hidden.Holds(real) {
		return true, nil
	}
	return o.Files.IsTracked(path)
}
