package files

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

// These calls, and readHead, are all the system calls that a disk caches in its watch.
var (
	readFile   = call[[]byte]{name: "read", do: os.ReadFile, equal: bytes.Equal}
	readFolder = call[[]fs.DirEntry]{name: "list", do: os.ReadDir, equal: sameEntries}
	readLink   = call[string]{name: "link", do: targetOf, equal: sameText, dependsOn: filepath.Dir}
	statType   = call[fs.FileInfo]{name: "type", do: os.Stat, equal: sameType, dependsOn: filepath.Dir}
	statSize   = call[fs.FileInfo]{name: "size", do: os.Stat, equal: sameSize}
	readIndex  = call[gitrepo.Index]{name: "index", do: gitrepo.IndexOf, equal: sameNames, dependsOn: gitrepo.IndexFile}
	readState  = call[string]{name: "git", do: stateAt, equal: sameText}
)

// readHead returns the call that reads the first size bytes of a file.
func readHead(size int) call[[]byte] {
	read := func(path string) ([]byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		return io.ReadAll(io.LimitReader(file, int64(size)))
	}
	return call[[]byte]{name: "head " + strconv.Itoa(size), do: read, equal: bytes.Equal}
}

func targetOf(path string) (string, error) {
	target, _ := os.Readlink(path) // anything but a link has no target
	return target, nil
}

func stateAt(path string) (string, error) { return gitrepo.StateAt(path), nil }

func sameText(a, b string) bool { return a == b }

func sameSize(a, b fs.FileInfo) bool { return a.Size() == b.Size() }

// sameType compares file types. It is false for a folder that has been replaced,
// as pull does with a damaged entry of the cache.
func sameType(a, b fs.FileInfo) bool {
	return a.Mode().Type() == b.Mode().Type() && (!a.IsDir() || os.SameFile(a, b))
}

func sameEntries(a, b []fs.DirEntry) bool {
	return slices.EqualFunc(a, b, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() && a.Type() == b.Type() })
}

func sameNames(a, b gitrepo.Index) bool {
	return slices.EqualFunc(a, b, func(a, b gitrepo.IndexEntry) bool { return a.Name == b.Name })
}

// watchGit makes a watch notice a change of branch, ref or remote, which package gitrepo reads without the watch.
func (w *Watch) watchGit(checkout string) {
	if w == nil {
		return
	}
	for _, path := range gitrepo.StateFiles(checkout) {
		_, _ = readState.in(w, path)
	}
	w.watchRefs(gitrepo.RefsFolder(checkout))
}

func (w *Watch) watchRefs(folder string) {
	_, _ = readState.in(w, folder)
	entries, _ := readFolder.in(w, folder) // if this fails now and works later, the watch sees a change
	for _, entry := range entries {
		if entry.IsDir() {
			w.watchRefs(filepath.Join(folder, entry.Name()))
		}
	}
}
