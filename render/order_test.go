package render

import (
	"strings"
	"testing"
)

func TestCleanAndDrop(t *testing.T) {
	check(t, []testCase{
		{
			name:   "clean",
			config: "clean: true",
			text: `
apiVersion: apps/v1
kind: Deployment
metadata:
«  annotations:
    deployment.kubernetes.io/revision: "2"
    kubectl.kubernetes.io/last-applied-configuration: |
      {"kind":"Deployment"}
  creationTimestamp: "2026-01-02T03:04:05Z"
  managedFields:
  - manager: kubectl
→»  name: shop # mine
«  uid: 0a
→»spec:
  template:
    metadata:
«      creationTimestamp: null
→»      labels: {status: live}
«status:
  replicas: 1
→»`,
		},
		{
			name:   "a custom spec is its own",
			config: "clean: true",
			text:   widget + "spec: {status: a, metadata: {creationTimestamp: null}}\n«status: {}\n→»",
		},
		{
			name:   "drop",
			config: "drop: [ns, customresourcedefinitions]",
			text: "«" + object("v1", "Namespace", "name: a") + "→»" + widget + "«" +
				crd("Cluster", "{type: object}") + "→»",
		},
		{
			name:   "drop by a CRD's short name",
			config: "drop: [wd]",
			text:   crd("Cluster", "{type: object}") + "«" + widget + "→»",
		},
		{
			name:   "drop a category",
			config: "drop: [all]",
			text:   "«" + object("v1", "Pod", "name: a") + "→»" + object("v1", "Secret", "name: a"),
		},
		{
			name:   "drop from a List",
			config: "drop: [ns]",
			text: "apiVersion: v1\nkind: List\nitems:\n«- {apiVersion: v1, kind: Namespace}\n" +
				"→»- {apiVersion: v1, kind: Pod}\n",
		},
	})
}

func TestOrder(t *testing.T) {
	foundations := object("v1", "Namespace", "name: b") + crd("Namespaced", "{type: object}") +
		object("v1", "Namespace", "name: a")
	secret := object("v1", "Secret", "name: a") + "---\n# about the Secret\n"
	role := object("rbac.authorization.k8s.io/v1", "Role", "name: a")
	workloads := object("example.com/v1", "Role", "name: a") + object("v1", "Pod", "name: a")
	webhook := object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "name: a")
	mixed := "«" + secret + webhook + workloads + foundations + role + "→"
	list := func(kinds ...string) string {
		return "---\napiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: " +
			strings.Join(kinds, "}\n- {apiVersion: v1, kind: ") + "}\n"
	}
	check(t, []testCase{
		{
			name:   "install",
			config: "order: install",
			text:   mixed + foundations + secret + role + workloads + webhook + "»",
		},
		{
			name:   "uninstall",
			config: "order: uninstall",
			text:   mixed + webhook + workloads + secret + role + foundations + "»",
		},
		{
			name:   "a List",
			config: "order: install",
			text:   "«" + list("Pod", "Secret", "Namespace") + "→" + list("Namespace", "Secret", "Pod") + "»",
		},
		{
			name:   "a List among others",
			config: "order: install",
			text:   "«" + list("Pod", "Namespace") + role + "→" + list("Namespace") + role + list("Pod") + "»",
		},
	})
}
