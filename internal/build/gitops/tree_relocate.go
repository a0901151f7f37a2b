package gitops

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Relocate must be the last step of every build from a tree. The user cannot change a pulled file or a file at another
// ref, so each location in such a file moves to at, the object's node that refers to the tree.
// A location in the user's own variable, patch or value stays as it is.
func (t *Tree) Relocate(built unit.Built, o Object, at *yaml.Node) unit.Built {
	if t.isWorkTree() || !t.IsAvailable() {
		return built
	}
	const separator = string(filepath.Separator)
	top := t.Top()
	displayed := t.input.DisplayPath(top)
	r := relocation{
		Tree:    t,
		entry:   sync.OnceValue(func() finding.Location { return o.LocationOf(at) }),
		fromTop: strings.NewReplacer(top+separator, "", displayed+separator, "", top, ".", displayed, "."),
	}
	built = built.Relocate(r.move)
	for i, f := range built.Findings {
		built.Findings[i] = f.WithMessage(r.fromTop.Replace(f.Message())).WithHelp(r.fromTop.Replace(f.Help()))
	}
	if t.IsPulled() {
		return unit.Merge(built, unit.Pulled(t.item))
	}
	return unit.Merge(built, unit.Built{MayRead: t.pathsInWorkTree(built.Reads)})
}

// relocation moves the locations of one build out of a tree that the user cannot change.
type relocation struct {
	*Tree
	// entry returns the location of the node that refers to the tree.
	entry func() finding.Location
	// fromTop makes the paths in a text relative to the tree's top folder, which differs between machines.
	fromTop *strings.Replacer
}

func (r relocation) move(location finding.Location) finding.Location {
	location.Way = slices.Clone(location.Way)
	for i, note := range location.Way {
		if short := r.fromTop.Replace(note.Text); short != note.Text {
			location.Way[i].Text = short + " in " + r.String()
		}
	}
	if location.Key != nil {
		key := r.move(*location.Key)
		location.Key = &key
	}
	if r.contains(location.Origin) {
		location.Origin = ""
	}
	if !r.contains(location.File) {
		return location
	}
	real := r.input.Files.RealPath(location.File)
	location.File = filepath.ToSlash(r.fromTop.Replace(real))
	moved := location.IncludedBy(r.entry(), "from "+location.String()+" in "+r.String())
	if r.workTree == nil {
		return moved
	}
	own := r.inWorkTree(real)
	if r.input.Excludes(own) {
		moved.QuietUpTo = finding.Error
	}
	if r.isSameInWorkTree(real) {
		moved.WorkTreeCopy = &finding.Location{
			File:     r.input.PathOf(own),
			Span:     location.Span,
			ProxyFor: location.ProxyFor,
		}
	}
	return moved
}

func (t *Tree) contains(path string) bool {
	return path != "" && files.Contains(t.Top(), t.input.Files.RealPath(path))
}

// pathsInWorkTree maps the paths that were read at a ref to the work tree, whose files a later ref will have.
func (t *Tree) pathsInWorkTree(reads []string) (paths []string) {
	for _, real := range reads {
		if files.Contains(t.Top(), real) {
			paths = append(paths, t.inWorkTree(real))
		}
	}
	return paths
}
