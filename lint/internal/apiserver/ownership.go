package apiserver

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// isLive reports whether an object was read from a cluster, and is not just a manifest.
func isLive(previous *manifest.Object) bool {
	serverFields := []string{"uid", "resourceVersion", "creationTimestamp", "managedFields"}
	return slices.ContainsFunc(serverFields, func(key string) bool {
		return !yamlnode.IsNull(previous.Get("metadata", key))
	})
}

// clusterWrittenFields has, by kind, the fields that a cluster fills in or keeps when a manifest leaves them out.
var clusterWrittenFields = map[string][]string{
	"Service": {
		"spec/clusterIP", "spec/clusterIPs", "spec/ipFamilies", "spec/ipFamilyPolicy",
		"spec/healthCheckNodePort", "spec/ports/*/nodePort",
	},
	"Job": {"spec/selector", "spec/completions"},
	"Pod": {
		"spec/nodeName", "spec/serviceAccount", "spec/serviceAccountName", "spec/imagePullSecrets",
		"spec/overhead", "spec/volumes",
		"spec/priority", "spec/priorityClassName", "spec/preemptionPolicy", "spec/ephemeralContainers",
		"spec/containers/*/volumeMounts", "spec/containers/*/resources", "spec/containers/*/imagePullPolicy",
		"spec/initContainers/*/volumeMounts", "spec/initContainers/*/resources",
		"spec/initContainers/*/imagePullPolicy",
	},
	"Deployment":                     {"spec/replicas"},
	"StatefulSet":                    {"spec/replicas"},
	"PersistentVolumeClaim":          {"spec/volumeName", "spec/storageClassName"},
	"PersistentVolume":               {"spec/claimRef"},
	"ServiceAccount":                 {"secrets"},
	"Namespace":                      {"spec"},
	"Node":                           {"spec/podCIDR", "spec/podCIDRs", "spec/providerID", "spec/taints"},
	"Ingress":                        {"spec/ingressClassName"},
	"ClusterRole":                    {"rules"},
	"CertificateSigningRequest":      {"spec/username", "spec/uid", "spec/groups", "spec/extra"},
	"APIService":                     {"spec/caBundle"},
	"CustomResourceDefinition":       {"spec/conversion/webhook/clientConfig/caBundle"},
	"MutatingWebhookConfiguration":   {"webhooks/*/clientConfig/caBundle"},
	"ValidatingWebhookConfiguration": {"webhooks/*/clientConfig/caBundle"},
}

// clusterKeyPattern matches the labels and annotations that controllers and clients add.
var clusterKeyPattern = lazy.Regexp(`^(controller-uid|job-name|app\.kubernetes\.io/managed-by)$|` +
	`^(batch|kubectl|pv|volume|volume\.beta|topology|autoscaling\.alpha)\.kubernetes\.io/|` +
	`^kubernetes\.io/(metadata\.name|service-account\.uid)$|` +
	`^(meta\.helm\.sh|argocd\.argoproj\.io|\w+\.toolkit\.fluxcd\.io)/` +
	`(release-name|release-namespace|tracking-id|name|namespace)$`)

// ownedPart returns the fields of the previous state that its author wrote. The cluster wrote the rest, and an apply
// keeps them. guessed is true if a live object has no record of what was applied.
func (e *endpoint) ownedPart(r Request, defaulted *yaml.Node) (owned *yaml.Node, guessed bool) {
	previous := r.Previous
	fromCluster := isLive(previous) || yamlnode.Get(defaulted, "spec", "selector", "matchLabels", jobUIDLabel) != nil
	owned = previous.Node
	if fromCluster {
		owned = cmp.Or(lastApplied(previous), e.managedPart(previous, defaulted))
	}
	guessed = owned == nil
	if guessed || yamlnode.TextAt(owned, "apiVersion") != string(e.apiVersion()) {
		// Without a record in the request's version, all of the converted object counts as the author's.
		owned = defaulted
	}
	_, faults := e.decode(owned)
	owned = yamlnode.Copy(withoutFaults(owned, faults))
	if guessed {
		deleteClusterFields(owned, previous.Kind, r.Object)
	}
	if previous.Kind == "Secret" && previous.Annotation("kubernetes.io/service-account.uid") != "" {
		yamlnode.Delete(owned, "data")
	}
	return owned, guessed
}

// lastApplied returns the manifest that client-side apply recorded, or nil.
func lastApplied(previous *manifest.Object) *yaml.Node {
	record := &yamltext.Source{Text: []byte(previous.Annotation(host.LastAppliedAnnotation))}
	if root := record.Documents()[0].Parse().Root; yamlnode.IsMapping(root) {
		return root
	}
	return nil
}

// jobUIDLabel is the label that the server generates for a Job's selector.
const jobUIDLabel = "batch.kubernetes.io/controller-uid"

// withStringDataAsData adds the keys of a Secret's stringData to its data, so that the author owns them there too.
func withStringDataAsData(owned *yaml.Node) *yaml.Node {
	keys := yamlnode.Keys(yamlnode.Get(owned, "stringData"))
	if len(keys) == 0 {
		return owned
	}
	owned = yamlnode.Copy(owned)
	if !yamlnode.IsMapping(yamlnode.Get(owned, "data")) {
		yamlnode.Set(owned, "data", yamlnode.NewMapping())
	}
	for _, key := range keys {
		yamlnode.Set(yamlnode.Get(owned, "data"), key, yamlnode.NewString(""))
	}
	return owned
}

// appliedFields returns the author's entry in managedFields, taken to be the largest server-side apply.
// Controllers apply too, but only a few fields.
func appliedFields(previous *manifest.Object) (fields *yaml.Node) {
	largest := 0
	for _, entry := range yamlnode.Items(previous.Get("metadata", "managedFields")) {
		isApply := yamlnode.TextAt(entry, "operation") == "Apply" && yamlnode.TextAt(entry, "subresource") == ""
		record := yamlnode.Get(entry, "fieldsV1")
		if !isApply || yamlnode.TextAt(entry, "apiVersion") != previous.APIVersion || !yamlnode.IsMapping(record) {
			continue
		}
		if size := len(yamlnode.AppendJSON(nil, record)); size > largest {
			fields = record
			largest = size
		}
	}
	return fields
}

// parseFields parses the fieldsV1 of an entry in managedFields. It returns nil if the entry is malformed.
func parseFields(record *yaml.Node) *fieldpath.Set {
	fields := &fieldpath.Set{}
	if fields.FromJSON(bytes.NewReader(yamlnode.AppendJSON(nil, record))) != nil {
		return nil
	}
	return fields
}

// othersFields returns the fields of all managers but the author. It returns nil if the author has no entry.
func othersFields(previous *manifest.Object) *fieldpath.Set {
	own := appliedFields(previous)
	if own == nil || lastApplied(previous) != nil {
		return nil
	}
	others := &fieldpath.Set{}
	for _, entry := range yamlnode.Items(previous.Get("metadata", "managedFields")) {
		record := yamlnode.Get(entry, "fieldsV1")
		if record == own || !yamlnode.IsMapping(record) {
			continue
		}
		fields := parseFields(record)
		if fields == nil {
			return nil
		}
		others = others.Union(fields)
	}
	return others
}

// managedPart returns the part of an object that server-side apply recorded as its author's, or nil.
func (e *endpoint) managedPart(previous *manifest.Object, object *yaml.Node) *yaml.Node {
	record := appliedFields(previous)
	if record == nil {
		return nil
	}
	fields := parseFields(record)
	if fields == nil {
		return nil
	}
	whole, err := e.toTyped(object, typed.AllowDuplicates)
	if err != nil {
		return nil
	}
	extracted := whole.ExtractItems(fields.Leaves(), typed.WithAppendKeyFields())
	part := yamlnode.FromValue(extracted.AsValue().Unstructured())
	if !yamlnode.IsMapping(part) {
		return nil
	}
	yamlnode.Set(part, "apiVersion", yamlnode.NewString(previous.APIVersion))
	return part
}

// deleteClusterFields deletes the fields that a cluster usually writes.
// It is a guess, for a live object that has no record of what its author wrote.
func deleteClusterFields(object *yaml.Node, kind string, applied *yaml.Node) {
	if kind == "ClusterRole" && yamlnode.Get(object, "aggregationRule") == nil {
		kind = "" // A controller writes the rules only of an aggregated role.
	}
	if kind == "Pod" {
		deleteInjected(object, applied, "containers")
		deleteInjected(object, applied, "initContainers")
	}
	paths := slices.Concat(clusterWrittenFields[kind], []string{"metadata/finalizers"})
	if yamlnode.Get(applied, "metadata", "ownerReferences") == nil {
		paths = append(paths, "metadata/ownerReferences")
	}
	for _, path := range paths {
		keys := strings.Split(path, "/")
		last := len(keys) - 1
		yamlnode.Select(object, keys[:last], func(parent *yaml.Node) { yamlnode.Delete(parent, keys[last]) })
	}
	yamlnode.Walk(object, func(_ string, n *yaml.Node) bool {
		deleteClusterKeys(n, "labels")
		deleteClusterKeys(n, "annotations")
		return true
	})
}

// deleteInjected deletes the containers of a Pod that the manifest lacks, since admission may have added them.
func deleteInjected(pod, applied *yaml.Node, key string) {
	written := map[string]bool{}
	for _, container := range yamlnode.Items(yamlnode.Get(applied, "spec", key)) {
		written[yamlnode.TextAt(container, "name")] = true
	}
	if list := yamlnode.Get(pod, "spec", key); yamlnode.IsList(list) {
		list.Content = slices.DeleteFunc(list.Content, func(container *yaml.Node) bool {
			return !written[yamlnode.TextAt(container, "name")]
		})
	}
}

// deleteClusterKeys deletes the labels or annotations that the cluster added, and their mapping if nothing is left.
func deleteClusterKeys(metadata *yaml.Node, key string) {
	entries := yamlnode.Get(metadata, key)
	for _, name := range yamlnode.Keys(entries) {
		if clusterKeyPattern().MatchString(name) {
			yamlnode.Delete(entries, name)
		}
	}
	if yamlnode.IsMapping(entries) && len(entries.Content) == 0 {
		yamlnode.Delete(metadata, key)
	}
}
