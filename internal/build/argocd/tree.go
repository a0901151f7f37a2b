package argocd

import (
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// treeOf returns the files of one of an Application's sources.
func treeOf(cluster *gitops.Cluster, spec *yaml.Node) *gitops.Tree {
	return cluster.Resolve(sourceAt(cluster, yamlnode.TextAt(spec, "repoURL"), yamlnode.TextAt(spec, "targetRevision")))
}

func sourceAt(cluster *gitops.Cluster, url, revision string) gitops.Source {
	deployed := func() (paths []string) {
		for _, o := range cluster.All(deployer.Application) {
			for _, spec := range deployer.ArgoSources(o.Get("spec")) {
				if yamlnode.TextAt(spec, "targetRevision") == revision && yamlnode.TextAt(spec, "repoURL") == url {
					paths = append(paths, yamlnode.TextAt(spec, "path"))
				}
			}
		}
		return paths
	}
	return gitops.Source{Item: itemAt(url, revision), Deployed: deployed}
}

func itemAt(url, revision string) cache.Item {
	if revision == "HEAD" {
		revision = ""
	}
	item := cache.Git(url, revision)
	if strings.HasPrefix(url, "oci://") {
		item = cache.Artifact(url, revision)
	}
	if isRange(revision) {
		item.IsRange = true
		item.TakesShortTags = true
	}
	return item
}

// isRange reports whether a revision is a semver range. Argo CD treats a single version as the name of a tag.
func isRange(revision string) bool {
	if !strings.ContainsAny(revision, "*xX<>=~^|, ") {
		return false
	}
	_, notVersion := semver.NewVersion(revision)
	_, notRange := semver.NewConstraint(revision)
	return notVersion != nil && notRange == nil
}
