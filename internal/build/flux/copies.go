package flux

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// copies adds an imaginary folder for an artifact to the real files. Reading a file in it reads the repository's original.
type copies struct {
	files.Files
	top string
	// originals has the repository's path for each file, and folders says of each folder's entries whether they are folders.
	originals map[string]string
	folders   map[string]map[string]bool
}

func newCopies(from files.Files, top string) *copies {
	return &copies{Files: from, top: top, originals: map[string]string{}, folders: map[string]map[string]bool{top: {}}}
}

// add carries out one entry of copy, much as cp would, and reports whether its source exists.
func (c *copies) add(repository *gitops.Repository, operation *yaml.Node) (found bool) {
	_, from := cutAlias(yamlnode.TextAt(operation, "from"))
	_, to := cutAlias(yamlnode.TextAt(operation, "to"))
	literal := from
	if i := strings.IndexAny(from, "*?[{"); i >= 0 {
		literal = path.Dir(from[:i] + "x")
	}
	start := repository.Path(literal)
	if start == "" {
		return false
	}
	var wanted, excluded gitignore.Matcher
	wanted.AddPatterns([]byte("/"+from), "")
	for _, pattern := range yamlnode.Items(yamlnode.Get(operation, "exclude")) {
		excluded.AddPatterns([]byte(yamlnode.Text(pattern)), "")
	}
	for _, below := range c.filesBelow(start, ".") {
		inRepository, target := path.Join(literal, below), ""
		switch {
		case literal != from && !wanted.MatchPath(inRepository, false):
			continue
		case strings.HasSuffix("/"+from, "/**"):
			target = path.Join(to, below)
		case literal != from:
			target = path.Join(to, inRepository)
		case below == "." && to != "" && !strings.HasSuffix(to, "/"):
			target = to
		default:
			target = path.Join(to, path.Base(from), below)
		}
		if !excluded.MatchPath(inRepository, false) && !excluded.MatchPath(below, false) {
			c.put(filepath.Join(c.top, filepath.Clean("/"+target)), filepath.Join(start, below))
		}
	}
	return true
}

func (c *copies) filesBelow(start, below string) (found []string) {
	entries, err := c.Files.List(filepath.Join(start, below))
	if err != nil {
		return []string{below} // it is a file, or reading it will name the cause
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			found = append(found, path.Join(below, entry.Name()))
		} else if entry.Name() != ".git" {
			found = append(found, c.filesBelow(start, path.Join(below, entry.Name()))...)
		}
	}
	return found
}

func (c *copies) put(copied, original string) {
	c.originals[copied] = original
	for entry := copied; entry != c.top; entry = filepath.Dir(entry) {
		folder := filepath.Dir(entry)
		if c.folders[folder] == nil {
			c.folders[folder] = map[string]bool{}
		}
		c.folders[folder][filepath.Base(entry)] = entry != copied
	}
}

// original is the repository's path for a file of the artifact. Any other path stays.
func (c *copies) original(path string) string {
	if path == "" {
		return ""
	}
	return cmp.Or(c.originals[c.RealPath(path)], path)
}

// withOriginals replaces the artifact's paths in a note with those of the repository.
func (c *copies) withOriginals(note string) string {
	before, rest, found := strings.Cut(note, c.top)
	if !found {
		return note
	}
	below, _, _ := strings.Cut(rest, ":")
	return before + c.original(c.top+below) + c.withOriginals(rest[len(below):])
}

func (c *copies) Read(path string) ([]byte, error) { return c.Files.Read(c.original(path)) }

func (c *copies) ReadNamed(path string) ([]byte, error) { return c.Read(path) }

// IsTracked holds for each of the artifact's folders, so that a walk goes on to ask about their files.
func (c *copies) IsTracked(path string) (bool, error) {
	if c.folders[c.RealPath(path)] != nil {
		return true, nil
	}
	return c.Files.IsTracked(c.original(path))
}

func (c *copies) Stat(path string) (fs.FileInfo, error) {
	if c.folders[c.RealPath(path)] != nil {
		return files.Info{Path: path, Folder: true}, nil
	}
	if real := c.RealPath(path); c.originals[real] == "" && files.Holds(c.top, real) {
		return nil, &fs.PathError{Op: "cannot read", Path: path, Err: fs.ErrNotExist}
	}
	return c.Files.Stat(c.original(path))
}

func (c *copies) List(path string) (entries []fs.DirEntry, err error) {
	folder := c.folders[c.RealPath(path)]
	if folder == nil {
		return c.Files.List(path)
	}
	for _, name := range slices.Sorted(maps.Keys(folder)) {
		entries = append(entries, fs.FileInfoToDirEntry(files.Info{Path: name, Folder: folder[name]}))
	}
	return entries, nil
}
