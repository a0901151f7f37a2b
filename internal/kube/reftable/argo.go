package reftable

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const argo = "argoproj.io"

func argoRows() []row {
	service := name(Service, Deployed)
	ingress := name(kind(networking, "Ingress"), Deployed)
	virtualService := undotted(object{kind: kind(istioNetworking, "VirtualService"), need: Deployed}.read)
	analysis := argoTemplate("AnalysisTemplate", "templateName")
	workflow := argoTemplate("WorkflowTemplate", "name")
	workflows := anywhere(map[string]reader{"templateRef": workflow})
	return []row{
		at("spec/destination", localDestination),
		at("spec/destinations/*", localDestination),
		at("spec/template/spec/destination", localDestination),
		at("spec/destinationServiceAccounts/*", localDestination),
		at("spec/sourceNamespaces/*", namespaceName),
		at("spec/project", argoProject),
		at("spec/template/spec/project", argoProject),

		at("spec/workloadRef", object{kind: deployment, need: Deployed}.read),
		at("spec/strategy", anywhere(map[string]reader{
			"activeService": service, "previewService": service, "canaryService": service, "stableService": service,
			"pingService": service, "pongService": service,
			"stableIngress": ingress, "stableIngresses": ingress, "ingress": ingress, "ingresses": ingress,
			"templates": analysis, "analyses": analysis,
		})),
		at("spec/strategy/canary/trafficRouting/istio", anywhere(map[string]reader{
			"virtualService": virtualService, "virtualServices": virtualService,
			"destinationRule": object{kind: kind(istioNetworking, "DestinationRule"), need: Deployed}.read,
		})),
		at("spec/analyses/*", analysis),
		at("spec/templates/*", analysis),

		at("spec/workflowTemplateRef", workflow),
		at("spec/workflowSpec/workflowTemplateRef", workflow),
		at("spec/templates", workflows),
		at("spec/workflowSpec/templates", workflows),
	}
}

// argoTemplate reads a reference to a template. With clusterScope, it refers to the cluster-scoped kind.
func argoTemplate(kindName, nameKey string) reader {
	return func(n *yaml.Node, found func(Ref)) {
		target := kind(argo, kindName)
		if yamlnode.IsTrue(yamlnode.Get(n, "clusterScope")) {
			target.Kind = "Cluster" + kindName
		}
		object{kind: target, need: Deployed, nameKey: nameKey}.read(n, found)
	}
}

// argoProject reads an Application's project, which is in Argo CD's own namespace. The rules for deployers check it.
func argoProject(n *yaml.Node, found func(Ref)) {
	found(Ref{Kind: kind(argo, "AppProject"), Name: yamlnode.Text(n), InAnyNamespace: true, Node: n})
}

// localDestination reads the namespace that Argo CD installs into, unless the destination is another cluster.
func localDestination(n *yaml.Node, found func(Ref)) {
	cluster := yamlnode.TextAt(n, "server") + yamlnode.TextAt(n, "name")
	mayBeOwn := slices.Contains([]string{"", "*", "**", "in-cluster"}, cluster)
	if mayBeOwn || strings.Contains(cluster, "//kubernetes.default") {
		readRows(n, []row{at("namespace", namespaceName)}, found)
	}
}
