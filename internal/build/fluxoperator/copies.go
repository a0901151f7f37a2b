package fluxoperator

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var (
	configMap  = schema.GroupKind{Kind: "ConfigMap"}
	dataFields = []string{"data", "binaryData", "stringData"}
)

// originalOf names the ConfigMap or Secret that an object copies its data from. It is zero if there is none.
func originalOf(object *yaml.Node) finding.Resource {
	kind := yamlnode.TextAt(object, "kind")
	namespace, name, isCopy := strings.Cut(yamlnode.TextAt(object, "metadata", "annotations", deployer.CopyFromKey), "/")
	if !isCopy || kind != configMap.Kind && kind != "Secret" {
		return finding.Resource{}
	}
	return finding.Resource{Kind: kind, Namespace: namespace, Name: name}
}

// find gives an original whose data are known. A Secret's are never copied, so that they need no masking.
func (s *set) find(original finding.Resource) gitops.Object {
	if original.Kind != configMap.Kind {
		return gitops.Object{}
	}
	found := s.cluster.Find(configMap, original.Namespace, original.Name)
	if found.Exists() && (deployer.GetsDataLater(found.Node) || found.Get("sops") != nil) {
		return gitops.Object{}
	}
	return found
}

func (s *set) awaitedOriginals() (names []string) {
	for _, object := range s.objects {
		if original := originalOf(object); original.Kind == configMap.Kind && !s.find(original).Exists() {
			names = append(names, original.String())
		}
	}
	return slices.Compact(names)
}

// withCopiedData gives a copy the data of its original, or none if those are not known. Any other object stays as it is.
func (s *set) withCopiedData(object *yaml.Node) (_ *yaml.Node, original gitops.Object) {
	name := originalOf(object)
	if name.Kind == "" {
		return object, original
	}
	object, original = s.Without(object, dataFields...), s.find(name)
	for _, field := range dataFields {
		if original.Exists() && original.Get(field) != nil {
			yamlnode.Put(object, field, s.Adopt(original.Get(field), original.LocationOf))
		}
	}
	return object, original
}
