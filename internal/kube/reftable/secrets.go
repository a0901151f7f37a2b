package reftable

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	externalSecrets = "external-secrets.io"
	generators      = "generators.external-secrets.io"
)

func issuerRows() []row {
	return []row{
		at("spec/issuerRef", issuerRef),
		at("spec/ca/secretName", name(Secret, Weak)),
		at("spec", keySelectors(Weak)),
		at("spec/acme/solvers/*/http01/gatewayHTTPRoute/parentRefs/*", object{kind: gateway, need: Deployed}.read),
		at("spec/uris/*", principal),
	}
}

// issuerRef reads a reference to an issuer. An empty group means cert-manager's own.
func issuerRef(n *yaml.Node, found func(Ref)) {
	name(issuerKind(n, "group", "kind"), Deployed)(yamlnode.Get(n, "name"), found)
}

// annotatedIssuer reads the issuer in the annotations of an Ingress or a Gateway.
func annotatedIssuer(annotations *yaml.Node, found func(Ref)) {
	const prefix = certManager + "/"
	own := issuerKind(annotations, prefix+"issuer-group", prefix+"issuer-kind")
	name(own, Deployed)(yamlnode.Get(annotations, prefix+"issuer"), found)
	name(kind(certManager, "ClusterIssuer"), Deployed)(yamlnode.Get(annotations, prefix+"cluster-issuer"), found)
}

func issuerKind(n *yaml.Node, groupKey, kindKey string) schema.GroupKind {
	return kind(cmp.Or(yamlnode.TextAt(n, groupKey), certManager), cmp.Or(yamlnode.TextAt(n, kindKey), "Issuer"))
}

func externalSecretsRows() []row {
	store := object{kind: kind(externalSecrets, "SecretStore"), need: Deployed}.read
	sources := anywhere(map[string]reader{
		"secretStoreRef": store, "secretStoreRefs": store, "storeRef": store,
		"generatorRef": object{kind: kind(generators, ""), need: Deployed}.read,
		"templateFrom": templateSource,
	})
	return []row{
		at("spec", sources),
		at("spec/selector/secret", object{kind: Secret, need: Weak}.read),
		at("spec/provider", credentials),
		at("spec/provider/kubernetes/remoteNamespace", namespaceName),
		at("spec/conditions/*/namespaces/*", namespaceName),
		at("spec/conditions/*/namespaceSelector", namespaceSelector),
		at("spec/namespaces/*", namespaceName),
		at("spec/namespaceSelector", namespaceSelector),
		at("spec/namespaceSelectors/*", namespaceSelector),
	}
}

func templateSource(n *yaml.Node, found func(Ref)) {
	object{kind: ConfigMap, need: Deployed}.read(yamlnode.Get(n, "configMap"), found)
	object{kind: Secret, need: Deployed}.read(yamlnode.Get(n, "secret"), found)
}

// credentials reads the references with which a provider of External Secrets logs in. Each provider has its own
// fields, but all have the same shape. The Secrets are External, since a cluster's first one is created by hand.
func credentials(root *yaml.Node, found func(Ref)) {
	yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
		target := object{kind: Secret}
		switch {
		case key == "serviceAccountRef" || key == "serviceAccount":
			target = object{kind: ServiceAccount, need: Weak}
		case yamlnode.TextAt(n, "type") == ConfigMap.Kind:
			target = object{kind: ConfigMap, need: External}
		case yamlnode.Get(n, "key") != nil:
			target.need = External
		}
		target.read(n, found)
		return true
	})
}
