package reftable

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	postgres     = "postgresql.cnpg.io"
	compositions = "apiextensions.crossplane.io"
	packages     = "pkg.crossplane.io"
)

func monitoringRows() []row {
	return []row{
		at("spec", namespaceSelectors),
		at("spec/targets/ingress/namespaceSelector/matchNames/*", namespaceName),
		at("spec/prober/url", serviceHost),
		at("spec/staticConfigs/*/targets/*", serviceHost),
		at("spec/kubernetesSDConfigs/*/namespaces/names/*", namespaceName),
		at("spec/alerting/alertmanagers/*/tlsConfig/serverName", serviceHost),
		at("spec/excludedFromEnforcement/*", anyObject),
		at("spec", keySelectors(Deployed)),
		at("spec/secrets/*", name(Secret, Deployed)),
		at("spec/configMaps/*", name(ConfigMap, Deployed)),
		at("spec/configSecret", name(Secret, Weak)),
		at("spec/serviceAccountName", name(ServiceAccount, Deployed)),
		at("spec/alertmanagerConfiguration", object{kind: kind(monitoring, "AlertmanagerConfig"), need: Deployed}.read),
	}
}

// namespaceSelectors reads the Prometheus Operator's selectors, such as ruleNamespaceSelector.
func namespaceSelectors(spec *yaml.Node, found func(Ref)) {
	for key, selector := range yamlnode.Entries(spec) {
		if strings.HasSuffix(key, "NamespaceSelector") {
			namespaceSelector(selector, found)
		}
	}
}

func postgresRows() []row {
	secret := object{kind: Secret, need: Deployed}.read
	certificate := name(Secret, Deployed)
	return []row{
		at("spec/externalClusters/*/connectionParameters/host", serviceHost),
		at("spec/cluster", object{kind: kind(postgres, "Cluster"), need: Deployed}.read),
		at("spec/imageCatalogRef", object{kind: kind(postgres, "ImageCatalog"), need: Weak}.read),
		at("spec/bootstrap/recovery/backup", object{kind: kind(postgres, "Backup"), need: External}.read),
		at("spec/plugins/*/parameters/barmanObjectName", name(kind("barmancloud.cnpg.io", "ObjectStore"), Deployed)),
		at("spec", keySelectors(Deployed)),
		at("spec/bootstrap/initdb/secret", secret),
		at("spec/bootstrap/recovery/secret", secret),
		at("spec/bootstrap/pg_basebackup/secret", secret),
		at("spec/superuserSecret", secret),
		at("spec/passwordSecret", secret),
		at("spec/managed/roles/*/passwordSecret", secret),
		at("spec/pgbouncer/authQuerySecret", secret),
		at("spec/certificates/serverCASecret", certificate),
		at("spec/certificates/serverTLSSecret", certificate),
		at("spec/certificates/clientCASecret", certificate),
		at("spec/certificates/replicationTLSSecret", certificate),
	}
}

func crossplaneRows() []row {
	composition := object{kind: kind(compositions, "Composition"), need: Deployed}.read
	function := object{kind: kind(packages, "Function"), need: Deployed}.read
	return []row{
		at("spec/defaultCompositionRef", composition),
		at("spec/enforcedCompositionRef", composition),
		at("spec/pipeline/*/functionRef", function),
		at("spec/operationTemplate/spec/pipeline/*/functionRef", function),
		at("spec/pipeline/*/credentials/*/secretRef", object{kind: Secret, need: External}.read),
		at("spec/runtimeConfigRef", object{kind: kind(packages, "DeploymentRuntimeConfig"), need: Deployed}.read),
	}
}

// ofCrossplaneResources has the fields of managed and composite resources, which may be in any API group.
var ofCrossplaneResources = []row{
	at("spec/providerConfigRef", providerConfig),
	at("spec/compositionRef", object{kind: kind(compositions, "Composition"), need: Weak}.read),
	at("spec/crossplane/compositionRef", object{kind: kind(compositions, "Composition"), need: Weak}.read),
}

// providerConfig reads a reference to a ProviderConfig. It has no group, since each provider has its own.
func providerConfig(n *yaml.Node, found func(Ref)) {
	object{kind: kind("", "ProviderConfig"), need: Weak}.read(n, func(ref Ref) {
		// Only the resources of Crossplane 2 give a kind, and only their ProviderConfig has a namespace.
		ref.InAnyNamespace = yamlnode.TextAt(n, "kind") != "ProviderConfig"
		found(ref)
	})
}
