package apiserver

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// previousState is the object that an update replaces.
type previousState struct {
	// stored is the object as the server holds it, in the form that the strategy takes.
	stored runtime.Object
	// before is the object as nodes, without the fields that differ from one request to the next.
	before *yaml.Node
	// owned is the part that the manifest's author wrote.
	owned *yaml.Node
	// others has the fields of the other managers. It is nil unless managedFields says who owns what.
	others *fieldpath.Set
	// live is true if the state was read from a cluster.
	live bool
	// guessed is true if owned is a guess, because the state has no record of what its author wrote.
	guessed bool
}

// loadPrevious returns the state that an object updates, or nil if there is none that can be decoded.
func (e *endpoint) loadPrevious(r Request, object runtime.Object, verdict *Verdict) *previousState {
	if r.Previous == nil || needsGeneratedName(object) {
		return nil
	}
	stored := e.decodePrevious(r.Previous)
	if stored == nil {
		return nil
	}
	defaulted := e.toNode(stored)
	e.setStoredMetadata(r, stored)
	live := isLive(r.Previous)
	if !live {
		stored = e.simulateCreate(r, stored)
	}
	if stored == nil {
		return nil
	}
	previous := &previousState{stored: stored, before: e.toComparableNode(stored), live: live}
	previous.owned, previous.guessed = e.ownedPart(r, defaulted)
	previous.others = othersFields(r.Previous)
	if !live && !r.Recreated {
		e.simulateRunningCluster(r, stored, verdict)
	}
	return previous
}

// decodePrevious decodes the previous state, which may be in another version than the request.
func (e *endpoint) decodePrevious(previous *manifest.Object) runtime.Object {
	decoder := *e
	if e.custom == nil {
		if !legacyscheme.Scheme.Recognizes(previous.GroupVersionKind) {
			return nil
		}
		decoder.kind = previous.GroupVersionKind
	}
	object, _ := decoder.decodeWithDefaults(previous.Node)
	return object
}

// setStoredMetadata fills in the metadata that every stored object has.
func (e *endpoint) setStoredMetadata(r Request, stored runtime.Object) {
	metadata := must(meta.Accessor(stored))
	metadata.SetResourceVersion(stubResourceVersion)
	metadata.SetManagedFields(nil)
	writtenUID := types.UID(yamlnode.TextAt(r.Object, "metadata", "uid"))
	metadata.SetUID(cmp.Or(metadata.GetUID(), writtenUID, stubUID))
	metadata.SetNamespace(rest.ExpectedNamespaceForScope(r.Namespace, e.strategy.NamespaceScoped()))
}

// simulateCreate returns what the server would have stored for a previous state that is only a manifest.
func (e *endpoint) simulateCreate(r Request, object runtime.Object) runtime.Object {
	must(meta.Accessor(object)).SetCreationTimestamp(stubTime)
	e.strategy.PrepareForCreate(e.newWrite(r, object, nil, &Verdict{}).ctx, object)
	// The server applies the defaults again when it reads from storage, which copies a Job's generated labels.
	stored, _ := e.decodeWithDefaults(e.toNode(object))
	return stored
}

// simulateRunningCluster gives a stored object what a cluster soon adds: addresses, a bound volume, or a condition.
func (e *endpoint) simulateRunningCluster(r Request, stored runtime.Object, verdict *Verdict) {
	switch old := stored.(type) {
	case *core.Service:
		wanted := yamlnode.TextAt(r.Object, "spec", "clusterIP")
		wasAllocated := old.Spec.ClusterIP == "" && old.Spec.Type != core.ServiceTypeExternalName
		if wasAllocated && wanted != "" && wanted != core.ClusterIPNone {
			old.Spec.ClusterIP = wanted
			const detail = "refused unless this is the address that the Service was given"
			path := field.NewPath("spec", "clusterIP")
			verdict.Conditional = append(verdict.Conditional, field.Invalid(path, wanted, detail))
		}
		// Faults in the previous state are not reported against the update.
		_ = e.newWrite(r, old, nil, &Verdict{}).allocateService()
	case *core.PersistentVolumeClaim:
		old.Status.Phase = core.ClaimBound
		old.Status.Capacity = old.Spec.Resources.Requests
	case *apiextensions.CustomResourceDefinition:
		apiextensions.SetCRDCondition(old, apiextensions.CustomResourceDefinitionCondition{
			Type:   apiextensions.Established,
			Status: apiextensions.ConditionTrue,
		})
	}
}

// toComparableNode converts an object to nodes, without the fields that differ from one request to the next.
func (e *endpoint) toComparableNode(object runtime.Object) *yaml.Node {
	n := e.toNode(object)
	manifest.StripServerFields(n)
	yamlnode.Delete(yamlnode.Get(n, "metadata"), "namespace")
	if e.custom == nil {
		yamlnode.Walk(n, func(_ string, n *yaml.Node) bool {
			if yamlnode.Get(n, "containers") != nil {
				yamlnode.Delete(n, "serviceAccount") // Defaulting copies serviceAccountName here.
			}
			return true
		})
	}
	return n
}

// withDefaults returns the nodes with their defaults filled in, or unchanged if they cannot be decoded.
func (e *endpoint) withDefaults(n *yaml.Node) *yaml.Node {
	if object, _ := e.decodeWithDefaults(n); object != nil {
		return e.toNode(object)
	}
	return n
}
