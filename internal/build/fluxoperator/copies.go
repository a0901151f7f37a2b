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

// originalOf names the ConfigMap or Secret that an object's copyFrom annotation refers to. It is zero if there is none.
func originalOf(object *yaml.Node) finding.Resource {
	kind := yamlnode.TextAt(object, "kind")
	copyFrom := yamlnode.TextAt(object, "metadata", "annotations", deployer.CopyFromKey)
	namespace, name, isCopy := strings.Cut(copyFrom, "/")
	if !isCopy || kind != configMap.Kind && kind != "Secret" {
		return finding.Resource{}
	}
	return finding.Resource{Kind: kind, Namespace: namespace, Name: name}
}

// findOriginal finds an original whose data are known. It never finds a Secret, so that no copy needs masking.
func (s *set) findOriginal(original finding.Resource) gitops.Object {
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
		if original := originalOf(object); original.Kind == configMap.Kind && !s.findOriginal(original).Exists() {
			names = append(names, original.String())
		}
	}
	return slices.Compact(names)
}

// withCopiedData gives a copy the data of its original, or no data if those are not known.
// It returns any other object as it is.
func (s *set) withCopiedData(object *yaml.Node) (_ *yaml.Node, original gitops.Object) {
	name := originalOf(object)
	if name.Kind == "" {
		return object, original
	}
	object = s.Without(object, dataFields...)
	original = s.findOriginal(name)
	for _, field := range dataFields {
		if original.Exists() && original.Get(field) != nil {
			yamlnode.Put(object, field, s.WithOrigin(original.Get(field), original.LocationOf))
		}
	}
	return object, original
}
