package crossref

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatewayapi"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const postgres = "postgresql.cnpg.io"

// passiveGroups and passiveKinds are custom kinds that create no pods, and no objects but those that generatedBy lists.
var (
	passiveGroups = []string{
		gatewayapi.Group, "cert-manager.io", "external-secrets.io", "generators.external-secrets.io", "bitnami.com",
		"networking.istio.io", "security.istio.io", "traefik.io", "route.openshift.io", "cilium.io", "metallb.io",
		"autoscaling.k8s.io", "keda.sh", "apiextensions.k8s.io", "extensions", "snapshot.storage.k8s.io",
		"source.toolkit.fluxcd.io", "image.toolkit.fluxcd.io", "notification.toolkit.fluxcd.io",
		"karpenter.sh", "kueue.x-k8s.io", "velero.io",
	}
	passiveKinds = []string{
		"ServiceMonitor", "PodMonitor", "PrometheusRule", "AlertmanagerConfig", "Probe", "ScrapeConfig",
		"Rollout", "AnalysisTemplate", "ClusterAnalysisTemplate", "AppProject", "ScheduledBackup",
		"Composition", "CompositeResourceDefinition", "ProviderConfig", "ClusterProviderConfig",
		"DeploymentRuntimeConfig", "GrafanaDashboard", "GrafanaDatasource", "GrafanaFolder",
	}
)

// mayBeOperated reports whether an operator may make pods and other objects from a custom resource.
func mayBeOperated(s *check.Subject) bool {
	return !s.Type.BuiltIn() && !s.IsUnserved() &&
		!slices.Contains(passiveGroups, s.Group) && !slices.Contains(passiveKinds, s.Kind)
}

// namesByKind lists name patterns for each kind. A % is the custom resource's name, and a final * is any suffix.
type namesByKind map[string][]string

// operatorOutputs lists the objects that some operators create from a custom resource.
var operatorOutputs = map[schema.GroupKind]struct {
	// isComplete means that the operator creates nothing else that other objects refer to.
	isComplete bool
	names      namesByKind
}{
	{Group: postgres, Kind: "Cluster"}: {isComplete: true, names: namesByKind{
		"Secret":  {"%-app", "%-superuser", "%-ca", "%-server", "%-replication", "%-pooler", "%-pull-secret"},
		"Service": {"%-rw", "%-ro", "%-r", "%-any"},

		"PersistentVolumeClaim": {"%*"},
	}},
	{Group: monitoring, Kind: "Prometheus"}:      {names: namesByKind{"Service": {"prometheus-operated"}}},
	{Group: monitoring, Kind: "PrometheusAgent"}: {names: namesByKind{"Service": {"prometheus-agent-operated"}}},
	{Group: monitoring, Kind: "Alertmanager"}:    {names: namesByKind{"Service": {"alertmanager-operated"}}},
	{Group: monitoring, Kind: "ThanosRuler"}:     {names: namesByKind{"Service": {"thanos-ruler-operated"}}},
	{Group: gatewayapi.Group, Kind: "Gateway"}: {names: namesByKind{
		"Service":    {"%", "%*", "cilium-gateway-%"},
		"Deployment": {"%", "%*"},
	}},
	{Group: "pkg.crossplane.io", Kind: "Configuration"}: {names: namesByKind{
		"Composition": {"**"},
		"Function":    {"**"},
	}},
}

// createdByOperator lists the objects that an operator is known to create from a custom resource, and guesses the rest.
func createdByOperator(s *check.Subject) (all index.GeneratedObjects) {
	if s.Type.BuiltIn() {
		return nil
	}
	add := func(kind, namespace, name string, isPrefix bool) {
		all = append(all, index.GeneratedObject{Kind: kind, Namespace: namespace, Name: name, IsPrefix: isPrefix})
	}
	namespace := s.ScopedNamespace
	known := operatorOutputs[s.GroupKind()]
	for _, kind := range slices.Sorted(maps.Keys(known.names)) {
		for _, pattern := range known.names[kind] {
			name, isPrefix := strings.CutSuffix(strings.ReplaceAll(pattern, "%", s.Name()), "*")
			add(kind, namespace, name, isPrefix)
		}
	}
	if !mayBeOperated(s) {
		return all
	}
	// Flux and Argo CD can install a release in another namespace, and under another name.
	spec := s.Get("spec")
	into := cmp.Or(
		yamlnode.TextAt(spec, "targetNamespace"),
		yamlnode.TextAt(spec, "destination", "namespace"),
		namespace,
	)
	release := cmp.Or(yamlnode.TextAt(spec, "releaseName"), yamlnode.TextAt(spec, "source", "helm", "releaseName"))
	release = cmp.Or(release, s.Name())
	add(index.AnyKind, into, release, !known.isComplete)
	if known.isComplete {
		return all
	}
	add("ServiceAccount", into, strings.ToLower(s.Kind), true)
	if strings.HasSuffix(s.Kind, "Secret") { // such as a VaultSecret
		add("Secret", namespace, s.Name(), false)
	}
	yamlnode.Walk(spec, func(key string, n *yaml.Node) bool {
		switch {
		case key == "fullnameOverride":
			add(index.AnyKind, into, n.Value, true)
		case slices.Contains([]string{"destination", "target", "writeConnectionSecretToRef", "secretTemplates"}, key):
			add("Secret", namespace, yamlnode.TextAt(n, "name"), false)
		case strings.HasSuffix(strings.ToLower(key), "secretname"):
			add("Secret", namespace, n.Value, false)
		}
		return true
	})
	return all
}
