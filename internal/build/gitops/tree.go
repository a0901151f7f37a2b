package gitops

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// Tree is the files of a Source: a work tree, a git ref or an entry of the cache. The cluster's input reads them.
// Path, Top and NotFound may be called only if IsAvailable is true.
type Tree struct {
	input *load.Input
	// top is nil if the files are not available.
	top *topFolder
	// item names the source. It is zero for a work tree, whose files the user can change.
	item cache.Item

	// workTree is the same folder as it is checked out. It is set only for the files at a ref.
	workTree *Tree
	isBranch bool
	// missingRef is set for a work tree that is used in place of a ref which git does not have.
	missingRef string
	// missingFolder is set if the user has given a folder for the source, and it cannot be read.
	missingFolder string
}

// topFolder is the real path of a tree's top folder.
// Without git it is not known at first. The first of the guesses in which find succeeds then becomes the path.
type topFolder struct {
	mutex   sync.Mutex
	path    string
	guesses []string
}

func (t *topFolder) candidates() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.path == "" {
		return slices.Clone(t.guesses)
	}
	return []string{t.path}
}

// find returns the full form of a path below the top folder, or "" if that does not exist.
func (t *topFolder) find(from files.Files, path string) string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	tops := []string{t.path}
	if t.path == "" {
		tops = t.guesses
	}
	for _, top := range tops {
		if found := filepath.Join(top, filepath.Clean("/"+path)); files.Exists(from, found) {
			t.path = top
			return found
		}
	}
	return ""
}

func pulledTree(input *load.Input, item cache.Item) *Tree {
	tree := &Tree{input: input, item: item}
	if folder, isPulled := input.Pulled(item); isPulled {
		tree.top = &topFolder{path: input.Files.RealPath(folder)}
	}
	return tree
}

// IsAvailable reports whether the files can be read.
func (t *Tree) IsAvailable() bool { return t.top != nil }

// IsPulled reports whether the files are in the cache.
func (t *Tree) IsPulled() bool { return t.IsAvailable() && !t.isWorkTree() && t.workTree == nil }

func (t *Tree) isWorkTree() bool { return t.item == cache.Item{} }

// String names the tree in a message.
func (t *Tree) String() string {
	if t.isWorkTree() {
		return "this repository"
	}
	return t.item.String()
}

// Path looks up a path of the tree, and returns it as the user would write it. It returns "" if it does not exist.
func (t *Tree) Path(path string) string {
	found := t.top.find(t.input.Files, path)
	if found == "" || !t.isWorkTree() {
		return found
	}
	return t.input.DisplayPath(found)
}

// Folders returns the Folders of a UnitSpec that builds a path.
// A pulled tree has none, so that pulling does not change which units are roots.
func (t *Tree) Folders(path string) []string {
	if !t.IsAvailable() || t.IsPulled() {
		return nil
	}
	if found := t.Path(path); found != "" {
		return []string{found}
	}
	if t.workTree != nil { // the ref lacks the folder, but the work tree's is clearly meant
		return t.workTree.Folders(path)
	}
	return nil
}

// Top is the real path of the top folder. It is empty while that is not known.
func (t *Tree) Top() string {
	t.top.mutex.Lock()
	defer t.top.mutex.Unlock()
	return t.top.path
}

// Pattern joins a pattern of paths to the top folder, for unit.Built.MayRead.
// While the top folder is not known, it uses the input's root.
func (t *Tree) Pattern(below string) string {
	return filepath.Join(cmp.Or(t.Top(), t.input.Root()), below)
}

// inWorkTree maps a real path at a ref to the same path in the work tree.
func (t *Tree) inWorkTree(real string) string {
	return t.workTree.Top() + strings.TrimPrefix(real, t.Top())
}

// isSameInWorkTree reports whether a file at a ref has the same content in the work tree.
func (t *Tree) isSameInWorkTree(real string) bool {
	then, _ := t.input.Files.Read(real) // what cannot be read counts as empty
	now, _ := t.input.Files.Read(t.inWorkTree(real))
	return bytes.Equal(now, then)
}
