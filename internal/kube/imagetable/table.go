package imagetable

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// row says where some kinds of one API group have images.
// Pod templates need no row, since they are recognized by their shape.
type row struct {
	// kinds is empty for all kinds of the group.
	kinds []string
	paths [][]string
	read  reader
}

// reader returns the images in a node at the end of a row's path.
type reader func(parent, n *yaml.Node) []Field

// anyDepth is the path element that matches any number of keys.
const anyDepth = "**"

func rowsOf(group string) []row {
	if !strings.Contains(group, ".") {
		return nil // the workloads of Kubernetes itself need no table
	}
	return table()[group]
}

var table = sync.OnceValue(func() map[string][]row {
	rows := map[string][]row{}
	add := func(group, kinds string, read reader, paths ...string) {
		r := row{kinds: strings.Fields(kinds), read: read}
		for _, path := range paths {
			r.paths = append(r.paths, strings.Split(path, "."))
		}
		rows[group] = append(rows[group], r)
	}

	add("helm.toolkit.fluxcd.io", "HelmRelease", asValues, "spec.values")
	add("argoproj.io", "Application ApplicationSet", asValues, "spec.**.helm.valuesObject")
	add("argoproj.io", "Application ApplicationSet", asValuesText, "spec.**.helm.values")
	add("argoproj.io", "Application ApplicationSet", asParameters, "spec.**.helm.parameters")
	add("helm.cattle.io", "HelmChart HelmChartConfig", asValuesText, "spec.valuesContent")

	const monitors = "Prometheus PrometheusAgent Alertmanager ThanosRuler"
	add("monitoring.coreos.com", monitors, asText, "spec.image", "spec.thanos.image")
	add("monitoring.coreos.com", monitors, asName, "spec.baseImage", "spec.thanos.baseImage")
	add("opentelemetry.io", "OpenTelemetryCollector Instrumentation TargetAllocator OpAMPBridge", asText,
		"spec.**.image")
	add("jaegertracing.io", "Jaeger", asText, "spec.**.image")
	add("operator.victoriametrics.com", "", asName, "spec.**.image.repository")

	add("tekton.dev", "", asText, "spec.**.steps.image", "spec.**.sidecars.image", "spec.**.stepTemplate.image")
	add("tekton.dev", "StepAction", asText, "spec.image")
	add("triggers.tekton.dev", "TriggerTemplate", asText, "spec.**.steps.image", "spec.**.sidecars.image")
	add("argoproj.io", "Workflow WorkflowTemplate ClusterWorkflowTemplate CronWorkflow Sensor EventSource", asText,
		"spec.**.container.image", "spec.**.script.image", "spec.**.sidecars.image", "spec.**.initContainers.image",
		"spec.**.containerSet.containers.image")
	add("argoproj.io", "ArgoCD", asName, "spec.**.image")

	add("serving.knative.dev", "", asText, "spec.**.container.image", "spec.**.containers.image")
	add("caching.internal.knative.dev", "Image", asText, "spec.image")
	add("serving.kserve.io", "", asText, "spec.predictor.model.image", "spec.container.image")

	add("operators.coreos.com", "CatalogSource", asText, "spec.image")
	add("operators.coreos.com", "ClusterServiceVersion", asText, "spec.relatedImages.image")
	add("pkg.crossplane.io", "Provider Configuration Function", asText, "spec.package")
	add("gateway.envoyproxy.io", "EnvoyProxy", asText, "spec.provider.kubernetes.**.container.image")
	add("kubevirt.io", "", asText, "spec.**.containerDisk.image")
	add("sparkoperator.k8s.io", "", asText, "spec.**.image")
	add("flink.apache.org", "FlinkDeployment", asText, "spec.image")

	add("postgresql.cnpg.io", "Cluster", asText, "spec.imageName", "spec.postgresql.extensions.image.reference")
	add("postgresql.cnpg.io", "Pooler", asText, "spec.pgbouncer.image")
	add("postgresql.cnpg.io", "ImageCatalog ClusterImageCatalog", asText,
		"spec.images.image", "spec.images.extensions.image.reference", "spec.componentImages.image")
	add("acid.zalan.do", "postgresql", asText, "spec.dockerImage", "spec.sidecars.image")
	add("postgres-operator.crunchydata.com", "", asText, "spec.**.image")
	add("k8s.mariadb.com", "MariaDB MaxScale", asText, "spec.**.image")
	add("kafka.strimzi.io", "", asText,
		"spec.image", "spec.kafka.image", "spec.zookeeper.image", "spec.entityOperator.**.image",
		"spec.kafkaExporter.image", "spec.cruiseControl.image")
	add("rabbitmq.com", "RabbitmqCluster", asText, "spec.image")
	add("dragonflydb.io", "Dragonfly", asText, "spec.image")
	add("ceph.rook.io", "CephCluster", asText, "spec.cephVersion.image")
	add("k8s.keycloak.org", "Keycloak", asText, "spec.image")
	for _, product := range []string{"elasticsearch", "kibana", "apm", "beat", "agent", "logstash"} {
		add(product+".k8s.elastic.co", "", asText, "spec.image")
	}
	return rows
})
