package files

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Boundary says how far a run may read and write. Its input may come from a
// stranger, and its report may be posted in public.
type Boundary struct {
	// Paths are the input that the user gave. The whole work tree around each path may be read.
	Paths []string
	// Named are other files that the user gave, such as values files. They do not make their work trees readable.
	Named []string
	// Readable are folders that the user allows to be read.
	Readable []string
	// Cache lists the folders that contain what was pulled.
	Cache []string
}

// Confine returns a tree that refuses every path beyond the boundary with an OutsideError.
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
		hasCheckout := func(path string) bool { return containsCheckout(from, path) }
		return len(c.workTrees) > 0 || slices.ContainsFunc(boundary.Paths, hasCheckout)
	})
	return c
}

// confined is a tree with a boundary. All of its paths are real paths.
type confined struct {
	Files
	// inCheckout reports whether any of the input is in a git checkout. If none is, only links are confined.
	inCheckout func() bool
	// workTrees may be read with their submodules, but without other checkouts that are nested in them.
	workTrees []string
	// readable and cache may be read with everything below them.
	readable PathSet
	cache    []string
	writable PathSet
	// gitFolders contain git's own files, perhaps under another name than .git.
	gitFolders []string
	// namedInGit lists the paths within .git that the user named.
	namedInGit []string

	destinations lazy.Map[string, destination]
	submodules   lazy.Map[string, bool]
}

// addWorkTree allows reading the work tree around a path that the user gave.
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
		if folder = c.Files.RealPath(folder); Contains(top, folder) {
			c.gitFolders = append(c.gitFolders, folder)
		}
	}
}

// addGiven allows reading a path that the user named, wherever it leads.
// It also allows writing, unless a link on the path leads out of its checkout.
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

// addCache allows reading a folder of the cache. The cache may be inside the checkout,
// so a folder that is really a link from the checkout is not trusted.
func (c *confined) addCache(folder string) {
	at := filepath.Join(c.Files.RealPath(filepath.Dir(folder)), filepath.Base(folder))
	if real := c.Files.RealPath(folder); real == at || c.checkoutOfLink(link{at, real}) == "" {
		c.cache = append(c.cache, real)
	}
}

// absoluteIn makes a path absolute, without following any of its links.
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

// refusal returns the error for a path that may not be read, or nil.
func (c *confined) refusal(path string) *OutsideError {
	return c.destinations.Get(path, c.destinationOf).refusal
}

func (c *confined) destinationOf(path string) destination {
	real := c.Files.RealPath(path)
	switch {
	case c.belongsToGit(real):
		return destination{refusal: &OutsideError{Path: path, InGit: true}}
	case c.isReadable(real), !c.inCheckout() && !slices.ContainsFunc(linksOn(c.Files, path), c.leadsAway):
		return destination{real: real}
	}
	return destination{refusal: &OutsideError{Path: path}}
}

// isReadable reports whether a real path is within what may be read.
func (c *confined) isReadable(real string) bool {
	if c.isInWorkTree(real) || c.readable.Contains(real) || anyContains(c.cache, real) {
		return true
	}
	return Contains(c.Files.RealPath("."), real) && !c.inCheckout()
}

// leadsAway reports whether a link leads beyond the boundary.
// A link that stays below its own folder, as /tmp does on macOS, does not count.
func (c *confined) leadsAway(l link) bool {
	return !c.isReadable(l.target) && !Contains(filepath.Dir(l.at), l.target)
}

func (c *confined) belongsToGit(real string) bool {
	return (hasGitFolder(real) || anyContains(c.gitFolders, real)) && !anyContains(c.namedInGit, real)
}

// hasGitFolder reports whether a path goes through .git. It ignores case, as some file systems do.
func hasGitFolder(path string) bool {
	return strings.Contains(strings.ToLower(filepath.ToSlash(path))+"/", "/.git/")
}

func (c *confined) isInWorkTree(real string) bool { return c.isInTreeOf(c.workTrees, real) }

// isInTreeOf reports whether a path is in one of the checkouts with the given top folders, or in their submodules.
func (c *confined) isInTreeOf(tops []string, real string) bool {
	if !anyContains(tops, real) {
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

// RealPath does not resolve the links of a refused path, since their target must be neither shown nor read.
func (c *confined) RealPath(path string) string {
	if to := c.destinations.Get(path, c.destinationOf); to.refusal == nil {
		return to.real
	}
	return absoluteIn(c.Files, path)
}
