package flux

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// sourceFiles are the files of a Flux source: a tree, or an artifact that is copied together from trees.
type sourceFiles interface {
	// folders lists the folders of a checkout that a path of the source refers to.
	folders(path string) []string
	// awaited names the sources that the cluster does not have yet.
	awaited() []string
	// buildAt calls build on the path that is written in the node at of an object. If the path does not exist,
	// it returns a failed build with a finding on that node. The noun is the path's name in that finding.
	buildAt(o gitops.Object, at *yaml.Node, noun string, build buildFunc) (unit.Built, error)
}

// buildFunc builds a path of a source.
type buildFunc func(sourcePath) (unit.Built, error)

// sourcePath is a path that exists in a source, with the input through which its files are read.
type sourcePath struct {
	input *load.Input
	// top is the real path of the source's top folder.
	top  string
	path string
	// isPulled says that the files are in the cache.
	isPulled bool
	// trees are the trees that the files come from. A chart from a chart repository has none.
	trees []*gitops.Tree
	// included has the files that a GitRepository includes from others.
	included *copies
}

// explainMissing revises the finding for a path that does not exist.
// It adds why the source leaves the path out, or else what each of the trees knows about it.
func (at sourcePath) explainMissing(f finding.Finding, real string) finding.Finding {
	if omission := files.OmissionOf(at.input.Files, real); omission != nil {
		return unit.Omitted(f, omission)
	}
	for _, tree := range at.trees {
		f = tree.ExplainMissing(f, real)
	}
	return f
}

// filesOf returns the files that a reference names. If they are not available, it returns a UnitSpec that says why.
func filesOf(cluster *gitops.Cluster, r reference) (sourceFiles, gitops.UnitSpec) {
	if r.kind == "ExternalArtifact" {
		return artifactOf(cluster, r)
	}
	found, unavailable := treeOf(cluster, r)
	if found == nil {
		return nil, unavailable
	}
	return found, gitops.UnitSpec{}
}
