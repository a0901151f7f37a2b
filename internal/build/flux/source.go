package flux

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// reference is a sourceRef or a chartRef, and what it names.
type reference struct {
	owner                 gitops.Object
	node                  *yaml.Node
	kind, namespace, name string
	// target does not exist if nothing at hand has that name.
	target    gitops.Object
	inCluster bool
}

func resolve(cluster *gitops.Cluster, owner gitops.Object, node *yaml.Node) reference {
	r := reference{owner: owner, node: node, kind: yamlnode.TextAt(node, "kind"), name: yamlnode.TextAt(node, "name")}
	r.namespace = cmp.Or(yamlnode.TextAt(node, "namespace"), owner.Namespace())
	r.target, r.inCluster = cluster.FindNearby(schema.GroupKind{Group: deployer.FluxSources, Kind: r.kind}, r.namespace, r.name)
	return r
}

func (r reference) String() string {
	return finding.Resource{Kind: r.kind, Namespace: r.namespace, Name: r.name}.String()
}

func (r reference) isThisRepository(cluster *gitops.Cluster) bool {
	if r.kind != "GitRepository" {
		return false
	}
	return r.name == deployer.BootstrapSource || r.target.Exists() && cluster.Repository.Is(yamlnode.Text(r.target.Spec("url")))
}

// deadEnd is the lead for a source whose files are not at hand.
func (r reference) deadEnd() gitops.Lead {
	lead := gitops.Lead{Build: func() (unit.Built, error) { return unit.Failed(r.whyNot()...), nil }}
	if !r.inCluster {
		lead.Awaits = []string{r.String()}
	}
	return lead
}

// whyNot says why the source was not followed. It says nothing of a missing source, which the linter reports.
func (r reference) whyNot() []finding.Finding {
	blamed, at := r.owner, r.node
	switch {
	case r.owner.IsUnfilled(r.name + r.namespace):
		return []finding.Finding{r.owner.Unchecked(r.node, "the source's name is filled in later, so it was not followed")}
	case r.target.Exists() && r.kind == "GitRepository":
		return []finding.Finding{gitops.Foreign(r.target, r.target.Spec("url"), yamlnode.Text(r.target.Spec("url")))}
	case r.target.Exists():
		blamed, at = r.target, r.target.Get("metadata", "name")
	case !deployer.IsBootstrap(r.kind, r.namespace, r.name):
		return nil
	}
	f := blamed.Unchecked(at, "what is deployed from %s was not checked, since its files are not at hand", r)
	return []finding.Finding{f.WithHelp("lint the folder that it is made from")}
}

// tree is the files of a source: this repository, or an artifact that is made from it.
type tree interface {
	// folders are those of the repository that a path leads to.
	folders(path string) []string
	// within runs a build on a path of the tree. An absent path gives a failed build, with at as its place.
	within(o gitops.Object, at *yaml.Node, noun string, build func(opened) (unit.Built, error)) (unit.Built, error)
}

// opened is an existing path of a source, with the input through which its files are read.
type opened struct {
	input *load.Input
	// top is the real path of the source's top folder.
	top, path string
	// ignored has the source's own patterns of files to leave out.
	ignored string
}

// treeOf gives the files that a reference names, or else the lead that says why they are not at hand.
func treeOf(cluster *gitops.Cluster, r reference) (tree, gitops.Lead) {
	if r.isThisRepository(cluster) {
		return checkout{cluster, r.target}, gitops.Lead{}
	}
	if r.kind == "ExternalArtifact" {
		return artifactOf(cluster, r)
	}
	return nil, r.deadEnd()
}

// checkout is this repository.
type checkout struct {
	cluster *gitops.Cluster
	source  gitops.Object
}

func (c checkout) folders(path string) []string {
	if found := c.cluster.Repository.Path(path); found != "" {
		return []string{found}
	}
	return nil
}

func (c checkout) within(o gitops.Object, at *yaml.Node, noun string, build func(opened) (unit.Built, error)) (unit.Built, error) {
	repository, path := c.cluster.Repository, yamlnode.Text(at)
	found := opened{input: c.cluster.Input, path: repository.Path(path), top: repository.Top()}
	if c.source.Exists() {
		found.ignored = yamlnode.Text(c.source.Spec("ignore"))
	}
	switch {
	case found.path != "":
		return build(found)
	case c.source.Exists() && !yamlnode.IsEmpty(c.source.Spec("include")):
		return unit.Failed(o.Unchecked(at, "the %s %q may be in another repository that the source includes, so it was not checked", noun, path)), nil
	}
	return unit.Failed(repository.Absent(o, at, noun, path)), nil
}
