package gitrepo

import (
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// minHashDigits is the fewest digits that git accepts as a hash.
const minHashDigits = 4

var (
	errUnknown        = errors.New("the repository has no such branch, tag or commit")
	errNoParent       = errors.New("the history does not go back that far")
	errRevisionSyntax = errors.New("write a branch, a tag or a hash, followed by any ~N or ^N; " +
		"`git rev-parse` gives the hash for other spellings")
)

// commit has the fields of a git commit that are needed to find a revision.
type commit struct {
	tree    plumbing.Hash
	parents []plumbing.Hash
}

// TreeAt returns the hash of the root tree of a revision, such as main, origin/main, v1.2, 3f2a9c1 or HEAD~2.
func (r *Repository) TreeAt(revision string) (plumbing.Hash, error) {
	name, steps := revision, ""
	if i := strings.IndexAny(revision, "~^"); i >= 0 {
		name, steps = revision[:i], revision[i:]
	}
	found, err := r.commitNamed(name)
	for err == nil && steps != "" {
		found, steps, err = r.step(found, steps)
	}
	switch {
	case err == nil:
		return found.tree, nil
	case r.shallow && errors.Is(err, errUnknown):
		err = fmt.Errorf("this shallow clone lacks it; fetch it with %s", howToFetch(name))
	case r.shallow && errors.Is(err, errNoParent):
		err = errors.New("this shallow clone does not go back that far; fetch the history with `git fetch --unshallow`")
	}
	return plumbing.ZeroHash, fmt.Errorf("unknown revision %q: %w", revision, err)
}

// howToFetch returns the command that fetches a name into a shallow clone, which usually follows only one branch.
func howToFetch(name string) string {
	branch, isRemote := strings.CutPrefix(name, "origin/")
	switch {
	case isRemote:
		return fmt.Sprintf("`git fetch --depth=1 origin %s:refs/remotes/%s`", branch, name)
	case plumbing.IsHash(name):
		return fmt.Sprintf("`git fetch --depth=1 origin %s`", name)
	case mayBeHash(name):
		return "`git fetch --unshallow`"
	default:
		return fmt.Sprintf("`git fetch --depth=1 origin %[1]s:%[1]s`, "+
			"or a tag with `git fetch --depth=1 origin tag %[1]s`", name)
	}
}

// step applies the first of a sequence of steps such as "~2^2", and returns the remaining steps.
func (r *Repository) step(from commit, steps string) (commit, string, error) {
	for _, peel := range []string{"^{}", "^{commit}"} {
		if rest, ok := strings.CutPrefix(steps, peel); ok {
			return from, rest, nil
		}
	}
	rest := strings.TrimLeft(steps[1:], "0123456789")
	count := 1
	if digits := steps[1 : len(steps)-len(rest)]; digits != "" {
		count, _ = strconv.Atoi(digits) // Too many digits give the largest int, which no history reaches.
	}
	var err error
	switch steps[0] {
	case '~':
		for ; count > 0 && err == nil; count-- {
			from, err = r.parent(from, 1)
		}
	case '^':
		if count > 0 {
			from, err = r.parent(from, count)
		}
	default:
		err = errRevisionSyntax
	}
	return from, rest, err
}

// parent returns one of a commit's parents, counting from 1.
func (r *Repository) parent(child commit, number int) (commit, error) {
	if number > len(child.parents) {
		return commit{}, errNoParent
	}
	parent, err := r.commit(child.parents[number-1])
	if errors.Is(err, errUnknown) {
		return commit{}, errNoParent
	}
	return parent, err
}

// commitNamed tries a whole hash, a reference and a short hash, in git's order.
func (r *Repository) commitNamed(name string) (commit, error) {
	switch {
	case name == "@":
		name = "HEAD"
	case !isPlainName(name):
		return commit{}, errRevisionSyntax
	case plumbing.IsHash(name):
		return r.commit(plumbing.NewHash(name))
	}
	if hash, ok := r.reference(name); ok {
		return r.commit(hash)
	}
	if !mayBeHash(name) {
		return commit{}, errUnknown
	}
	hashes, err := r.hashesWithPrefix(strings.ToLower(name))
	if err != nil {
		return commit{}, err
	}
	var commits []commit
	for _, hash := range hashes {
		if found, err := r.commit(hash); err == nil {
			commits = append(commits, found)
		}
	}
	switch len(commits) {
	case 0:
		return commit{}, errUnknown
	case 1:
		return commits[0], nil
	default:
		return commit{}, errors.New("the hashes of several commits start that way; give more digits")
	}
}

// isPlainName is false for the spellings of git that are not supported, such as HEAD@{1}, a..b and HEAD:file.
func isPlainName(name string) bool {
	if strings.Contains(name, "@{") || strings.Contains(name, "..") || strings.Contains(name, ":") {
		return false
	}
	return name != "" && path.Clean("/"+name) == "/"+name
}

func mayBeHash(name string) bool {
	return len(name) >= minHashDigits && strings.Trim(name, "0123456789abcdefABCDEF") == ""
}

func (r *Repository) reference(name string) (plumbing.Hash, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, rule := range plumbing.RefRevParseRules {
		found, err := storer.ResolveReference(r.stores[0], plumbing.ReferenceName(fmt.Sprintf(rule, name)))
		if err == nil {
			return found.Hash(), true
		}
	}
	return plumbing.ZeroHash, false
}

// hashesWithPrefix lists the objects whose hashes start with the given digits.
func (r *Repository) hashesWithPrefix(digits string) ([]plumbing.Hash, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	wholeBytes, _ := hex.DecodeString(digits[:len(digits)/2*2])
	var hashes []plumbing.Hash
	for _, store := range r.stores {
		candidates, err := store.HashesWithPrefix(wholeBytes)
		if err != nil {
			return nil, fmt.Errorf("git's objects cannot be listed: %s", err.Error())
		}
		for _, hash := range candidates {
			if strings.HasPrefix(hash.String(), digits) && !slices.Contains(hashes, hash) {
				hashes = append(hashes, hash)
			}
		}
	}
	return hashes, nil
}

// commit reads a commit, or the commit that an annotated tag points to.
func (r *Repository) commit(hash plumbing.Hash) (commit, error) {
	// A hash may name a file of any size, which is not worth inflating.
	const maxCommitSize = 16 << 20
	if size, _ := r.Size(hash); size > maxCommitSize {
		return commit{}, errUnknown
	}
	kind, content, err := r.object(hash)
	if err != nil && !errors.Is(err, ErrNotFetched) {
		return commit{}, err
	}
	if kind != plumbing.CommitObject && kind != plumbing.TagObject {
		return commit{}, errUnknown
	}
	var found commit
	header, _, _ := strings.Cut(string(content), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch key {
		case "object":
			return r.commit(plumbing.NewHash(value))
		case "tree":
			found.tree = plumbing.NewHash(value)
		case "parent":
			found.parents = append(found.parents, plumbing.NewHash(value))
		}
	}
	return found, nil
}
