package render

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// The values of Config.Order.
const (
	install   = "install"
	uninstall = "uninstall"
)

// The classes of objects, in the order in which they are installed.
const (
	foundations = iota
	configuration
	workloads
	webhooks
)

// classes gives the class of each built-in kind that is not installed with the workloads.
var classes = map[string]int{
	"Namespace": foundations, "CustomResourceDefinition": foundations,

	"ServiceAccount": configuration, "Role": configuration, "ClusterRole": configuration,
	"RoleBinding": configuration, "ClusterRoleBinding": configuration,
	"ConfigMap": configuration, "Secret": configuration,
	"ResourceQuota": configuration, "LimitRange": configuration,
	"PriorityClass": configuration, "RuntimeClass": configuration,
	"StorageClass": configuration, "IngressClass": configuration,
	"PersistentVolume": configuration, "PersistentVolumeClaim": configuration,

	// These come last, since they make the server call services, or demand objects, that may not be there yet.
	"MutatingWebhookConfiguration": webhooks, "ValidatingWebhookConfiguration": webhooks, "APIService": webhooks,
	"MutatingAdmissionPolicy": webhooks, "MutatingAdmissionPolicyBinding": webhooks,
	"ValidatingAdmissionPolicy": webhooks, "ValidatingAdmissionPolicyBinding": webhooks,
}

// rank returns the position of the object's class in the configured order.
func (r *run) rank(object *manifest.Object) int {
	class, ok := classes[object.Kind]
	if versions := r.catalog.Versions(object.GroupKind()); !ok || len(versions) == 0 || !versions[0].BuiltIn() {
		class = workloads
	}
	if r.config.Order == uninstall {
		return webhooks - class
	}
	return class
}

// part is the text of a document, or of the items of a List that have the same rank.
type part struct {
	yamltext.Piece
	rank int
}

// noRank is the rank of a document without objects, which stays after the document before it.
const noRank = -1

// write returns the text of an edited tree. There is none if all of its objects were removed.
func (r *run) write(tree, input *manifest.Parsed) ([]part, error) {
	if tree.Root == nil && input.Root != nil {
		return nil, nil
	}
	ranks := []int{noRank}
	if r.config.Order != "" && len(tree.Objects) > 0 {
		tree.SortItems(r.rank)
		ranks = nil
		for _, object := range tree.Objects {
			ranks = append(ranks, r.rank(object))
		}
		slices.Sort(ranks)
		ranks = slices.Compact(ranks)
	}
	if len(ranks) == 1 || len(r.results) == 1 || host.IsResourceList(tree.Root) {
		piece, err := tree.Piece()
		return []part{{piece, ranks[0]}}, err
	}
	// A List among other documents is split by class, so that its items can be sorted among those documents.
	var parts []part
	for _, rank := range ranks {
		some := tree.Edit()
		some.Remove(func(o *manifest.Object) bool { return r.rank(o) != rank })
		piece, err := some.Piece()
		if err != nil {
			return []part{{piece, rank}}, err
		}
		parts = append(parts, part{piece, rank})
	}
	return parts, nil
}

// inOrder returns the text of all documents, stably sorted by rank.
func (r *run) inOrder() []yamltext.Piece {
	var byRank [webhooks + 1][]yamltext.Piece
	rank := 0
	for _, result := range r.results {
		for _, part := range result.parts {
			if part.rank != noRank {
				rank = part.rank
			}
			byRank[rank] = append(byRank[rank], part.Piece)
		}
	}
	return slices.Concat(byRank[:]...)
}
