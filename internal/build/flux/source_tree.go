package flux

import (
	"cmp"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// tree is the files of a GitRepository or an OCIRepository.
type tree struct {
	*gitops.Tree
	reference
	cluster  *gitops.Cluster
	includes []*include
}

// treeOf is filesOf for a GitRepository or an OCIRepository.
func treeOf(cluster *gitops.Cluster, r reference) (*tree, gitops.UnitSpec) {
	source, hasFiles := r.source(cluster)
	if !hasFiles {
		return nil, r.unavailable()
	}
	found := cluster.Resolve(source)
	if found.IsAvailable() {
		t := &tree{Tree: found, reference: r, cluster: cluster}
		t.includes = t.findIncludes()
		return t, gitops.UnitSpec{}
	}
	unavailable := r.unavailable()
	if source.URL == "" {
		return nil, unavailable
	}
	subject := r.owner
	at := r.node
	if r.target.Exists() {
		subject = r.target
		at = r.target.Spec("url")
	}
	unavailable.Build = func() (unit.Built, error) { return found.UnavailableBuild(subject, at), nil }
	return nil, unavailable
}

func (t *tree) folders(path string) []string {
	i := t.includeAt(cleanBelow(path))
	if i == nil || i.tree == nil {
		return t.Folders(path)
	}
	below, _ := filepath.Rel(i.to, cleanBelow(path)) // the path is within the include
	return i.tree.Folders(filepath.Join(yamlnode.TextAt(i.entry, "fromPath"), below))
}

func (t *tree) awaited() []string {
	names := t.reference.awaited()
	for _, i := range t.includes {
		names = append(names, i.awaited()...)
	}
	return names
}

func (t *tree) buildAt(o gitops.Object, at *yaml.Node, noun string, build buildFunc) (unit.Built, error) {
	found, failed := t.open(o, at, noun, yamlnode.Text(at))
	if failed != nil {
		return t.relocate(*failed, o, at), nil
	}
	built, err := build(found)
	built = found.included.withOriginalPaths(built)
	unknown, _ := t.unknownIncludes(yamlnode.Text(at))
	built = unit.Merge(built, unit.Built{RemoteItems: unknown.RemoteItems, Findings: unreadIgnoreFiles(found, built)})
	return t.relocate(built, o, at), err
}

// relocate calls Relocate for each tree that this one includes, and then for this one.
func (t *tree) relocate(built unit.Built, o gitops.Object, at *yaml.Node) unit.Built {
	for _, i := range t.includes {
		if i.tree != nil {
			built = i.tree.relocate(built, o, at)
		}
	}
	return t.Relocate(built, o, cmp.Or(at, o.Get("spec")))
}

// open finds a path. If that does not exist, open returns a failed build with a finding on the node at.
func (t *tree) open(o gitops.Object, at *yaml.Node, noun, path string) (sourcePath, *unit.Built) {
	found, failed := t.openPath(path)
	if failed != nil {
		return found, failed
	}
	if t.Top() != "" && files.OmissionOf(found.input.Files, found.path) != nil {
		f := o.Invalid(at, "the %s %q does not exist", noun, path)
		return found, new(unit.Failed(found.explainMissing(f, found.path)))
	}
	if t.Top() == "" || !files.Exists(found.input.Files, found.path) {
		missing := unit.Failed(t.NotFound(o, at, noun, path))
		if o.HasPlaceholder(path) {
			missing.MayRead = []string{t.Pattern(os.Expand(path, func(string) string { return "*" }))}
		}
		return found, &missing
	}
	return found, nil
}

// openPath is like open, but the path need not exist. It fails only if the source as a whole cannot be made.
func (t *tree) openPath(path string) (sourcePath, *unit.Built) {
	displayed := t.Path(path) // without git, this also finds the top
	if unknown, isNeeded := t.unknownIncludes(path); isNeeded {
		return sourcePath{}, &unknown
	}
	if entry := t.missingSparseFolder(); entry != nil {
		return sourcePath{}, new(unit.Failed(t.NotFound(t.target, entry, "folder", yamlnode.Text(entry))))
	}
	included, failed := t.includedFiles()
	if failed != nil {
		return sourcePath{}, failed
	}
	return sourcePath{
		input:    t.filtered(included.layOver(t.cluster.Input)),
		top:      t.Top(),
		path:     cmp.Or(displayed, filepath.Join(t.Top(), cleanBelow(path))),
		isPulled: t.IsPulled(),
		trees:    []*gitops.Tree{t.Tree},
		included: included,
	}, nil
}
