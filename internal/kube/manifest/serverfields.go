package manifest

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var (
	serverMetadata = []string{
		"uid", "resourceVersion", "generation", "selfLink", "managedFields",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
	}
	serverAnnotations = []string{
		host.LastAppliedAnnotation,
		"deployment.kubernetes.io/revision",
		"deprecated.daemonset.template.generation",
	}
)

// StripServerFields removes an object's status and the metadata that a cluster writes.
func StripServerFields(object *yaml.Node) {
	yamlnode.Delete(object, "status")
	metadata := yamlnode.Get(object, "metadata")
	for _, key := range serverMetadata {
		yamlnode.Delete(metadata, key)
	}
	annotations := yamlnode.Get(metadata, "annotations")
	for _, key := range serverAnnotations {
		if yamlnode.Delete(annotations, key) && len(annotations.Content) == 0 {
			yamlnode.Delete(metadata, "annotations")
		}
	}
}
