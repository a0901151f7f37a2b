package order

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

func namespaceRef(name string) index.Ref { return index.Ref{GroupKind: reftable.Namespace, Name: name} }

// crdOf stands for a CRD by the kind that it defines, since only the CRD itself tells its plural.
func crdOf(kind schema.GroupKind) index.Ref {
	return index.Ref{GroupKind: manifest.CRDKind, Namespace: kind.Group, Name: kind.Kind}
}

func kindDefinedBy(crd index.Ref) schema.GroupKind {
	return schema.GroupKind{Group: crd.Namespace, Kind: crd.Name}
}

// definedBy is zero unless the object is a CRD or a Namespace.
func definedBy(e *index.Entry) index.Ref {
	switch {
	case e.Definition != nil && e.Definition.CRD != nil:
		return crdOf(e.Definition.GroupKind)
	case e.GroupKind() == reftable.Namespace:
		return namespaceRef(e.Name)
	}
	return index.Ref{}
}

// sourcesOf is for a CRD or a Namespace.
func (d *deployment) sourcesOf(target index.Ref) []source {
	return d.sources.Get(target, d.findSources)
}

func (d *deployment) findSources(target index.Ref) (sources []source) {
	if d.isInstalled(target) {
		return nil
	}
	if target.GroupKind == reftable.Namespace {
		for _, e := range d.all.Named(reftable.Namespace, target.Name) {
			sources = append(sources, d.sourceOf(e, false))
		}
		for _, r := range d.rollouts {
			if r.unit.Namespace == target.Name && r.createsNamespace() {
				sources = append(sources, source{event: r.start, unit: r.unit})
			}
		}
		return sources
	}
	for _, e := range d.all.Find(manifest.CRDKind.Kind, index.Any, "") {
		if definedBy(e) == target {
			sources = append(sources, d.sourceOf(e, false))
		}
	}
	return d.withUnseenSources(sources, kindDefinedBy(target))
}

// isInstalled reports whether a CRD or a Namespace is Kubernetes' own, or that of the controller which starts it all.
func (d *deployment) isInstalled(target index.Ref) bool {
	first := d.rollouts[0].unit.Deployer
	if target.GroupKind == reftable.Namespace {
		isSystems := target.Name == metav1.NamespaceDefault || strings.HasPrefix(target.Name, "kube-")
		return isSystems || target.Name == deployer.BootstrapSource || target.Name == first.Namespace()
	}
	if kind := kindDefinedBy(target); first.Group == deployer.Application.Group {
		return kind == deployer.Application || kind == deployer.ApplicationSet || kind == deployer.AppProject
	}
	return strings.Contains(kindDefinedBy(target).Group, "fluxcd.")
}

// createsNamespace reports whether the controller makes the unit's namespace, if that is not there.
func (r *rollout) createsNamespace() bool {
	return yamlnode.IsTrue(r.spec("install", "createNamespace")) || r.hasSyncOption("CreateNamespace=true")
}
