package gatekeeper

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// installation is the configuration of a cluster's Gatekeeper, as far as the input shows it.
type installation struct {
	validating, mutating webhook
	// synced lists the kinds in the inventory. It is empty if no Config or SyncSet in the input names any.
	synced []schema.GroupKind
	// unsynced has the namespaces that the inventory leaves out.
	unsynced   namespaces
	expansions []*expansion
	mutators   []*mutator
}

// config is the spec of a Config or a SyncSet.
type config struct {
	Match []struct {
		Processes          []string   `json:"processes"`
		ExcludedNamespaces namespaces `json:"excludedNamespaces"`
	} `json:"match"`
	Sync struct {
		SyncOnly []metav1.GroupVersionKind `json:"syncOnly"`
	} `json:"sync"`
	GVKs []metav1.GroupVersionKind `json:"gvks"`
}

var configOf = check.PerText(specOf[config])

var installationOf = check.PerCluster(func(cluster *check.View) *installation {
	in := &installation{
		validating: webhookOf(cluster, "ValidatingWebhookConfiguration", "validation."+domain),
		mutating:   webhookOf(cluster, "MutatingWebhookConfiguration", "mutation."+domain),
	}
	for _, e := range cluster.OfProject(domain) {
		switch {
		case e.Kind == "Config" && e.Name == "config", e.Kind == "SyncSet": // Gatekeeper reads no other Config
			in.configure(configOf(cluster, e))
		case e.Kind == "ExpansionTemplate":
			in.expansions = append(in.expansions, expansionOf(cluster, e))
		case e.Group == MutatorGroup:
			in.mutators = append(in.mutators, mutatorOf(cluster, e))
		}
	}
	return in
})

func (in *installation) configure(c *config) {
	for _, kind := range slices.Concat(c.Sync.SyncOnly, c.GVKs) {
		in.synced = append(in.synced, schema.GroupKind{Group: kind.Group, Kind: kind.Kind})
	}
	lists := map[string]*namespaces{
		"webhook":          &in.validating.excluded,
		"mutation-webhook": &in.mutating.excluded,
		"sync":             &in.unsynced,
	}
	for _, entry := range c.Match {
		for process, list := range lists {
			if slices.Contains(entry.Processes, process) || slices.Contains(entry.Processes, "*") {
				*list = append(*list, entry.ExcludedNamespaces...)
			}
		}
	}
}

func (in *installation) syncs(kind schema.GroupKind, namespace string) bool {
	if namespace != "" && in.unsynced.has(namespace) == policy.Yes {
		return false
	}
	return len(in.synced) == 0 || slices.Contains(in.synced, kind)
}

// webhook decides which requests one of Gatekeeper's two webhooks receives.
type webhook struct {
	namespaceSelector, objectSelector *metav1.LabelSelector
	excluded                          namespaces
}

// webhookOf returns the selectors of a webhook in the input, or else the defaults from Gatekeeper's own manifests.
func webhookOf(cluster *check.View, kind, name string) webhook {
	for _, e := range cluster.Search(schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: kind}, name) {
		for _, hook := range yamlnode.Items(e.Object().Get("webhooks")) {
			// A webhook without a clientConfig is only a patch.
			if yamlnode.TextAt(hook, "name") == name && yamlnode.Get(hook, "clientConfig") != nil {
				return webhook{
					namespaceSelector: decoded[metav1.LabelSelector](yamlnode.Get(hook, "namespaceSelector")),
					objectSelector:    decoded[metav1.LabelSelector](yamlnode.Get(hook, "objectSelector")),
				}
			}
		}
	}
	return webhook{namespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: "admission." + domain + "/ignore", Operator: metav1.LabelSelectorOpDoesNotExist},
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{"gatekeeper-system"}},
	}}}
}

func (w *webhook) receives(r *policy.Request) policy.Answer {
	answer := selectsNamespace(w.namespaceSelector, r)
	// A Namespace that is not known is assumed to have no label that exempts it.
	if answer.Unknown != nil {
		if stub, _ := r.NamespaceObject(); stub != nil && policy.Selects(w.namespaceSelector, stub.Labels) {
			answer = policy.Yes
		}
	}
	return answer.And(w.excluded.doesNotExclude(r)).And(selectsObject(w.objectSelector, r))
}
