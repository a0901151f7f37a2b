package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ChecksumName is the file at the top of an entry that has its Checksum. It is no part of what was pulled.
const ChecksumName = ".slipway-checksum"

// Checksum hashes the names and sizes of the files in a folder. It reads none of them, since a run
// needs only a few files of a large repository.
func Checksum(folder string) (string, error) {
	sum := sha256.New()
	err := walk(folder, func(path string, info fs.FileInfo) {
		// A Mac leaves .DS_Store in each folder that somebody looks at.
		if !info.IsDir() && path != ChecksumName && info.Name() != ".DS_Store" {
			_, _ = fmt.Fprintf(sum, "%q %d\n", path, info.Size()) // writing to a hash cannot fail
		}
	})
	return fmt.Sprintf("%x\n", sum.Sum(nil)), err
}

// isComplete reports whether an entry still has what was pulled.
func isComplete(entry string, kind Kind) bool {
	recorded, err := readChecksum(entry)
	if errors.Is(err, fs.ErrNotExist) {
		return (kind == HelmChart || kind == GitRepository) && looksComplete(entry, kind)
	}
	actual, walkErr := Checksum(entry)
	return err == nil && walkErr == nil && recorded == actual
}

func readChecksum(entry string) (string, error) {
	path := filepath.Join(entry, ChecksumName)
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() != 2*sha256.Size+1 {
		return "", fs.ErrInvalid
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

// looksComplete judges an entry without a checksum, as earlier versions of Slipway pulled them.
// A repository must have a file with content. A chart must have its Chart.yaml and no empty folder.
// In a repository, an empty folder may be a submodule's.
func looksComplete(entry string, kind Kind) bool {
	hasContent := false
	empty := map[string]bool{}
	err := walk(entry, func(path string, info fs.FileInfo) {
		delete(empty, filepath.ToSlash(filepath.Dir(path)))
		if info.IsDir() {
			empty[path] = true
		} else if info.Mode().IsRegular() && info.Size() > 0 && (kind == GitRepository || path == "Chart.yaml") {
			hasContent = true
		}
	})
	return err == nil && hasContent && (kind == GitRepository || len(empty) == 0)
}

// walk visits a folder and all within it in lexical order, without following links. The paths have slashes.
func walk(folder string, visit func(path string, info fs.FileInfo)) error {
	top, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	return filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		path, err = filepath.Rel(top, path)
		visit(filepath.ToSlash(path), info)
		return err
	})
}
