package flux

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/bootstrap"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// reference is a sourceRef or a chartRef, together with the source that it names.
type reference struct {
	// owner is the object that contains the reference, and node is the reference itself.
	owner                 gitops.Object
	node                  *yaml.Node
	kind, namespace, name string
	// target is the source. It does not exist if the input has no object of that name.
	target gitops.Object
	// inCluster says that the target was found in the owner's cluster, and not elsewhere in the input.
	inCluster bool
	// sync belongs to a FluxInstance outside the cluster, which may make the source. It is set if isSynced is true.
	sync     bootstrap.Sync
	isSynced bool
}

func resolve(cluster *gitops.Cluster, owner gitops.Object, node *yaml.Node) reference {
	r := reference{
		owner:     owner,
		node:      node,
		kind:      yamlnode.TextAt(node, "kind"),
		namespace: cmp.Or(yamlnode.TextAt(node, "namespace"), owner.Namespace()),
		name:      yamlnode.TextAt(node, "name"),
	}
	kind := schema.GroupKind{Group: deployer.FluxSources, Kind: r.kind}
	r.target, r.inCluster = cluster.FindNearby(kind, r.namespace, r.name)
	mayBeSynced := !r.target.Exists() && deployer.IsSyncSource(r.kind) && !r.isBootstrapRepository()
	if mayBeSynced && len(cluster.All(deployer.FluxInstance)) == 0 {
		r.sync, r.isSynced = bootstrap.Find(cluster.Input, r.kind, r.namespace, r.name)
	}
	return r
}

func (r reference) String() string {
	return finding.Resource{Kind: r.kind, Namespace: r.namespace, Name: r.name}.String()
}

// isBootstrapRepository reports whether the source is the one that is always this repository, whatever its URL.
func (r reference) isBootstrapRepository() bool {
	return r.kind == "GitRepository" && r.name == deployer.BootstrapSource
}

// spec returns the source's spec, or nil if it is not known.
// Each cluster has a bootstrap source of its own, so that of another cluster does not count.
func (r reference) spec() *yaml.Node {
	if r.inCluster || r.target.Exists() && r.name != deployer.BootstrapSource {
		return r.target.Get("spec")
	}
	return nil
}

// source describes the files of the source. It succeeds only for a GitRepository or an OCIRepository.
func (r reference) source(cluster *gitops.Cluster) (source gitops.Source, hasFiles bool) {
	source.IsBootstrap = r.name == deployer.BootstrapSource
	spec := r.spec()
	if r.sync.URL != "" {
		ref := map[string]any{"name": r.sync.Ref, "tag": r.sync.Ref}
		spec = yamlnode.FromValue(map[string]any{"url": r.sync.URL, "ref": ref})
	}
	switch r.kind {
	case "GitRepository":
		source.Item = gitItem(spec)
	case "OCIRepository":
		source.Item = artifactItem(spec)
	default:
		return source, false
	}
	source.Deployed = func() []string { return r.deployedPaths(cluster) }
	source.Synced = func() []string { return r.syncedPaths(cluster) }
	return source, true
}

// gitItem converts a GitRepository's spec. If that has several refs, it chooses the one that Flux does.
func gitItem(spec *yaml.Node) cache.Item {
	url := yamlnode.TextAt(spec, "url")
	ref := func(key string) string { return yamlnode.TextAt(spec, "ref", key) }
	item := cache.Git(url, cmp.Or(ref("commit"), ref("name")))
	switch {
	case item.Version != "":
	case ref("semver") != "":
		item = cache.GitRange(url, ref("semver"))
	case ref("tag") != "":
		item.Version = cache.TagPrefix + ref("tag")
	case ref("branch") != "":
		item.Version = cache.BranchPrefix + ref("branch")
	}
	item.WithoutSubmodules = !yamlnode.IsTrue(yamlnode.Get(spec, "recurseSubmodules"))
	return item
}

// artifactItem converts an OCIRepository's spec. If that has several refs, it chooses the one that Flux does.
func artifactItem(spec *yaml.Node) cache.Item {
	url := yamlnode.TextAt(spec, "url")
	ref := func(key string) string { return yamlnode.TextAt(spec, "ref", key) }
	item := cache.Artifact(url, cmp.Or(ref("digest"), ref("tag")))
	if ref("semver") != "" && ref("digest") == "" {
		item = cache.ArtifactRange(url, ref("semver"))
		item.TagFilter = ref("semverFilter")
	}
	item.MediaType = yamlnode.TextAt(spec, "layerSelector", "mediaType")
	return item
}

// deployedPaths lists the paths of the cluster's Kustomizations that use this source.
func (r reference) deployedPaths(cluster *gitops.Cluster) (paths []string) {
	for _, o := range cluster.All(deployer.FluxKustomization) {
		named := o.Spec("sourceRef")
		hasSameName := yamlnode.TextAt(named, "name") == r.name && yamlnode.TextAt(named, "kind") == r.kind
		if hasSameName && cmp.Or(yamlnode.TextAt(named, "namespace"), o.Namespace()) == r.namespace {
			paths = append(paths, yamlnode.Text(o.Spec("path")))
		}
	}
	return paths
}

// syncedPaths lists the sync paths of the FluxInstances that make this source. Each is the folder of a cluster.
func (r reference) syncedPaths(cluster *gitops.Cluster) (paths []string) {
	instances := cluster.All(deployer.FluxInstance)
	for _, o := range instances {
		if cmp.Or(yamlnode.Text(o.Spec("sync", "name")), o.Namespace(), deployer.BootstrapSource) == r.name {
			paths = append(paths, yamlnode.Text(o.Spec("sync", "path")))
		}
	}
	if len(instances) == 0 && (r.isSynced || r.name == deployer.BootstrapSource) {
		return bootstrap.Paths(cluster.Input, r.kind, r.namespace, r.name)
	}
	return paths
}

// awaited names the source as long as the cluster does not have it. Even if it was found elsewhere in the input,
// the unit that deploys it may patch its ref, or substitute a variable there.
func (r reference) awaited() []string {
	if r.inCluster || r.isBootstrapRepository() {
		return nil
	}
	return []string{r.String()}
}

// unavailable describes the unit of a source whose files are not available. Its build fails, and says why.
func (r reference) unavailable() gitops.UnitSpec {
	return gitops.UnitSpec{
		Awaits: r.awaited(),
		Build:  func() (unit.Built, error) { return unit.Failed(r.whyUnavailable()...), nil },
	}
}

// whyUnavailable says why the source was not followed. It leaves a source that does not exist to the linter.
func (r reference) whyUnavailable() []finding.Finding {
	subject := r.owner
	at := r.node
	switch {
	case r.owner.HasPlaceholder(r.name + r.namespace):
		f := r.owner.Unchecked(r.node, "the source's name is filled in later, so it was not followed")
		return []finding.Finding{f}
	case r.target.Exists():
		subject = r.target
		at = r.target.Get("metadata", "name")
	case !r.isSynced && !deployer.IsBootstrap(r.kind, r.namespace, r.name):
		return nil
	}
	f := subject.Unchecked(at, "what is deployed from %s was not checked, since its files are not at hand", r)
	return []finding.Finding{f.WithHelp("lint the folder that it is made from")}
}
