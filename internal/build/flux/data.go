package flux

import (
	"encoding/base64"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// dataValue is one value of a ConfigMap or a Secret, or a variable that a Kustomization sets itself.
type dataValue struct {
	// text is the value, decoded if it is base64.
	text string
	node *yaml.Node
	// holder is the object that the value is written in.
	holder gitops.Object
}

func (d dataValue) isSecret() bool { return d.holder.Kind == "Secret" }

// asVariable returns the text without its line breaks, as Flux substitutes it.
func (d dataValue) asVariable() string { return strings.ReplaceAll(d.text, "\n", "") }

// findData finds the ConfigMap or Secret that an entry of substituteFrom or valuesFrom names.
// An object that gets its data only in the cluster counts as not found.
func findData(cluster *gitops.Cluster, o gitops.Object, entry *yaml.Node) gitops.Object {
	kind := schema.GroupKind{Kind: yamlnode.TextAt(entry, "kind")}
	found := cluster.Find(kind, o.Namespace(), yamlnode.TextAt(entry, "name"))
	if found.Exists() && (deployer.GetsDataLater(found.Node) || isReplica(found)) {
		return gitops.Object{}
	}
	return found
}

// isReplica reports whether Reflector or kubernetes-replicator fills an object from another.
func isReplica(o gitops.Object) bool {
	return o.Annotation("reflector.v1.k8s.emberstack.com/reflects") != "" ||
		o.Annotation("replicator.v1.mittwald.de/replicate-from") != ""
}

// dataOf returns the values of a ConfigMap or a Secret by their keys.
func dataOf(holder gitops.Object) map[string]dataValue {
	data := map[string]dataValue{}
	for _, field := range []string{"data", "stringData"} {
		isBase64 := holder.Kind == "Secret" && field == "data"
		for key, value := range yamlnode.Entries(holder.Get(field)) {
			text := yamlnode.Text(value)
			if decoded, err := base64.StdEncoding.DecodeString(text); isBase64 && err == nil {
				text = string(decoded)
			}
			data[key] = dataValue{text: text, node: value, holder: holder}
		}
	}
	return data
}
