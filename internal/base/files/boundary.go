package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// Boundary says how far a run may read and write. Its input may come from a
// stranger, and its report may be posted in public.
type Boundary struct {
	// Paths are the input that the user gave. The work tree of each may be read.
	Paths []string
	// Named are other files that the user gave, such as values. They open no work tree.
	Named []string
	// Readable are folders that the user allows to be read.
	Readable []string
	// Cache has the folders that hold what was pulled.
	Cache []string
}

// Confine gives a tree that refuses, with an OutsideError, every path beyond a boundary.
func Confine(from Files, boundary Boundary) Files { return confine(from, boundary) }

// ReadGiven reads one file or pipe that the user named. It refuses only a link into .git.
func ReadGiven(from Files, path string) ([]byte, error) {
	return Confine(from, Boundary{Named: []string{path}}).ReadNamed(path)
}

func confine(from Files, boundary Boundary) *confined {
	c := &confined{Files: from, readable: PathSet{}, writable: PathSet{}}
	for _, path := range boundary.Paths {
		c.addWorkTree(path)
	}
	for _, path := range slices.Concat(boundary.Paths, boundary.Named) {
		c.addGiven(path)
	}
	for _, folder := range boundary.Readable {
		c.readable[from.RealPath(folder)] = true
	}
	for _, folder := range boundary.Cache {
		c.addCache(folder)
	}
	c.inCheckout = sync.OnceValue(func() bool {
		return len(c.workTrees) > 0 || slices.ContainsFunc(boundary.Paths, func(path string) bool { return holdsCheckout(from, path) })
	})
	return c
}

// confined is a tree with a boundary. All of its paths are real paths.
type confined struct {
	Files
	// inCheckout says that some of the input is in a git checkout. Otherwise only links are confined.
	inCheckout func() bool
	// workTrees may be read with their submodules, but without other checkouts that lie in them.
	workTrees []string
	// readable and cache may be read with all that is in them.
	readable PathSet
	cache    []string
	writable PathSet
	// gitFolders hold git's own files under another name than .git. namedInGit are those of git's files that the user named.
	gitFolders, namedInGit []string

	destinations lazy.Map[string, destination]
	submodules   lazy.Map[string, bool]
}

// addWorkTree opens the work tree that a given path lies in.
func (c *confined) addWorkTree(path string) {
	if path == Stdin {
		return
	}
	top := c.CheckoutOf(c.Files.RealPath(path))
	if top == "" || slices.Contains(c.workTrees, top) {
		return
	}
	c.workTrees = append(c.workTrees, top)
	for _, folder := range gitrepo.GitFolders(top) {
		if folder = c.Files.RealPath(folder); Holds(top, folder) {
			c.gitFolders = append(c.gitFolders, folder)
		}
	}
}

// addGiven opens a path that the user named, wherever it leads.
func (c *confined) addGiven(path string) {
	if path == Stdin {
		return
	}
	real := c.Files.RealPath(path)
	if hasGitFolder(absoluteIn(c.Files, path)) {
		c.namedInGit = append(c.namedInGit, real)
	}
	if !c.isInWorkTree(real) {
		c.readable[real] = true
	}
	if !slices.ContainsFunc(linksOn(c.Files, path), c.leavesCheckout) {
		c.writable[real] = true
	}
}

// addCache opens a folder of the cache. The cache may lie in the checkout, and a link in that folder's place opens nothing.
func (c *confined) addCache(folder string) {
	at := filepath.Join(c.Files.RealPath(filepath.Dir(folder)), filepath.Base(folder))
	if real := c.Files.RealPath(folder); real == at || c.checkoutWith(link{at, real}) == "" {
		c.cache = append(c.cache, real)
	}
}

// absoluteIn follows none of the path's own links.
func absoluteIn(from Files, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(from.RealPath("."), path)
}

// destination is where a path leads, or why it may not be read.
type destination struct {
	real    string
	refusal *OutsideError
}

// refusal is nil for a path that may be read.
func (c *confined) refusal(path string) *OutsideError {
	return c.destinations.Get(path, c.destinationOf).refusal
}

func (c *confined) destinationOf(path string) destination {
	real := c.Files.RealPath(path)
	switch {
	case c.belongsToGit(real):
		return destination{refusal: &OutsideError{Path: path, InGit: true}}
	case c.isOpen(real), !c.inCheckout() && !slices.ContainsFunc(linksOn(c.Files, path), c.leadsAway):
		return destination{real: real}
	}
	return destination{refusal: &OutsideError{Path: path}}
}

func (c *confined) isOpen(real string) bool {
	if c.isInWorkTree(real) || c.readable.Holds(real) || anyHolds(c.cache, real) {
		return true
	}
	return Holds(c.Files.RealPath("."), real) && !c.inCheckout()
}

// leadsAway is false for a link that stays below its own folder, as /tmp does on macOS.
func (c *confined) leadsAway(l link) bool {
	return !c.isOpen(l.target) && !Holds(filepath.Dir(l.at), l.target)
}

func (c *confined) belongsToGit(real string) bool {
	return (hasGitFolder(real) || anyHolds(c.gitFolders, real)) && !anyHolds(c.namedInGit, real)
}

// hasGitFolder ignores case, as some file systems do.
func hasGitFolder(path string) bool {
	return strings.Contains(strings.ToLower(filepath.ToSlash(path))+"/", "/.git/")
}

func (c *confined) isInWorkTree(real string) bool { return c.isInTreeOf(c.workTrees, real) }

// isInTreeOf reports whether a path is in one of some checkouts or their submodules.
func (c *confined) isInTreeOf(tops []string, real string) bool {
	if !anyHolds(tops, real) {
		return false
	}
	top := c.CheckoutOf(real)
	for !slices.Contains(tops, top) {
		if !c.submodules.Get(top, func(top string) bool { return IsSubmodule(c.Files, top) }) {
			return false
		}
		top = c.CheckoutOf(filepath.Dir(top))
	}
	return true
}

func (c *confined) Read(path string) ([]byte, error) {
	if refusal := c.refusal(path); refusal != nil {
		return nil, refusal
	}
	return c.Files.Read(path)
}

func (c *confined) ReadNamed(path string) ([]byte, error) {
	if refusal := c.refusal(path); refusal != nil && path != Stdin {
		return nil, refusal
	}
	return c.Files.ReadNamed(path)
}

func (c *confined) List(path string) ([]fs.DirEntry, error) {
	if refusal := c.refusal(path); refusal != nil {
		return nil, refusal
	}
	return c.Files.List(path)
}

func (c *confined) Stat(path string) (fs.FileInfo, error) {
	if refusal := c.refusal(path); refusal != nil {
		return nil, refusal
	}
	return c.Files.Stat(path)
}

// RealPath keeps the links of a refused path. Their target must not be shown, nor be asked for in their place.
func (c *confined) RealPath(path string) string {
	if to := c.destinations.Get(path, c.destinationOf); to.refusal == nil {
		return to.real
	}
	return absoluteIn(c.Files, path)
}

// OutsideError refuses a path beyond the boundary, whether or not anything is there.
type OutsideError struct {
	Path string
	// InGit says that the path leads to git's own files, which no setting makes readable.
	InGit bool
}

func (e *OutsideError) Error() string {
	return "cannot read " + visible.Text(e.Path) + ": it " + e.Reason() + "; " + e.Help()
}

// Reason completes a sentence whose subject is the path.
func (e *OutsideError) Reason() string {
	if e.InGit {
		return "leads into .git"
	}
	return "leads outside the checkout and the given paths"
}

// Help says how the user gets the file read.
func (e *OutsideError) Help() string {
	if e.InGit {
		return "git's own files are never input"
	}
	return "if it may be read and shown, give its folder with --readable"
}

// Outside is the refusal of a path beyond the boundary. It is nil for any other path.
func Outside(from Files, path string) *OutsideError {
	_, err := from.Stat(path)
	refusal, _ := errors.AsType[*OutsideError](err)
	return refusal
}

// MayBeFile is IsFile for those who report a failed read: it also holds for a path beyond the boundary.
func MayBeFile(from Files, path string) bool { return IsFile(from, path) || Outside(from, path) != nil }

// Within reports whether a path leads to a place in a folder, which is given by its real path.
func Within(from Files, folder, path string) bool {
	return Holds(folder, from.RealPath(path)) && Outside(from, path) == nil
}
