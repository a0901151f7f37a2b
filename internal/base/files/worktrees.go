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
	// AsOnDisk suits all but a comparison with a revision.
	AsOnDisk View = iota
	// AsCommitted undoes the conversion of core.autocrlf and .gitattributes. It also heeds skip-worktree
	// where that was set by hand, which takes reading the index.
	AsCommitted
)

// WorkTrees is Disk, with the files that a sparse checkout leaves off it.
func WorkTrees(stdin io.Reader, view View) Files {
	return &workTrees{disk: Disk(stdin).(*disk), view: view}
}

// WorkTrees is the watch's Disk, with the files that a sparse checkout leaves off it.
func (w *Watch) WorkTrees(folder string) Files { return &workTrees{disk: w.Disk(folder).(*disk)} }

type workTrees struct {
	*disk
	view View
	// byTop goes by the top folder of each checkout.
	byTop lazy.Map[string, *workTree]
}

type workTree struct {
	*gitrepo.WorkTree
	// sparse is nil if the disk has all the files.
	sparse func() *sparse
}

// holding gives the checkout that a path leads into, or nil.
func (w *workTrees) holding(path string) *workTree {
	top := w.CheckoutOf(w.disk.RealPath(path))
	if top == "" || path == Stdin {
		return nil
	}
	return w.byTop.Get(top, func(top string) *workTree {
		git := gitrepo.WorkTreeAt(top, textsOf(w.readUnconverted))
		return &workTree{WorkTree: git, sparse: sync.OnceValue(func() *sparse { return sparseOf(w.disk, git, w.view) })}
	})
}

// textsOf takes what cannot be read for empty.
func textsOf(read func(path string) ([]byte, error)) func(string) []byte {
	return func(path string) []byte {
		text, _ := read(path)
		return text
	}
}

// sparseAt gives nil if the path is in no sparse checkout.
func (w *workTrees) sparseAt(path string) *sparse {
	if checkout := w.holding(path); checkout != nil {
		return checkout.sparse()
	}
	return nil
}

// answering gives the disk, unless the way to a path leads through something that is off it.
func (w *workTrees) answering(path string) Files {
	if s := w.sparseAt(path); s != nil && (s.Covers(path) || s.RealPath(path) != w.disk.RealPath(path)) {
		return s
	}
	return w.disk
}

func (w *workTrees) readUnconverted(path string) ([]byte, error) { return w.answering(path).Read(path) }

func (w *workTrees) Read(path string) ([]byte, error) {
	data, err := w.readUnconverted(path)
	if err != nil || w.view == AsOnDisk {
		return data, err
	}
	if checkout := w.holding(path); checkout != nil && w.answering(path) == w.disk {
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
	entries, err := w.answering(path).List(path)
	if s := w.sparseAt(path); s != nil && err == nil {
		return s.complete(w.RealPath(path), entries), nil
	}
	return entries, err
}

func (w *workTrees) Stat(path string) (fs.FileInfo, error) { return w.answering(path).Stat(path) }

func (w *workTrees) RealPath(path string) string { return w.answering(path).RealPath(path) }
