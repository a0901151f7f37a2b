package reftable

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	nginx           = "nginx.ingress.kubernetes.io/"
	traefik         = "traefik.io"
	istioNetworking = "networking.istio.io"
)

// policyTargets are what a policy attaches to, in Gateway API and in the projects that follow it.
var policyTargets = []row{
	at("spec/targetRef", object{need: Deployed}.read),
	at("spec/targetRefs/*", object{need: Deployed}.read),
}

func gatewayRows() []row {
	return slices.Concat(policyTargets, []row{
		at("spec/parentRef", object{kind: gateway, need: Deployed}.read),
		at("spec/parentRefs/*", object{kind: gateway, need: Deployed}.read),
		at("spec/parametersRef", object{need: Weak}.read),
		at("spec/rules/*/backendRefs/*", backend),
		at("spec/rules/*/filters/*/requestMirror/backendRef", backend),
		at("spec/rules/*/filters/*/externalAuth/backendRef", backend),
		at("spec/rules/*/backendRefs/*/filters/*/requestMirror/backendRef", backend),
		at("spec/rules/*/backendRefs/*/filters/*/externalAuth/backendRef", backend),
		at("spec/listeners/*/tls/certificateRefs/*", object{kind: Secret, need: Weak}.read),
		at("spec/listeners/*/allowedRoutes/namespaces/selector", namespaceSelector),
		at("spec/allowedListeners/namespaces/selector", namespaceSelector),
		at("spec/tls/backend/clientCertificateRef", object{kind: Secret, need: Weak}.read),
		at("spec/tls/frontend/default/validation/caCertificateRefs/*", object{need: Weak}.read),
		at("spec/tls/frontend/perPort/*/tls/validation/caCertificateRefs/*", object{need: Weak}.read),
		at("spec/validation/hostname", serviceHost),
		at("spec/validation/caCertificateRefs/*", object{need: Weak}.read),
		at("spec/infrastructure/parametersRef", object{need: Weak}.read),
		at("spec/rules/*/filters/*/extensionRef", object{need: Weak}.read),
		at("spec/gatewayClassName", name(kind(gatewayAPI, "GatewayClass"), External)),
		at("metadata/annotations", annotatedIssuer),
	})
}

func nginxRows() []row {
	secret := nameOrPath(Secret, Weak)
	configMap := nameOrPath(ConfigMap, External)
	return []row{
		annotation(nginx+"auth-secret", secret),
		annotation(nginx+"auth-tls-secret", secret),
		annotation(nginx+"proxy-ssl-secret", secret),
		annotation(nginx+"auth-proxy-set-headers", configMap),
		annotation(nginx+"custom-headers", configMap),
		annotation(nginx+"fastcgi-params-configmap", configMap),
		annotation(nginx+"proxy-ssl-name", serviceHost),
		annotation(nginx+"upstream-vhost", serviceHost),
	}
}

func traefikRows() []row {
	middleware := traefikObject(object{kind: kind(traefik, "Middleware"), need: Deployed})
	service := traefikObject(object{kind: Service, need: Deployed, port: "port"})
	return []row{
		at("spec/routes/*/services/*", service),
		at("spec/weighted/services/*", service),
		at("spec/errors/service", service),
		at("spec/chain/middlewares/*", middleware),
		at("spec/routes/*", func(route *yaml.Node, found func(Ref)) {
			// A TCP route has middlewares of another kind.
			if !strings.Contains(yamlnode.TextAt(route, "match"), "HostSNI") {
				readRows(route, []row{at("middlewares/*", middleware)}, found)
			}
		}),
		at("spec/tls/secretName", name(Secret, Weak)),
		at("spec/basicAuth/secret", name(Secret, Weak)),
	}
}

// traefikObject reads a reference of Traefik's. It skips NAME@PROVIDER, which is not an object's name.
func traefikObject(target object) reader {
	return func(n *yaml.Node, found func(Ref)) {
		target.read(n, func(ref Ref) {
			if ref.Kind.Kind != Service.Kind {
				ref.Kind.Group = traefik
				ref.Port = nil
			}
			if !strings.Contains(ref.Name, "@") {
				found(ref)
			}
		})
	}
}

func envoyReferences() reader {
	service := object{kind: Service, need: Weak, port: "port"}.read
	secret := object{kind: Secret, need: Weak}.read
	return anywhere(map[string]reader{
		"backendRef": service, "backendRefs": service, "hostname": serviceHost,
		"caCertificateRef": secret, "caCertificateRefs": secret, "clientCertificateRef": secret, "refs": secret,
		"clientIDRef": secret, "clientSecret": secret, "credentialRefs": secret, "pullSecretRef": secret,
		"users": secret, "valueRef": secret,
	})
}

func istioRows() []row {
	return []row{
		at("spec/hosts/*", serviceHost),
		at("spec/servers/*/hosts/*", scopedHost),
		at("spec/egress/*/hosts/*", scopedHost),
		at("spec/http/*/delegate", withNeed(Deployed, to(istioNetworking, "VirtualService"))),
		at("spec/servers/*/tls/credentialName", gatewayCredential),
		at("spec/http/*/rewrite/authority", serviceHost),
		at("spec", anywhere(map[string]reader{
			"host": serviceHost, "sni": serviceHost, "sniHosts": serviceHost, "subjectAltNames": principal,
			"gateways": istioGateway, "exportTo": namespaceName, "sourceNamespace": namespaceName,
			"destination": istioDestination, "mirror": istioDestination,
		})),
	}
}

func istioSecurityRows() []row {
	account := namespacedName(ServiceAccount)
	return append(slices.Clip(policyTargets), at("spec/rules/*", anywhere(map[string]reader{
		"namespaces": namespaceName, "notNamespaces": namespaceName,
		"principals": principal, "notPrincipals": principal,
		"serviceAccounts": account, "notServiceAccounts": account,
		"hosts": serviceHost, "notHosts": serviceHost,
	})))
}

// istioGateway reads a Gateway's name. It skips "mesh", which means all sidecars.
func istioGateway(n *yaml.Node, found func(Ref)) {
	if yamlnode.Text(n) != "mesh" {
		gatewayName(n, func(ref Ref) {
			if strings.Contains(ref.Name+ref.Namespace, ".") { // the older NAME.NAMESPACE, or ./NAME
				ref.Need = Unchecked
			}
			found(ref)
		})
	}
}

var gatewayName = nameOrPath(kind(istioNetworking, "Gateway"), Deployed)

// gatewayCredential reads a Secret that is in the namespace of the gateway's pods, which is not known.
func gatewayCredential(n *yaml.Node, found func(Ref)) {
	found(Ref{Kind: Secret, Name: yamlnode.Text(n), InAnyNamespace: true, Need: External, Node: n})
}

// istioDestination reads the Service and the port that a route sends to. A host of another form is a ServiceEntry's.
func istioDestination(n *yaml.Node, found func(Ref)) {
	host := yamlnode.Get(n, "host")
	withPort := func(ref Ref) {
		ref.Port = yamlnode.Get(n, "port", "number")
		ref.Move = nil // the row for all hosts moves it
		found(ref)
	}
	undotted(name(Service, Weak))(host, withPort)
	withNeed(Weak, clusterHost)(host, withPort)
}

// scopedHost reads Istio's NAMESPACE/HOST, where each part may name a namespace.
func scopedHost(n *yaml.Node, found func(Ref)) {
	parts := strings.SplitN(yamlnode.Text(n), "/", 2)
	readPart := func(i int, read reader) {
		part := yamlnode.NewString(parts[i])
		read(part, func(ref Ref) {
			move := ref.Move
			ref.Node = n
			ref.Move = func(namespace string) {
				move(namespace)
				parts[i] = part.Value
				yamlnode.SetText(n, strings.Join(parts, "/"))
			}
			found(ref)
		})
	}
	readPart(len(parts)-1, serviceHost)
	if len(parts) == 2 {
		readPart(0, namespaceName)
	}
}
