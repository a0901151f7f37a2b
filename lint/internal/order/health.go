package order

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var (
	secretStore = schema.GroupKind{Group: "external-secrets.io", Kind: "SecretStore"}
	issuer      = schema.GroupKind{Group: "cert-manager.io", Kind: "Issuer"}
	autoscaler  = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

	podReader = references("ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim")
	// workloadReaders also reads the classes without which a workload's pods are refused, or get no volume.
	workloadReaders = []reader{
		podReader,
		named("spec/template/spec/priorityClassName", priorityClass),
		named("spec/template/spec/runtimeClassName", runtimeClass),
		named("spec/volumeClaimTemplates/*/spec/storageClassName", storageClass),
	}
	scalerReaders = []reader{references("Deployment", "StatefulSet", "Rollout")}
)

// readinessReaders lists, by kind, what an object needs to become ready. Any other kind is ready once it is applied.
var readinessReaders = map[schema.GroupKind][]reader{
	{Kind: "Pod"}:                           append([]reader{podReader}, podAdmissionReaders...),
	{Group: "apps", Kind: "Deployment"}:     workloadReaders,
	{Group: "apps", Kind: "StatefulSet"}:    workloadReaders,
	{Group: "apps", Kind: "DaemonSet"}:      workloadReaders,
	{Group: "apps", Kind: "ReplicaSet"}:     workloadReaders,
	{Group: "batch", Kind: "Job"}:           workloadReaders,
	{Group: "argoproj.io", Kind: "Rollout"}: workloadReaders,
	reftable.Claim:                          {named("spec/volumeName", volume)},

	{Group: "apiregistration.k8s.io", Kind: "APIService"}: {references("Service")},

	autoscaler:                               scalerReaders,
	{Group: "keda.sh", Kind: "ScaledObject"}: scalerReaders,

	{Group: "external-secrets.io", Kind: "ExternalSecret"}: {
		field{path: "spec/secretStoreRef", kind: secretStore, mustBeReady: always}.read,
	},
	{Group: "cert-manager.io", Kind: "Certificate"}: {
		field{path: "spec/issuerRef", kind: issuer, mustBeReady: always}.read,
	},

	{Group: deployer.FluxSources, Kind: "HelmChart"}: {sourceAt("spec/sourceRef")},
	deployer.ArtifactGenerator:                       {sourceAt("spec/sources/*")},
}

// readinessNeeds returns the needs of a unit that waits for some of its objects to be ready.
func (r *rollout) readinessNeeds(objects []*index.Entry) (needs []*need) {
	for _, e := range objects {
		if r.waitsFor(e) {
			needs = append(needs, after(r.ready(e)))
		}
	}
	return needs
}

// waitsFor reports whether the unit's controller waits for an object to be ready, in a way that is known.
func (r *rollout) waitsFor(e *index.Entry) bool {
	kind := e.GroupKind()
	switch {
	case readinessReaders[kind] == nil && len(r.rolloutsOf(e)) == 0:
		return false
	case r.unit.Apply.ByArgoCD && kind == deployer.Application: // Argo CD has no built-in check for these
		return argoHealthChecks(r.cluster.Run).has(kind)
	case r.unit.Apply.ByArgoCD:
		return !argoHealthChecks(r.cluster.Run).has(kind)
	}
	// Flux counts an object without a Ready condition as healthy, and never waits for the Kustomization itself.
	isItself := kind == r.unit.Deployer.GroupKind() && e.Name == r.unit.Deployer.Name()
	hasOwnCheck := slices.ContainsFunc(yamlnode.Items(r.spec("healthCheckExprs")), func(expression *yaml.Node) bool {
		return yamlnode.TextAt(expression, "kind") == e.Kind
	})
	return kind != autoscaler && kind != deployer.Application && !isItself && !hasOwnCheck
}

// ready returns the event at which an object becomes healthy.
func (d *deployment) ready(e *index.Entry) *event {
	if d.readiness[e] == nil {
		d.readiness[e] = &event{name: e.Kind + " " + e.Name, listNeeds: func() []*need { return d.needsToRun(e) }}
	}
	return d.readiness[e]
}

func (d *deployment) needsToRun(e *index.Entry) []*need {
	if e.IsExisting() || e.Unfinished() {
		return nil
	}
	done := &need{}
	for _, r := range d.rolloutsOf(e) {
		done.anyOf = append(done.anyOf, r.last)
	}
	needs := []*need{done}
	if applied := d.applied[e]; applied != nil {
		needs = append(needs, after(applied))
	}
	if readers := readinessReaders[e.GroupKind()]; readers != nil && !isIdle(e) {
		needs = append(needs, d.follow(e, readers)...)
	}
	if e.GroupKind() == reftable.Claim {
		needs = append(needs, d.needsToBind(e)...)
	}
	return needs
}

// isIdle reports whether a workload is healthy without any pod.
func isIdle(e *index.Entry) bool {
	spec := e.Object().Get("spec")
	return yamlnode.TextAt(spec, "replicas") == "0" || yamlnode.IsTrue(yamlnode.Get(spec, "suspend")) ||
		e.Kind == "DaemonSet" && yamlnode.TextAt(spec, "updateStrategy", "type") == "OnDelete"
}
