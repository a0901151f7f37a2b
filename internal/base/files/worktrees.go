package files

import (
	"io"
	"io/fs"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// View says how the files of a checkout are read.
type View int

const (
	// AsOnDisk reads the bytes as they are. It suits everything but a comparison with a revision.
	AsOnDisk View = iota
	// AsCommitted undoes the conversion of core.autocrlf and .gitattributes. It also honours skip-worktree
	// bits that were set by hand, which requires reading the index.
	AsCommitted
)

// WorkTrees is like Disk, but also has the files that a sparse checkout leaves off the disk.
func WorkTrees(stdin io.Reader, view View) Files {
	return &workTrees{disk: Disk(stdin).(*disk), view: view}
}

// WorkTrees is like [Watch.Disk], but also has the files that a sparse checkout leaves off the disk.
func (w *Watch) WorkTrees(folder string) Files { return &workTrees{disk: w.Disk(folder).(*disk)} }

type workTrees struct {
	*disk
	view View
	// byTop is keyed by the top folder of each checkout.
	byTop lazy.Map[string, *workTree]
}

type workTree struct {
	*gitrepo.WorkTree
	// sparse returns nil if the disk has all the files.
	sparse func() *sparse
}

// workTreeOf returns the checkout that a path leads into, or nil.
func (w *workTrees) workTreeOf(path string) *workTree {
	top := w.CheckoutOf(w.disk.RealPath(path))
	if top == "" || path == Stdin {
		return nil
	}
	return w.byTop.Get(top, func(top string) *workTree {
		git := gitrepo.WorkTreeAt(top, textsOf(w.readUnconverted))
		return &workTree{WorkTree: git, sparse: sync.OnceValue(func() *sparse { return sparseOf(w.disk, git, w.view) })}
	})
}

// textsOf wraps read so that a file which cannot be read is empty.
func textsOf(read func(path string) ([]byte, error)) func(string) []byte {
	return func(path string) []byte {
		text, _ := read(path)
		return text
	}
}

// sparseAt returns the sparse checkout that a path leads into, or nil.
func (w *workTrees) sparseAt(path string) *sparse {
	if checkout := w.workTreeOf(path); checkout != nil {
		return checkout.sparse()
	}
	return nil
}

// filesFor returns the files that serve a path: the disk, unless the path goes through something skipped.
func (w *workTrees) filesFor(path string) Files {
	if s := w.sparseAt(path); s != nil && (s.Covers(path) || s.RealPath(path) != w.disk.RealPath(path)) {
		return s
	}
	return w.disk
}

func (w *workTrees) readUnconverted(path string) ([]byte, error) { return w.filesFor(path).Read(path) }

func (w *workTrees) Read(path string) ([]byte, error) {
	data, err := w.readUnconverted(path)
	if err != nil || w.view == AsOnDisk {
		return data, err
	}
	if checkout := w.workTreeOf(path); checkout != nil && w.filesFor(path) == w.disk {
		data = checkout.Normalize(w.disk.RealPath(path), data)
	}
	return data, nil
}

func (w *workTrees) ReadNamed(path string) ([]byte, error) {
	if path == Stdin || IsStream(w, path) {
		return w.disk.ReadNamed(path)
	}
	return w.Read(path)
}

func (w *workTrees) List(path string) ([]fs.DirEntry, error) {
	entries, err := w.filesFor(path).List(path)
	if s := w.sparseAt(path); s != nil && err == nil {
		return s.complete(w.RealPath(path), entries), nil
	}
	return entries, err
}

func (w *workTrees) Stat(path string) (fs.FileInfo, error) { return w.filesFor(path).Stat(path) }

func (w *workTrees) RealPath(path string) string { return w.filesFor(path).RealPath(path) }
