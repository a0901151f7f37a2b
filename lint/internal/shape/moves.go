package shape

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// move says that some kinds mean the same in a later version, if they are valid there.
// Kubernetes has dropped the code of the old versions, so the conditions come from its migration guide.
type move struct {
	from, to string
	// kinds has the names, between spaces.
	kinds string
	// holds is false for an object whose meaning would change. It may be nil.
	holds func(object *yaml.Node) bool
}

var moves = []move{
	{"batch/v1beta1", "batch/v1", "CronJob", nil},
	{"autoscaling/v2beta1", "autoscaling/v2", "HorizontalPodAutoscaler", nil},
	{"autoscaling/v2beta2", "autoscaling/v2", "HorizontalPodAutoscaler", nil},
	{"policy/v1beta1", "policy/v1", "PodDisruptionBudget", hasNoEmptySelector},
	{"rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1", "Role ClusterRole RoleBinding ClusterRoleBinding", nil},
	{"scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", "PriorityClass", nil},
	{"coordination.k8s.io/v1beta1", "coordination.k8s.io/v1", "Lease", nil},
	{"node.k8s.io/v1beta1", "node.k8s.io/v1", "RuntimeClass", nil},
	{"discovery.k8s.io/v1beta1", "discovery.k8s.io/v1", "EndpointSlice", nil},
	{"apiregistration.k8s.io/v1beta1", "apiregistration.k8s.io/v1", "APIService", nil},
	{"certificates.k8s.io/v1beta1", "certificates.k8s.io/v1", "CertificateSigningRequest", nil},
	{"storage.k8s.io/v1beta1", "storage.k8s.io/v1", "StorageClass CSIDriver CSINode CSIStorageCapacity VolumeAttachment VolumeAttributesClass", nil},
	{"networking.k8s.io/v1beta1", "networking.k8s.io/v1", "IngressClass IPAddress ServiceCIDR", nil},
	{"extensions/v1beta1", "networking.k8s.io/v1", "NetworkPolicy", nil},
	{"flowcontrol.apiserver.k8s.io/v1beta1", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", nil},
	{"flowcontrol.apiserver.k8s.io/v1beta2", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", nil},
	{"flowcontrol.apiserver.k8s.io/v1beta3", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", nil},
	{"flowcontrol.apiserver.k8s.io/v1beta3", "flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", hasNoZeroShares},
	{"admissionregistration.k8s.io/v1beta1", "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", nil},
	{"admissionregistration.k8s.io/v1beta1", "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", webhooksNeedNoDefault},
	{"apps/v1beta2", "apps/v1", "Deployment StatefulSet DaemonSet ReplicaSet", nil},
	{"apps/v1beta1", "apps/v1", "Deployment", sets("spec.revisionHistoryLimit")},
	{"apps/v1beta1", "apps/v1", "StatefulSet", sets("spec.updateStrategy.type")},
	{"extensions/v1beta1", "apps/v1", "Deployment", deploymentNeedsNoDefault},
	{"extensions/v1beta1", "apps/v1", "DaemonSet", sets("spec.updateStrategy.type")},
	{"extensions/v1beta1", "apps/v1", "ReplicaSet", nil},
}

// moveOf offers the later apiVersion for an object whose own has been removed.
func moveOf(s *check.Subject) finding.Fix {
	if s.Unfinished {
		return finding.Fix{} // the build that failed may have patches that name the old version
	}
	for _, m := range moves {
		if m.from != s.APIVersion || !slices.Contains(strings.Fields(m.kinds), s.Kind) {
			continue
		}
		if s.Cluster.Lookup(schema.FromAPIVersionAndKind(m.to, s.Kind)) != nil && (m.holds == nil || m.holds(s.Node)) {
			return finding.Fix{Kind: finding.Move, Old: m.from, New: m.to}
		}
	}
	return finding.Fix{}
}

// sets holds for an object that spells out each field whose default has changed.
func sets(paths ...string) func(*yaml.Node) bool {
	return func(n *yaml.Node) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return yamlnode.IsNull(yamlnode.Get(n, strings.Split(path, ".")...)) })
	}
}

// hasNoEmptySelector guards against a selector that chose no pod and would choose all.
func hasNoEmptySelector(budget *yaml.Node) bool {
	selector := yamlnode.Get(budget, "spec", "selector")
	return yamlnode.IsNull(selector) || !yamlnode.IsEmpty(yamlnode.Get(selector, "matchLabels")) || !yamlnode.IsEmpty(yamlnode.Get(selector, "matchExpressions"))
}

// hasNoZeroShares guards against a zero that stood for the default of 30.
func hasNoZeroShares(level *yaml.Node) bool {
	return yamlnode.TextAt(level, "spec", "limited", "nominalConcurrencyShares") != "0"
}

func webhooksNeedNoDefault(configuration *yaml.Node) bool {
	isSpeltOut := sets("failurePolicy", "matchPolicy", "timeoutSeconds")
	return !slices.ContainsFunc(yamlnode.Items(yamlnode.Get(configuration, "webhooks")), func(webhook *yaml.Node) bool { return !isSpeltOut(webhook) })
}

func deploymentNeedsNoDefault(deployment *yaml.Node) bool {
	recreates := yamlnode.TextAt(deployment, "spec", "strategy", "type") == "Recreate"
	hasPace := sets("spec.strategy.rollingUpdate.maxSurge", "spec.strategy.rollingUpdate.maxUnavailable")
	return sets("spec.revisionHistoryLimit", "spec.progressDeadlineSeconds")(deployment) && (recreates || hasPace(deployment))
}
