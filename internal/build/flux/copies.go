package flux

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// artifactFolder is the name of an artifact's top folder in an ArtifactGenerator.
const artifactFolder = "@artifact"

// copies are files that Flux copies: those of an artifact, in a made-up folder, or those that a source includes.
type copies struct {
	from    files.Files
	top     string
	changes map[string]files.Change
}

// add carries out one entry of copy, much as cp would. It returns a failed build if there is nothing to copy from.
func (c *copies) add(source *tree, generator gitops.Object, operation *yaml.Node) *unit.Built {
	at := yamlnode.Get(operation, "from")
	_, from := cutAlias(yamlnode.Text(at))
	_, to := cutAlias(yamlnode.TextAt(operation, "to"))
	literal := from // the part before any glob
	if i := strings.IndexAny(from, "*?[{"); i >= 0 {
		literal = path.Dir(from[:i] + "x")
	}
	start, failed := source.open(generator, at, "path", literal)
	if failed != nil {
		return failed
	}
	var wanted, excluded gitignore.Matcher
	wanted.AddPatterns([]byte("/"+from), "")
	for _, pattern := range yamlnode.Items(yamlnode.Get(operation, "exclude")) {
		excluded.AddPatterns([]byte(yamlnode.Text(pattern)), "")
	}
	for _, below := range filesBelow(start.input.Files, start.path, ".") {
		inRepository := path.Join(literal, below)
		var target string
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
			original := start.included.original(filepath.Join(start.path, below))
			c.changes[filepath.Join(c.top, filepath.Clean("/"+target))] = files.Change{CopyOf: original}
		}
	}
	return nil
}

// layOver returns an input that has the copies as well.
func (c *copies) layOver(input *load.Input) *load.Input {
	if len(c.changes) == 0 || input.Postpones() {
		return input.With(c.changes)
	}
	return input.With(c.changes).Unfocused() // a focus on certain files does not know their new paths
}

// withOriginalPaths maps a build's locations, and the paths that it has read, from the copies back to the originals.
func (c *copies) withOriginalPaths(built unit.Built) unit.Built {
	if len(c.changes) == 0 {
		return built
	}
	hasCopy := func(real string) bool {
		for path, change := range c.changes {
			if change.CopyOf != "" && c.from.RealPath(change.CopyOf) == real && built.IsBuiltFrom(path) {
				return true
			}
		}
		return false
	}
	originals := unit.Built{Reads: c.originalsOf(built.Reads), Inputs: []func(string) bool{hasCopy}}
	return unit.Merge(built.Relocate(c.originalLocation), originals)
}

// filesBelow lists the files in or below the folder start/below, relative to start.
func filesBelow(from files.Files, start, below string) (found []string) {
	entries, err := from.List(filepath.Join(start, below))
	if err != nil {
		return []string{below} // it is a file, or reading it will name the cause
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			found = append(found, path.Join(below, entry.Name()))
		} else if entry.Name() != ".git" {
			found = append(found, filesBelow(from, start, path.Join(below, entry.Name()))...)
		}
	}
	return found
}

// original returns the path that a file was copied from. It returns any other path as it is.
func (c *copies) original(path string) string {
	if path == "" {
		return ""
	}
	return cmp.Or(c.changes[c.from.RealPath(path)].CopyOf, path)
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

func (c *copies) originalLocation(location finding.Location) finding.Location {
	location.File = c.original(location.File)
	location.Origin = c.original(location.Origin)
	location.TextFile = c.original(location.TextFile)
	location.Way = slices.Clone(location.Way)
	for i, note := range location.Way {
		location.Way[i].Text = c.withOriginals(note.Text)
	}
	return location
}

// originalsOf returns the real paths of the originals of some files.
// For a kustomization file or a Chart.yaml, it adds the folder too.
func (c *copies) originalsOf(reads []string) (originals []string) {
	for _, read := range reads {
		real := c.from.RealPath(c.original(read))
		originals = append(originals, real)
		if load.IsBuildFile(real) {
			originals = append(originals, filepath.Dir(real))
		}
	}
	return originals
}
