# The projects of the catalog. To add or update one, change its entry and run `make catalog`.
#
# crds names the CRD files that the module ships. types names Go packages, for a module that ships none.
# written names a file of CRDs in this folder, for a project whose own files may not be used. It takes the place of a module.
# filledIn names required fields that the project's webhook supplies before the server looks for them.
# older names the last release that serves versions which clusters still run. Only those versions are taken from it.
# A module's go directive must not be newer than the Go that runs the generator.

- {name: Argo CD, module: github.com/argoproj/argo-cd/v3, version: v3.5.13, crds: [manifests/crds/*-crd.yaml]}
- {name: Argo Rollouts, module: github.com/argoproj/argo-rollouts, version: v1.8.5, crds: [manifests/crds/*-crd.yaml]}
- {name: Argo Workflows, module: github.com/argoproj/argo-workflows/v4, version: v4.0.5, crds: [manifests/base/crds/full/*_*.yaml]}
- {name: cert-manager, module: github.com/cert-manager/cert-manager, version: v1.21.3, crds: [deploy/crds/*.yaml]}
- {name: Cilium, module: github.com/cilium/cilium, version: v1.20.5, crds: [pkg/k8s/apis/cilium.io/client/crds/*/*.yaml]}
- {name: CloudNativePG, module: github.com/cloudnative-pg/cloudnative-pg, version: v1.30.2, crds: [config/crd/bases/*.yaml]}
- name: Cluster API
  module: sigs.k8s.io/cluster-api
  version: v1.14.2
  crds: [core/config/crd/bases/*.yaml, "*/kubeadm/config/crd/bases/*.yaml"]
  filledIn: [selector]
- {name: Crossplane, module: github.com/crossplane/crossplane/v2, version: v2.4.3, crds: [cluster/crds/*.yaml]}
- {name: Envoy Gateway, module: github.com/envoyproxy/gateway, version: v1.9.1, crds: [charts/gateway-helm/charts/crds/crds/generated/*.yaml]}
- {name: ExternalDNS, module: sigs.k8s.io/external-dns, version: v0.21.0, crds: [config/crd/standard/*.yaml]}
- {name: External Secrets, module: github.com/external-secrets/external-secrets, version: v1.3.2, older: v0.16.2, crds: [config/crds/bases/*_*.yaml]}
- {name: Flux helm-controller, module: github.com/fluxcd/helm-controller/api, version: v1.6.5, older: v1.3.0, types: [./...]}
- {name: Flux image-automation-controller, module: github.com/fluxcd/image-automation-controller/api, version: v1.2.5, older: v0.41.2, types: [./...]}
- {name: Flux image-reflector-controller, module: github.com/fluxcd/image-reflector-controller/api, version: v1.2.5, older: v0.35.2, types: [./...]}
- {name: Flux kustomize-controller, module: github.com/fluxcd/kustomize-controller/api, version: v1.9.6, older: v1.6.1, types: [./...]}
- {name: Flux notification-controller, module: github.com/fluxcd/notification-controller/api, version: v1.9.4, older: v1.6.0, types: [./...]}
- {name: Flux Operator, version: v1 API, written: written/flux-operator.yaml}
- {name: Flux source-controller, module: github.com/fluxcd/source-controller/api, version: v1.9.6, older: v1.6.2, types: [./...]}
- {name: Flux source-watcher, module: github.com/fluxcd/source-watcher/api/v2, version: v2.2.4, types: [./v1beta1]}
- {name: Gatekeeper, module: github.com/open-policy-agent/gatekeeper/v3, version: v3.23.1, crds: [charts/gatekeeper/crds/*.yaml]}
# The experimental channel has all that the standard one has, and a cluster may have either.
- {name: Gateway API, module: sigs.k8s.io/gateway-api, version: v1.6.3, crds: [config/crd/experimental/gateway.*.yaml]}
- {name: Grafana Operator, module: github.com/grafana/grafana-operator/v5, version: v5.24.0, crds: [config/crd/bases/*.yaml]}
- {name: Istio, module: istio.io/api, version: v1.32.2, crds: [kubernetes/customresourcedefinitions.gen.yaml]}
- {name: Karpenter, module: github.com/aws/karpenter-provider-aws, version: v1.15.3, crds: [pkg/apis/crds/karpenter.*.yaml]}
- {name: KEDA, module: github.com/kedacore/keda/v2, version: v2.20.2, crds: [config/crd/bases/*.yaml]}
- {name: Knative Serving, module: knative.dev/serving, version: v0.51.0, crds: [config/core/300-resources/*.yaml]}
- {name: Kueue, module: sigs.k8s.io/kueue, version: v0.17.8, crds: [config/components/crd/bases/*.yaml]}
- {name: Kyverno, module: github.com/kyverno/kyverno, version: v1.19.1, crds: [config/crds/*kyverno*/*.yaml]}
- {name: MetalLB, module: go.universe.tf/metallb, version: v0.16.2, crds: [config/crd/bases/*.yaml]}
- {name: Network attachments, module: github.com/k8snetworkplumbingwg/network-attachment-definition-client, version: v1.7.7, crds: [artifacts/networks-crd.yaml]}
# The module has no releases. This commit is of the time of OpenShift 4.20.
- name: OpenShift
  module: github.com/openshift/api
  version: v0.0.0-20251015095338-264e80a2b6e7
  crds:
  - config/v1/zz_generated.crd-manifests/*_oauths.crd.yaml
  - console/v1/zz_generated.crd-manifests/*.yaml
  - quota/v1/zz_generated.crd-manifests/*.yaml
  - route/v1/zz_generated.crd-manifests/*.yaml
  - security/v1/zz_generated.crd-manifests/*.yaml
- {name: OpenTelemetry Operator, module: github.com/open-telemetry/opentelemetry-operator, version: v0.165.0, crds: [config/crd/bases/*.yaml]}
- {name: Operator Lifecycle Manager, module: github.com/operator-framework/api, version: v0.47.1, crds: [crds/*.yaml]}
- {name: Prometheus Operator, module: github.com/prometheus-operator/prometheus-operator, version: v0.94.2, crds: [example/prometheus-operator-crd-full/*.yaml]}
- {name: Sealed Secrets, module: github.com/bitnami-labs/sealed-secrets, version: v0.40.0, crds: [helm/sealed-secrets/crds/*.yaml]}
- {name: Secrets Store CSI Driver, module: sigs.k8s.io/secrets-store-csi-driver, version: v1.6.0, crds: [config/crd/bases/*.yaml]}
- {name: Tekton Pipelines, module: github.com/tektoncd/pipeline, version: v1.16.0, crds: [config/300-crds/*.yaml], filledIn: [name]}
- {name: Traefik, module: github.com/traefik/traefik/v3, version: v3.8.3, crds: [docs/content/reference/dynamic-configuration/traefik.io_*.yaml]}
- {name: trust-manager, module: github.com/cert-manager/trust-manager, version: v0.25.0, crds: [deploy/crds/trust.*.yaml]}
- {name: Velero, module: github.com/vmware-tanzu/velero, version: v1.18.3, crds: [config/crd/v1/bases/*.yaml]}
- {name: Vertical Pod Autoscaler, module: k8s.io/autoscaler/vertical-pod-autoscaler, version: v1.8.1, crds: [deploy/vpa-v1-crd-gen.yaml]}
- {name: VictoriaMetrics Operator, module: github.com/VictoriaMetrics/operator/api, version: v0.74.1, types: [./operator/...]}
- {name: Volume snapshots, module: github.com/kubernetes-csi/external-snapshotter/client/v8, version: v8.7.0, crds: [config/crd/*_*.yaml]}
