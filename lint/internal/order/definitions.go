package order

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/lifecycle"
)

func namespaceRef(name string) index.Ref { return index.Ref{GroupKind: reftable.Namespace, Name: name} }

// crdOf returns a Ref for the CRD that defines a kind. The CRD's real name has the plural, which only the CRD knows,
// so the Ref holds the group as its namespace and the kind as its name.
func crdOf(kind schema.GroupKind) index.Ref {
	return index.Ref{GroupKind: manifest.CRDKind, Namespace: kind.Group, Name: kind.Kind}
}

func kindDefinedBy(crd index.Ref) schema.GroupKind {
	return schema.GroupKind{Group: crd.Namespace, Kind: crd.Name}
}

// definedBy returns the Ref of a CRD or a Namespace, or the zero Ref for any other object.
func definedBy(e *index.Entry) index.Ref {
	switch {
	case e.Definition != nil && e.Definition.CRD != nil:
		return crdOf(e.Definition.GroupKind)
	case e.GroupKind() == reftable.Namespace:
		return namespaceRef(e.Name)
	}
	return index.Ref{}
}

// providersOf returns the providers of a CRD or a Namespace.
func (d *deployment) providersOf(target index.Ref) []provider {
	return d.crdAndNamespaceProviders.Get(target, d.findProviders)
}

func (d *deployment) findProviders(target index.Ref) (providers []provider) {
	if d.isInstalled(target) {
		return nil
	}
	if target.GroupKind == reftable.Namespace {
		for _, e := range d.all.Named(reftable.Namespace, target.Name) {
			providers = append(providers, d.providerOf(e, false))
		}
		for _, r := range d.rollouts {
			if r.unit.Namespace == target.Name && r.createsNamespace() {
				providers = append(providers, provider{event: r.start, unit: r.unit})
			}
		}
		return providers
	}
	for _, e := range d.all.Find(manifest.CRDKind.Kind, index.Any, "") {
		if definedBy(e) == target {
			providers = append(providers, d.providerOf(e, false))
		}
	}
	return d.withHiddenProviders(providers, kindDefinedBy(target))
}

// isInstalled reports whether a CRD or a Namespace belongs to Kubernetes, or to the controller that starts everything.
func (d *deployment) isInstalled(target index.Ref) bool {
	first := d.rollouts[0].unit.Deployer
	if target.GroupKind == reftable.Namespace {
		isBuiltIn := target.Name == metav1.NamespaceDefault || strings.HasPrefix(target.Name, "kube-")
		return isBuiltIn || target.Name == deployer.BootstrapSource || target.Name == first.Namespace()
	}
	if kind := kindDefinedBy(target); first.Group == deployer.Application.Group {
		return kind == deployer.Application || kind == deployer.ApplicationSet || kind == deployer.AppProject
	}
	return strings.Contains(kindDefinedBy(target).Group, "fluxcd.")
}

// createsNamespace reports whether the controller creates the unit's namespace if it does not exist.
func (r *rollout) createsNamespace() bool {
	_, isCreated := lifecycle.CreatedNamespace(r.spec(), r.unit.Namespace)
	// The option also counts in a malformed syncOptions, whose error should not lead to a second finding.
	return isCreated || r.hasSyncOption("CreateNamespace=true")
}
