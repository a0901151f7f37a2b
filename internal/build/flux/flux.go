// Package flux builds what Flux's kustomize and helm controllers would apply.
package flux

import (
	"cmp"
	"encoding/base64"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Followers follow Kustomizations and HelmReleases.
var Followers = []gitops.Follower{
	{
		Kind:     deployer.FluxKustomization,
		Follow:   followKustomization,
		Conclude: concludeKustomization,
		Review:   checkImageMarkers,
	},
	{Kind: deployer.HelmRelease, Follow: followRelease, Conclude: concludeRelease},
}

func destinationOf(o gitops.Object) string {
	config := o.Spec("kubeConfig")
	return cmp.Or(yamlnode.TextAt(config, "secretRef", "name"), yamlnode.TextAt(config, "configMapRef", "name"))
}

// findData finds the ConfigMap or Secret that an entry of substituteFrom or valuesFrom names.
// One whose data come only in the cluster is not at hand.
func findData(cluster *gitops.Cluster, o gitops.Object, entry *yaml.Node) gitops.Object {
	found := cluster.Find(schema.GroupKind{Kind: yamlnode.TextAt(entry, "kind")}, o.Namespace(), yamlnode.TextAt(entry, "name"))
	if found.Exists() && (deployer.GetsDataLater(found.Node) || isReplica(found)) {
		return gitops.Object{}
	}
	return found
}

// isReplica reports whether Reflector or kubernetes-replicator fills an object from another.
func isReplica(o gitops.Object) bool {
	return o.Annotation("reflector.v1.k8s.emberstack.com/reflects")+o.Annotation("replicator.v1.mittwald.de/replicate-from") != ""
}

// datum is one value of a ConfigMap or a Secret, or a variable that a Kustomization sets itself.
type datum struct {
	text   string
	node   *yaml.Node
	holder gitops.Object
}

func (d datum) isSecret() bool { return d.holder.Kind == "Secret" }

func dataOf(holder gitops.Object) map[string]datum {
	data := map[string]datum{}
	for _, field := range []string{"data", "stringData"} {
		for key, value := range yamlnode.Entries(holder.Get(field)) {
			text := yamlnode.Text(value)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && holder.Kind == "Secret" && field == "data" {
				text = string(decoded)
			}
			data[key] = datum{text, value, holder}
		}
	}
	return data
}

// pick copies some entries of a mapping into a new one. The names come in pairs: the new key, and then the old key.
func pick(from *yaml.Node, names ...string) *yaml.Node {
	picked := yamlnode.NewMapping()
	for pair := range slices.Chunk(names, 2) {
		if value := yamlnode.Get(from, pair[1]); !yamlnode.IsEmpty(value) {
			yamlnode.Set(picked, pair[0], value)
		}
	}
	return picked
}
