package flux

import (
	"cmp"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// contents are the files of a source: a tree, or an artifact that is copied together from trees.
type contents interface {
	// folders are those of a checkout that a path leads to.
	folders(path string) []string
	// awaited names the sources that the cluster lacks so far.
	awaited() []string
	// within runs a build on the path that a node has. An absent path gives a failed build, with that node as its place.
	within(o gitops.Object, at *yaml.Node, noun string, build func(opened) (unit.Built, error)) (unit.Built, error)
}

// opened is an existing path of a source, with the input through which its files are read.
type opened struct {
	input *load.Input
	// top is the real path of the source's top folder.
	top, path string
	// ignored has the source's own patterns of files to leave out.
	ignored string
	// isPulled says that the files are in the cache.
	isPulled bool
	// trees are those that the files come from. A chart from a chart repository has none.
	trees []*gitops.Tree
}

// lacks is Lacks of each of the trees.
func (at opened) lacks(f finding.Finding, real string) finding.Finding {
	for _, tree := range at.trees {
		f = tree.Lacks(f, real)
	}
	return f
}

// contentsOf gives the files that a reference names, or else the lead that says why they are not at hand.
func contentsOf(cluster *gitops.Cluster, r reference) (contents, gitops.Lead) {
	if r.kind == "ExternalArtifact" {
		return artifactOf(cluster, r)
	}
	found, deadEnd := treeOf(cluster, r)
	if found == nil {
		return nil, deadEnd
	}
	return found, gitops.Lead{}
}

// tree is the files of a GitRepository or an OCIRepository.
type tree struct {
	*gitops.Tree
	reference
	cluster *gitops.Cluster
}

// treeOf is contentsOf for those two kinds.
func treeOf(cluster *gitops.Cluster, r reference) (*tree, gitops.Lead) {
	source, hasFiles := r.source(cluster)
	if !hasFiles {
		return nil, r.deadEnd()
	}
	found, deadEnd := cluster.Resolve(source), r.deadEnd()
	if found.IsAtHand() {
		return &tree{Tree: found, reference: r, cluster: cluster}, gitops.Lead{}
	}
	blamed, at := r.owner, r.node
	if r.target.Exists() {
		blamed, at = r.target, r.target.Spec("url")
	}
	if source.URL != "" {
		deadEnd.Build = func() (unit.Built, error) { return found.NotAtHand(blamed, at), nil }
	}
	return nil, deadEnd
}

func (t *tree) folders(path string) []string { return t.Folders(path) }

func (t *tree) within(o gitops.Object, at *yaml.Node, noun string, build func(opened) (unit.Built, error)) (built unit.Built, err error) {
	path := yamlnode.Text(at)
	found := opened{input: t.cluster.Input, path: t.Path(path), top: t.Top(), isPulled: t.IsPulled(), trees: []*gitops.Tree{t.Tree}}
	if t.target.Exists() {
		found.ignored = yamlnode.Text(t.target.Spec("ignore"))
	}
	switch {
	case found.path != "":
		built, err = build(found)
	case t.target.Exists() && !yamlnode.IsEmpty(t.target.Spec("include")):
		const message = "the %s %q may be in another repository that the source includes, so it was not checked"
		built = unit.Failed(o.Unchecked(at, message, noun, path))
	default:
		built = unit.Failed(t.Absent(o, at, noun, path))
		if o.IsUnfilled(path) {
			built.MayRead = []string{t.Pattern(os.Expand(path, func(string) string { return "*" }))}
		}
	}
	return t.Blame(built, o, cmp.Or(at, o.Get("spec"))), err
}
