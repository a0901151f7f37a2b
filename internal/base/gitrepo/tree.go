package gitrepo

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Entry is a file, a folder, a link or a submodule in a tree.
type Entry struct {
	Name string
	Mode filemode.FileMode
	Hash plumbing.Hash
}

// Entries lists the entries of a tree, sorted by name.
func (r *Repository) Entries(tree plumbing.Hash) ([]Entry, error) {
	content, err := r.Content(tree)
	if err != nil {
		return nil, err
	}
	return parseTree(tree, content)
}

func parseTree(tree plumbing.Hash, content []byte) ([]Entry, error) {
	var entries []Entry
	// Each entry is an octal mode, a space, a name, a zero byte and the hash's bytes.
	for len(content) > 0 {
		head, rest, _ := bytes.Cut(content, []byte{0})
		octal, name, _ := strings.Cut(string(head), " ")
		mode, err := filemode.New(octal)
		if err != nil || len(rest) < len(tree) {
			return nil, damaged(tree, errors.New("it is not a tree"))
		}
		entries = append(entries, Entry{Name: name, Mode: mode, Hash: plumbing.Hash(rest)})
		content = rest[len(tree):]
	}
	// Git sorts a folder as if its name ended in a slash.
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}
