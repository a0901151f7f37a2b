package index

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SystemRoles are the Roles that every cluster has in kube-system, and nowhere else.
var SystemRoles = []string{
	"extension-apiserver-authentication-reader", "system:controller:cloud-provider", "system:controller:token-cleaner",
	"system::leader-locking-kube-controller-manager", "system::leader-locking-kube-scheduler",
}

// wellKnown lists the objects that Kubernetes or a common platform creates. An empty namespace means every namespace.
var wellKnown = []struct {
	kind, namespace string
	names           []string
}{
	{"ServiceAccount", "", []string{"default"}},
	{"ConfigMap", "", []string{"kube-root-ca.crt"}},
	{"Service", metav1.NamespaceDefault, []string{"kubernetes"}},
	{"ClusterRole", "", []string{"cluster-admin", "admin", "edit", "view"}},
	{"Role", metav1.NamespaceSystem, SystemRoles},
	// OpenShift
	{"ServiceAccount", "", []string{"builder", "deployer", "pipeline"}},
	{"ConfigMap", "", []string{"openshift-service-ca.crt"}},
	{"ClusterRole", "", []string{
		"basic-user", "cluster-reader", "cluster-status", "self-provisioner", "storage-admin", "sudoer",
		"registry-admin", "registry-editor", "registry-viewer", "cluster-monitoring-view",
		"monitoring-edit", "monitoring-rules-edit", "monitoring-rules-view", "alert-routing-edit",
	}},
	// Istio
	{"ConfigMap", "", []string{"istio-ca-root-cert", "istio-ca-crl"}},
	// Flux
	{"Service", "flux-system", []string{"notification-controller", "source-controller", "webhook-receiver"}},
	{"ServiceAccount", "flux-system", FluxControllers},
	{"Secret", "flux-system", []string{"flux-system"}},
	// Crossplane
	{"DeploymentRuntimeConfig", "", []string{"default"}},
}

// FluxControllers are the controllers that `flux install` can install.
var FluxControllers = []string{
	"source-controller", "source-watcher", "kustomize-controller", "helm-controller", "notification-controller",
	"image-reflector-controller", "image-automation-controller",
}

// IsWellKnown reports whether the cluster has the object without being given it.
func IsWellKnown(kind, namespace, name string) bool {
	for _, known := range wellKnown {
		isThere := known.namespace == namespace || known.namespace == "" || namespace == ""
		if known.kind == kind && isThere && slices.Contains(known.names, name) {
			return true
		}
	}
	return strings.HasPrefix(name, "system:") &&
		(kind == "ClusterRole" || kind == "Role" && !slices.Contains(SystemRoles, name))
}
