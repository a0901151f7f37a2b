package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Disk returns the machine's own files. If stdin is nil, the path Stdin is refused.
func Disk(stdin io.Reader) Files {
	working, _ := os.Getwd() // without it, RealPath leaves a relative path relative
	return &disk{stdin: stdin, working: working, resolved: &resolved{}}
}

// Disk returns the machine's files as the watch has cached them. Each result has its own limit of MaxInput.
// Relative paths start at folder, which must be absolute. The path Stdin is refused.
func (w *Watch) Disk(folder string) Files {
	known, _ := w.resolvedByFolder.LoadOrStore(folder, &resolved{})
	return &disk{working: folder, watch: w, resolved: known.(*resolved)}
}

type disk struct {
	budget
	stdin   io.Reader
	working string
	// watch may be nil.
	watch *Watch
	*resolved
}

// resolved caches what is derived from system calls. The disks of a watch share it until an answer changes.
type resolved struct {
	// realPaths caches RealPath, which costs a system call for every folder of the path.
	realPaths lazy.Map[string, string]
	// linkTargets caches linkAt, and checkouts caches CheckoutOf.
	linkTargets, checkouts lazy.Map[string, string]
	// indexes contains git's index for each checkout, by its top folder.
	indexes lazy.Results[string, gitrepo.Index]
}

func (d *disk) Read(path string) ([]byte, error) {
	info, err := d.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, cannotRead(path, ErrNotRegular)
	}
	if err := d.charge(d.RealPath(path), info.Size()); err != nil {
		return nil, cannotRead(path, err)
	}
	data, err := readFile.in(d.watch, d.RealPath(path)) // the path that a boundary checks
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return data, nil
}

func (d *disk) ReadNamed(path string) ([]byte, error) {
	switch {
	case path == Stdin && d.stdin == nil:
		return nil, errors.New("this cannot be read from stdin; name a file")
	case path == Stdin:
		return d.readStream(path, d.stdin)
	case !IsStream(d, path):
		return d.Read(path)
	}
	pipe, err := os.Open(d.absolute(path))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	defer func() { _ = pipe.Close() }()
	return d.readStream(path, pipe)
}

// readStream stops one byte past the limit, since a stream's size is not known beforehand.
func (d *disk) readStream(path string, stream io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, d.left()+1))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	if err := d.charge(path, int64(len(data))); err != nil {
		return nil, err
	}
	return data, nil
}

func (d *disk) List(path string) ([]fs.DirEntry, error) {
	entries, err := readFolder.in(d.watch, d.RealPath(path))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return entries, nil
}

func (d *disk) Stat(path string) (fs.FileInfo, error) {
	info, err := d.stat(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return info, nil
}

func (d *disk) stat(path string) (fs.FileInfo, error) {
	if d.watch == nil {
		return os.Stat(path)
	}
	info, err := statType.in(d.watch, d.RealPath(path))
	switch {
	case err != nil:
		return nil, err
	case path != filepath.Clean(path): // the system refuses missing/../file, which has a real path
		if _, err := os.Stat(d.absolute(path)); err != nil || path == "" {
			return nil, cmp.Or[error](err, syscall.ENOENT)
		}
	}
	if info.Mode().IsRegular() {
		return statSize.in(d.watch, d.RealPath(path))
	}
	return info, nil
}

func (d *disk) RealPath(path string) string { return d.realPaths.Get(path, d.resolve) }

func (d *disk) absolute(path string) string {
	if d.working == "" || filepath.IsAbs(path) {
		return path
	}
	// Join is avoided: it would cancel ".." against a link's name, where the system goes up from the link's target.
	return d.working + string(filepath.Separator) + path
}

func (d *disk) resolve(path string) string {
	absolute := d.absolute(path)
	// A watch must see each link on the way. On Windows, only the system knows the case of the names.
	if d.watch != nil {
		if real := d.followLast(absolute); runtime.GOOS != "windows" {
			return real
		}
	}
	real, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		// A link to a missing file still leads somewhere, and a write would go there.
		real, _ = follow("", absolute, d.linkAt)
	}
	return real
}

// followLast resolves a path's last name, starting from the cached real path of its folder, which many paths share.
func (d *disk) followLast(absolute string) string {
	folder, name := filepath.Split(absolute)
	folder = strings.TrimSuffix(folder, string(filepath.Separator))
	if filepath.IsAbs(folder) && folder != absolute {
		folder = d.RealPath(folder)
	} else {
		folder, name = "", absolute
	}
	real, _ := follow(folder, name, d.linkAt) // a loop of links is reported when the path is read
	return real
}

// linkAt returns a link's target, or "" if the path is no link.
func (d *disk) linkAt(realPath string) (string, error) {
	return d.linkTargets.Get(realPath, func(realPath string) string {
		target, _ := readLink.in(d.watch, realPath)
		return target
	}), nil
}
