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

// Blame is the last step of whatever is built from a tree. The user cannot change a pulled file or one at another ref,
// so each place in one moves to the node that brings it in. A place that leads to the user's own variable, patch or value stays.
func (t *Tree) Blame(built unit.Built, o Object, at *yaml.Node) unit.Built {
	if t.isWorkTree() || !t.IsAtHand() {
		return built
	}
	top, separator := t.Top(), string(filepath.Separator)
	typed := t.input.DisplayPath(top)
	b := blame{
		Tree:    t,
		entry:   sync.OnceValue(func() finding.Location { return o.LocationOf(at) }),
		fromTop: strings.NewReplacer(top+separator, "", typed+separator, "", top, ".", typed, "."),
	}
	built = built.Relocate(b.move)
	for i, f := range built.Findings {
		built.Findings[i] = f.WithMessage(b.fromTop.Replace(f.Message())).WithHelp(b.fromTop.Replace(f.Help()))
	}
	if t.IsPulled() {
		return unit.Merge(built, unit.Pulled(t.item))
	}
	return unit.Merge(built, unit.Built{MayRead: t.pathsInWorkTree(built.Reads)})
}

// blame moves the places of one build.
type blame struct {
	*Tree
	entry func() finding.Location
	// fromTop makes the tree's paths in a text start at its top, since its folder differs between machines.
	fromTop *strings.Replacer
}

func (b blame) move(location finding.Location) finding.Location {
	location.Way = slices.Clone(location.Way)
	for i, step := range location.Way {
		if short := b.fromTop.Replace(step.Text); short != step.Text {
			location.Way[i].Text = short + " in " + b.String()
		}
	}
	if location.Key != nil {
		key := b.move(*location.Key)
		location.Key = &key
	}
	if b.holds(location.Origin) {
		location.Origin = ""
	}
	if !b.holds(location.File) {
		return location
	}
	real := b.input.Files.RealPath(location.File)
	location.File = filepath.ToSlash(b.fromTop.Replace(real))
	moved := location.BroughtInBy(b.entry(), "from "+location.String()+" in "+b.String())
	if b.workTree == nil {
		return moved
	}
	own := b.inWorkTree(real)
	if b.input.Excludes(own) {
		moved.Quiet = finding.Error
	}
	if b.isSameInWorkTree(real) {
		moved.Twin = &finding.Location{File: b.input.PathOf(own), Span: location.Span, StandsFor: location.StandsFor}
	}
	return moved
}

func (t *Tree) holds(path string) bool {
	return path != "" && files.Holds(t.Top(), t.input.Files.RealPath(path))
}

// pathsInWorkTree are the work tree's side of the files that were read at a ref, which a later ref will have.
func (t *Tree) pathsInWorkTree(reads []string) (paths []string) {
	for _, real := range reads {
		if files.Holds(t.Top(), real) {
			paths = append(paths, t.inWorkTree(real))
		}
	}
	return paths
}
