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

// migration says that some kinds mean the same in a later apiVersion, provided that they are valid there.
// Kubernetes has dropped the code of the old versions, so the conditions come from its migration guide.
type migration struct {
	from, to string
	// kinds lists their names, separated by spaces.
	kinds string
	// isSafe is false for an object whose meaning would change. It is nil if no object's would.
	isSafe func(object *yaml.Node) bool
}

var migrations = []migration{
	{"batch/v1beta1", "batch/v1", "CronJob", nil},
	{"autoscaling/v2beta1", "autoscaling/v2", "HorizontalPodAutoscaler", nil},
	{"autoscaling/v2beta2", "autoscaling/v2", "HorizontalPodAutoscaler", nil},
	{"policy/v1beta1", "policy/v1", "PodDisruptionBudget", hasNoEmptySelector},
	{
		"rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1",
		"Role ClusterRole RoleBinding ClusterRoleBinding", nil,
	},
	{"scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", "PriorityClass", nil},
	{"coordination.k8s.io/v1beta1", "coordination.k8s.io/v1", "Lease", nil},
	{"node.k8s.io/v1beta1", "node.k8s.io/v1", "RuntimeClass", nil},
	{"discovery.k8s.io/v1beta1", "discovery.k8s.io/v1", "EndpointSlice", nil},
	{"apiregistration.k8s.io/v1beta1", "apiregistration.k8s.io/v1", "APIService", nil},
	{"certificates.k8s.io/v1beta1", "certificates.k8s.io/v1", "CertificateSigningRequest", nil},
	{
		"storage.k8s.io/v1beta1", "storage.k8s.io/v1",
		"StorageClass CSIDriver CSINode CSIStorageCapacity VolumeAttachment VolumeAttributesClass", nil,
	},
	{"networking.k8s.io/v1beta1", "networking.k8s.io/v1", "IngressClass IPAddress ServiceCIDR", nil},
	{"extensions/v1beta1", "networking.k8s.io/v1", "NetworkPolicy", nil},
	{"flowcontrol.apiserver.k8s.io/v1beta1", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", nil},
	{"flowcontrol.apiserver.k8s.io/v1beta2", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", nil},
	{"flowcontrol.apiserver.k8s.io/v1beta3", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", nil},
	{
		"flowcontrol.apiserver.k8s.io/v1beta3", "flowcontrol.apiserver.k8s.io/v1",
		"PriorityLevelConfiguration", hasNoZeroShares,
	},
	{
		"admissionregistration.k8s.io/v1beta1", "admissionregistration.k8s.io/v1",
		"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", nil,
	},
	{
		"admissionregistration.k8s.io/v1beta1", "admissionregistration.k8s.io/v1",
		"MutatingWebhookConfiguration ValidatingWebhookConfiguration", webhooksNeedNoDefault,
	},
	{"apps/v1beta2", "apps/v1", "Deployment StatefulSet DaemonSet ReplicaSet", nil},
	{"apps/v1beta1", "apps/v1", "Deployment", sets("spec.revisionHistoryLimit")},
	{"apps/v1beta1", "apps/v1", "StatefulSet", sets("spec.updateStrategy.type")},
	{"extensions/v1beta1", "apps/v1", "Deployment", deploymentNeedsNoDefault},
	{"extensions/v1beta1", "apps/v1", "DaemonSet", sets("spec.updateStrategy.type")},
	{"extensions/v1beta1", "apps/v1", "ReplicaSet", nil},
}

// migrationFix returns the fix that moves an object from a removed apiVersion to a later one, if that is safe.
func migrationFix(s *check.Subject) finding.Fix {
	if s.Unfinished {
		return finding.Fix{} // the build that failed may have patches that name the old version
	}
	for _, m := range migrations {
		if m.from != s.APIVersion || !slices.Contains(strings.Fields(m.kinds), s.Kind) {
			continue
		}
		isServed := s.Cluster.Lookup(schema.FromAPIVersionAndKind(m.to, s.Kind)) != nil
		if isServed && (m.isSafe == nil || m.isSafe(s.Node)) {
			return finding.Fix{Kind: finding.Move, Old: m.from, New: m.to}
		}
	}
	return finding.Fix{}
}

// sets returns a test that an object sets each of some fields, whose defaults differ between the two versions.
func sets(paths ...string) func(*yaml.Node) bool {
	return func(n *yaml.Node) bool {
		for _, path := range paths {
			if yamlnode.IsNull(yamlnode.Get(n, strings.Split(path, ".")...)) {
				return false
			}
		}
		return true
	}
}

// hasNoEmptySelector guards against an empty selector, which selects no pod in v1beta1 and all pods in v1.
func hasNoEmptySelector(budget *yaml.Node) bool {
	selector := yamlnode.Get(budget, "spec", "selector")
	return yamlnode.IsNull(selector) ||
		!yamlnode.IsEmpty(yamlnode.Get(selector, "matchLabels")) ||
		!yamlnode.IsEmpty(yamlnode.Get(selector, "matchExpressions"))
}

// hasNoZeroShares guards against a zero, which meant the default of 30 in the old version.
func hasNoZeroShares(level *yaml.Node) bool {
	return yamlnode.TextAt(level, "spec", "limited", "nominalConcurrencyShares") != "0"
}

func webhooksNeedNoDefault(configuration *yaml.Node) bool {
	isSpeltOut := sets("failurePolicy", "matchPolicy", "timeoutSeconds")
	needsDefault := func(webhook *yaml.Node) bool { return !isSpeltOut(webhook) }
	return !slices.ContainsFunc(yamlnode.Items(yamlnode.Get(configuration, "webhooks")), needsDefault)
}

func deploymentNeedsNoDefault(deployment *yaml.Node) bool {
	recreates := yamlnode.TextAt(deployment, "spec", "strategy", "type") == "Recreate"
	setsRollingUpdate := sets("spec.strategy.rollingUpdate.maxSurge", "spec.strategy.rollingUpdate.maxUnavailable")
	setsLimits := sets("spec.revisionHistoryLimit", "spec.progressDeadlineSeconds")
	return setsLimits(deployment) && (recreates || setsRollingUpdate(deployment))
}
