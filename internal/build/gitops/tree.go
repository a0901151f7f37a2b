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

// Tree is the files of a source, which the cluster's input reads. Path, Top and Absent need a tree that is at hand.
type Tree struct {
	input *load.Input
	// top is nil if the files are not at hand.
	top *top
	// item names the source. It is zero for a work tree, whose files the user can change.
	item cache.Item

	// workTree is set for the files at a ref, and is the same folder as it is checked out.
	workTree *Tree
	isBranch bool
	// lackedRef is set for a work tree that stands in for a ref which git does not have.
	lackedRef string
	// absentFolder is one that the user has given for the source, and that cannot be read.
	absentFolder string
}

// top is the real path of a tree's top folder. Without git it is empty until a path has been found in one of the guesses.
type top struct {
	mutex   sync.Mutex
	path    string
	guesses []string
}

func (t *top) candidates() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.path == "" {
		return slices.Clone(t.guesses)
	}
	return []string{t.path}
}

// find gives a path below the top, or "" if there is no such thing.
func (t *top) find(from files.Files, path string) string {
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
		tree.top = &top{path: input.Files.RealPath(folder)}
	}
	return tree
}

// IsAtHand reports whether the files can be read.
func (t *Tree) IsAtHand() bool { return t.top != nil }

// IsPulled reports whether the files are in the cache.
func (t *Tree) IsPulled() bool { return t.IsAtHand() && !t.isWorkTree() && t.workTree == nil }

func (t *Tree) isWorkTree() bool { return t.item == cache.Item{} }

// String names the tree in a message.
func (t *Tree) String() string {
	if t.isWorkTree() {
		return "this repository"
	}
	return t.item.String()
}

// Path finds a path of the tree, and gives it as the user would type it. It is empty if there is no such thing.
func (t *Tree) Path(path string) string {
	found := t.top.find(t.input.Files, path)
	if found == "" || !t.isWorkTree() {
		return found
	}
	return t.input.DisplayPath(found)
}

// Folders gives a Lead's Folders for a path. A pulled tree has none, so that pulling does not change what the roots are.
func (t *Tree) Folders(path string) []string {
	if !t.IsAtHand() || t.IsPulled() {
		return nil
	}
	if found := t.Path(path); found != "" {
		return []string{found}
	}
	if t.workTree != nil { // that folder is what is meant, although the ref lacks it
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

// Pattern puts a pattern of paths below the top folder, or below the input's while that is not known. See unit.Built.MayRead.
func (t *Tree) Pattern(below string) string {
	return filepath.Join(cmp.Or(t.Top(), t.input.Root()), below)
}

// inWorkTree takes a real path at a ref.
func (t *Tree) inWorkTree(real string) string {
	return t.workTree.Top() + strings.TrimPrefix(real, t.Top())
}

// isSameInWorkTree takes the real path of a file at a ref.
func (t *Tree) isSameInWorkTree(real string) bool {
	then, _ := t.input.Files.Read(real) // what cannot be read counts as empty
	now, _ := t.input.Files.Read(t.inWorkTree(real))
	return bytes.Equal(now, then)
}
